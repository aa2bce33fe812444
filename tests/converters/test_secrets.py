import base64
import random

import pytest

from benchmarks.secret_forms import KNOWN, leaks, samples
from converters import ir
from converters.secrets import MASK, Masker
from converters.text import closing, one_line, opening, without_middle
from tests.building import session, step, user

from .test_passes import kinds, rendered

# Put together here, so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0" * 5
TOKEN = "ghp_" + BODY[:36]
FORMS = [name for name in KNOWN if name != "token broken by wrapping"]  # which is not recognised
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
        "uses: docker://alpine:3.19@sha256:" + "0123abcd" * 8,
        'url = "postgres://#{user}:#{password}@#{host}/db"',
        "https://$USER:$PASSWORD@host https://%s:%s@host redis://:{password}@host ftp://user:<password>@host",
        "pip install git+ssh://git@example.com:team/tool.git@v1.2 http://[::1]:80/@scope/name",
        "DB_PASSWORD=${DB_PASSWORD:-}\nAPI_KEY=$(cat key)\nTOKEN=\nSECRET=<your-secret>\nPWD=/home/dev",
        "API_KEY=your-api-key-here\nPASSWORD=changeme\nSECRET=op://vault/item/field\nTOKEN_FILE=/run/secrets/a1",
        "password: ${{ secrets.PASSWORD }}\ntoken: '{{ vault_token }}'\nsecret: !Ref DbSecret\nsecretName: tls-2024",
        "connect(password=password, token=self.token, api_key=get_key(), secret=os.environ['SECRET'])",
        "interface Login { password: string; secret: Uint8Array; token?: Base64Token }",
        '{"password": "Password", "max_tokens": 4096, "token": "identifier", "key": "a1B2c3D4e5F6g7H8i9J0"}',
        'headers = {"Authorization": f"Bearer {token}"}  # curl -u "$USER:$TOKEN"',
        'PASSWORD_FIELD = "user_password"; if password == "": raise Error("password: must not be empty")',
        "a={email:!0,password:!0,range:!0};b={secret:c.secret,token:d}",
        f"PASSWORD={MASK} https://app:{MASK}@db",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert Masker()(text) == text


@pytest.mark.parametrize("name", FORMS)
def test_each_hard_form_is_masked_once_and_for_all(name):
    for text, secret in samples(KNOWN[name], 5):
        masked = Masker()(text)
        assert not leaks(secret, masked)
        assert Masker()(masked) == masked
        if "PRIVATE KEY" not in secret and name != "signed URL":
            assert masked == text.replace(secret, MASK)


@pytest.mark.parametrize("name", FORMS)
def test_no_cut_leaves_a_part_of_a_secret(name):
    ((text, secret),) = samples(KNOWN[name], 1)
    text = f"Some words first.\n{text}\nAnd some after."
    for size in range(1, len(text) + 1, 1 + len(text) // 60):
        for cut in (opening, closing, one_line, without_middle):
            assert not leaks(secret, Masker()(cut(text, size))), (cut.__name__, size)


def test_a_cut_through_json_with_no_spaces_leaves_no_part_of_a_token():
    text = ",".join(f'{{"n":{number},"t":"{TOKEN}"}}' for number in range(200))
    for size in range(2000, 2150):
        assert not leaks(TOKEN, Masker()(without_middle(text, size)))


def test_a_cut_masks_nothing_itself_and_a_title_that_is_one_token_says_so():
    assert opening(f"use {TOKEN} and more", 50) == f"use {TOKEN} and"
    assert one_line("sk-proj-" + BODY) == MASK


def test_a_field_of_a_tools_input_is_masked_by_its_name():
    given = {"env": {"DB_PASSWORD": "Harbor2031!", "DB_USER": "app", "API_KEY": "$API_KEY"}}
    assert Masker()(given) == {"env": given["env"] | {"DB_PASSWORD": MASK}}


def test_a_secret_that_was_named_once_is_masked_wherever_it_stands():
    masker, value = Masker(), BODY[:24]
    assert masker([f"login {value}", f"API_KEY={value}"]) == [f"login {MASK}", f"API_KEY={MASK}"]
    assert masker.count == 1


def test_a_secret_reaches_no_part_of_a_placement_and_is_counted_once():
    source = session(
        user(f"use {TOKEN}"), step(ir.Shell(f"curl -u {TOKEN}"), f"saw {TOKEN}"), title=f"use {TOKEN}"
    )
    found = rendered(source)
    assert TOKEN[:12] not in repr(found)
    assert kinds(found) == {"secret": 1}
    assert "1 secret masked" in found.messages[-1].text
    assert TOKEN in repr(rendered(source, masker=None))
