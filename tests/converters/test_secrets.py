import base64
import random

import pytest

from converters import ir
from converters.secrets import MASK, Masker
from converters.text import without_middle
from tests.building import session, step, user

from .test_passes import kinds, rendered

# Put together here, so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0" * 5
TOKEN = "ghp_" + BODY[:36]
KEY_LINES = base64.encodebytes(random.Random(0).randbytes(900)).decode()
KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{KEY_LINES}-----END RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    "secret",
    [
        TOKEN,
        "sk-ant-api03-" + BODY,
        "sk-proj-" + BODY,
        "sk-" + BODY[:48],
        "AKIA" + "A1B2C3D4E5F6G7H8",
        "AIza" + BODY[:35],
        "xoxb-" + "123456789012-" + BODY[:24],
        "github_pat_" + BODY[:82],
        "sk_live_" + BODY[:24],
        "npm_" + BODY[:36],
        f"eyJ{BODY[:20]}.eyJ{BODY[:30]}.{BODY[:43]}",
        KEY,
    ],
)
@pytest.mark.parametrize("around", ["{}", 'KEY="{}"\n', "a\\n{} b"])
def test_a_credential_is_masked(secret, around):
    assert Masker()([around.format(secret)]) == [around.format(MASK)]


def test_a_password_in_a_url_goes_and_the_rest_stays():
    assert Masker()("postgres://app:s3cr3t!@db:5432/x") == f"postgres://app:{MASK}@db:5432/x"


def test_a_key_is_masked_when_numbered_or_cut_in_two():
    numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(KEY.split("\n"), 1))
    for text in (numbered, without_middle(KEY, 500), KEY.replace("\n", "\\n")):
        masked = Masker()(text)
        assert not any(line in masked for line in KEY_LINES.split())


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 550e8400-e29b-41d4-a716-446655440000",
        "task-" + BODY[:40] + " and sk-learn, hf_hub_download(), npm_config_registry",
        "https://example.com:8080/a@b http://user:${PASSWORD}@host git@host:a/b.git",
        'if line.startswith("-----BEGIN RSA PRIVATE KEY-----"): token = os.environ["GITHUB_TOKEN"]',
        KEY_LINES,
    ],
)
def test_ordinary_text_is_untouched(text):
    assert Masker()(text) == text


def test_a_secret_reaches_no_part_of_a_placement_and_is_counted_once():
    source = session(
        user(f"use {TOKEN}"), step(ir.Shell(f"curl -u {TOKEN}"), f"saw {TOKEN}"), title=f"use {TOKEN}"
    )
    found = rendered(source)
    assert TOKEN[:12] not in repr(found)
    assert kinds(found) == {"secret": 1}
    assert "1 secret masked" in found.messages[-1].text
    assert TOKEN in repr(rendered(source, mask=False))
