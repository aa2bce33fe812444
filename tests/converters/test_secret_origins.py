"""Secrets that only their origin gives away."""

from random import Random

import pytest

from converters import ir
from converters.bundles.records import Change
from converters.bundles.secret_files import why_left_out
from converters.secrets import MASK, Masker, origins
from converters.text import without_middle
from tests.building import session, step, user

KEY = "9f2c41d07be35a68c1d4e7f0a2b5c8d9"
SECRET = {
    "MAILGUN": "mg-4Tq8zLw1Xc7Vb2Nd",
    "SESSION_SIGNING": "purple-monkey-dishwasher",
    "ADMIN_LOGIN": "swordfish",
    "HOOK": "https://hooks.example.com/x7Gq2Lp9Zt4Wm1Rk8Yd",
    "DOOR_PIN": "4821",
    "DB_PASSWORD": "Dev_Pass_1",
    "MAIL_PASSWORD": "yourDog2019!",
}
PLAIN = [
    *[
        "FLASK_APP=manage.py",
        "ALLOWED_HOSTS=localhost,127.0.0.1",
        "MEDIA_ROOT=media/uploads",
        "MAX_TOKENS=4096",
    ],
    *["PORT=8123", "NODE_ENV=production", "DEBUG=true", "DB_HOST=db.internal", "APP_NAME=shop", "EMPTY="],
    *[
        "AWS_REGION=eu-west-1",
        "SITE=https://shop.example.com/app",
        "CACHE=/var/cache/shop",
        "# Mail goes here",
    ],
]
ENV = "\n".join([*PLAIN, *(f"{name}={value}" for name, value in SECRET.items())])


def numbered(form):
    return "\n".join(form.format(number, line) for number, line in enumerate(ENV.split("\n"), 1))


def masked(*messages):
    return repr(Masker()(session(user("go"), *messages)))


@pytest.mark.parametrize(
    ("action", "output"),
    [
        *(
            (ir.Read("/app/.env"), numbered(form))
            for form in ("{}\t{}", "{:6}→{}", "{}: {}", "{}|{}", "{}. {}")
        ),
        (ir.Read(".env.local"), f"<content>\n{numbered('{}#ab|{}')}\n(End of file - 15 lines)\n</content>"),
        (ir.Read("C:\\app\\.env"), ENV.replace("\n", "\r\n")),
        (ir.Shell("cat .env"), ENV),
        (ir.Shell("cd app && ls && cat .env"), f"README.md\n{ENV}"),
        (ir.Shell("""python -c "print(open('.env').read())" """), ENV),
        (ir.Shell("env | sort"), ENV),
        (ir.Shell("grep -rn = ."), numbered("./.env:{}:{}")),
        (ir.Search("="), numbered("app/.env:{}:{}")),
        (ir.Search("="), numbered("my app/.env-{}-{}")),
        (ir.Search("="), numbered("C:\\app\\.env:{}:{}")),
        (ir.Search("="), "/app/.env:\n" + numbered("  Line {}: {}")),
        (ir.Search("="), "File: .flaskenv\n" + numbered("L{}: {}")),
        (ir.Shell("docker compose exec -T web env"), ENV),
        (ir.Shell("git diff"), f"diff --git a/.env b/.env\n--- a/.env\n+++ /dev/null\n{numbered('-{1}')}"),
        (ir.Write(".env", ENV), "Written."),
        (ir.Edit(".env", "A=1", ENV), "Edited."),
        (ir.Patch((ir.FileChange(".env", "add", ENV),)), "Done."),
        (ir.Shell(f"cat > .env <<'END'\n{ENV}\nEND"), ""),
        (ir.Shell("printf '" + ENV.replace("\n", "\\n") + "' >> .env"), ""),
    ],
)
def test_the_values_of_a_secret_file_go_and_its_names_and_plain_values_stay(action, output):
    found = masked(step(action, output))
    assert [value for value in SECRET.values() if value in found] == []
    assert [kept for kept in (*PLAIN, *(f"{name}={MASK}" for name in SECRET)) if kept not in found] == []


@pytest.mark.parametrize(
    ("action", "output", "secret"),
    [
        (ir.Read("config/master.key"), f"1\t{KEY}", KEY),
        (ir.Shell("cat config/master.key; ls"), f"{KEY}\nREADME.md", KEY),
        (ir.Shell("cat config/master.key && cat config/database.yml"), f"{KEY}default: &default", KEY),
        (ir.Read(".env"), "DATABASE_URL=postgres://app:p@ss/w0rd9x@db/app", "p@ss/w0rd9x"),
        (ir.Shell("docker compose config"), "    environment:\n      MAIL: tr0ub4dor", "tr0ub4dor"),
        (ir.Shell("printenv DB_PASSWORD && ls"), "swordfish\nREADME.md", "swordfish"),
        (ir.Shell(f"echo {KEY} > config/master.key"), "", KEY),
        (ir.Shell("sed -i 's/^MAIL=.*/MAIL=tr0ub4dor/' .env"), "", "tr0ub4dor"),
        (ir.Shell("grep MAIL .env | cut -d= -f2"), "swordfish\n", "swordfish"),
        (ir.Read("secrets.yaml"), "mail:\n  login: 'tr0ub4dor'  # old\n  port: 25", "tr0ub4dor"),
        (ir.Read("credentials.json"), '{"type":"service","blob":"tr0ub4dor"}', "tr0ub4dor"),
        (ir.Shell("printenv DB_PASSWORD"), "swordfish\n", "swordfish"),
        (ir.Shell("printenv DB_PASSWORD"), "open sesame now", "open sesame now"),
        (ir.Shell("echo $STRIPE_SECRET"), "Command: echo\nOutput: tr0ub4dor\nError: (none)", "tr0ub4dor"),
        (ir.Shell('ls; echo "it is ${API_KEY_STRIPE} now"'), "README.md\nit is tr0ub4dor now", "tr0ub4dor"),
        (ir.Shell("gcloud auth print-access-token"), KEY, KEY),
        (ir.Shell("op read op://work/db/password"), "swordfish", "swordfish"),
    ],
)
def test_a_secret_is_masked_there_and_wherever_it_is_used_bare(action, output, secret):
    later = user(f"Sign in with {secret}.")
    assert secret not in masked(step(action, output), later)
    for order in (list, reversed):
        masker = Masker()
        for message in order(session(user("go"), step(action, output)).messages):
            masker.hear(message)
        assert masker(later.text) == f"Sign in with {MASK}."


def test_an_attached_file_and_a_command_that_the_person_ran_count_too():
    def note(text):
        return ir.Message("user", (ir.Text(text),), origin="context")

    for notes in (
        [f"Contents of /app/.env:\n{ENV}"],
        ["<bash-input>cat .env</bash-input>", f"<out>\n{ENV}\n</out>"],
    ):
        found = masked(*map(note, notes))
        assert ([value for value in SECRET.values() if value in found], "PORT=8123" in found) == ([], True)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (
            "source .env && pytest -q",
            "rootdir: /app\ncollected\n    total = price(3)\nE   assert 1 == 2\n1 failed",
        ),
        ("ls -a .env config/master.key", ".env\nconfig/master.key"),
        ("python - <<END\nprint(open(name).read(), item.key )\nEND", "colour: blue9\nsize=large9"),
        ("ssh -i ~/.ssh/id_rsa host status", "uptime: 9days"),
        ("cat .env.example", "MAIL=fill-this-in-2024"),
        ("grep -l PORT .env docker-compose.yml", ".env\ndocker-compose.yml"),
        ("git add .env.local; git rev-parse HEAD", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
        ("echo $TOKEN | docker login --password-stdin", "Login Succeeded"),
        ('echo "${API_KEY:+set}"; python3.11 -m pytest', "set\nFAILED test_base64_round\npython3x11"),
        ('curl -H "Authorization: Bearer $API_TOKEN" host; echo', '{"status": "failed9x"}'),
        ('curl -H "Authorization: $(gh auth token)" host', "accepted"),
        ("python - <<END\nkey = os.environ['API_KEY']\nprint(call(key))\nEND", "accepted"),
        ("cat .gitignore .env", "node_modules\nPORT=1"),
        ("cat .env package.json", 'PORT=1\n{"test": "jest --ci9"}'),
        ("sed -n 1,9p .env && sed -n 1,9p models.py", "PORT=1\n    on_delete=CASCADE,"),
        ("cat > app.py <<END\nLIMIT=many9things\nEND\necho PORT=1 > .env", ""),
        ("cat .envrc", "dotenv"),
        ("cat .claude/worktrees/x/locales/auth.json", '{"title": "Sign in"}'),
        ("echo $HOSTNAME", "builder7x2"),
        ("cat .env", "cat: .env: No such file or directory"),
        ("printenv", "HOME=/home/dev\nLANG=C.UTF-8\nTERM=xterm-256color\nPATH=/usr/bin:/bin\nSHLVL=1"),
        ("grep -rn process.env src", "src/app.js:3:PORT=process.env.PORT9"),
    ],
)
def test_other_output_stays(command, output):
    assert MASK not in masked(step(ir.Shell(command), output, "error" if "No such" in output else "ok"))


def test_a_value_that_is_also_a_word_or_the_projects_name_spoils_nothing_else():
    source = session(
        user("Open the dashboard in src/swordfish/main.py."),
        step(ir.Read(".env"), "TITLE=dashboard\nDB_PASSWORD=swordfish\nPG_PASSWORD=storefront"),
        cwd="/home/dev/storefront",
    )
    found = Masker()(source)
    assert (found.cwd, found.messages[0]) == (source.cwd, source.messages[0])
    assert found.messages[-1].results[0].text.count(MASK) == 3


@pytest.mark.parametrize(
    "name", ["API_KEY_STRIPE", "DB_PASSWORD_REPLICA", "SECRET_JWT", "APP_KEYS", "apiKeyStripe"]
)
@pytest.mark.parametrize("form", ["{}={}", '{}: "{}"', "export {}='{}'"])
def test_a_telling_word_counts_anywhere_in_a_name(name, form):
    assert Masker()(form.format(name, KEY)) == form.format(name, MASK)


def test_a_name_about_a_secret_is_none():
    text = f"TOKEN_URL=id.example.com/v2\nPASSWORD_MIN_LENGTH=12\nSECRET_NAME=db-prod-2024\nKEY_ID={KEY}"
    assert Masker()(text) == text


def test_no_part_is_left_of_a_secret_that_was_cut_before_it_was_known():
    masker, text = Masker(), ",".join([KEY] * 400)
    masker(session(user("go"), step(ir.Read("master.key"), KEY)))
    for size in range(2000, 2060):
        left = masker(without_middle(text, size))
        assert not any(KEY[at : at + 8] in left for at in range(len(KEY) - 7))


def test_random_bytes_are_packed_and_a_binary_file_with_a_secret_is_not():
    def why(content):
        return why_left_out(Change(path="data.bin", mode="100644", content=content), mask=True)

    assert [why(Random(seed).randbytes(5_000_000)) for seed in range(6)] == [None] * 6
    assert why(b"\0\xffDB_PASSWORD=tr0ub4dor-9\0") == "secret"


def test_a_here_document_ends_where_it_does_after_a_long_run_of_blank_lines():
    command = "cat > .env <<EOF\nDB_PASSWORD=marmalade7" + "\n" * 100_000 + "  EOF\necho API_TOKEN=elsewhere9"
    assert [known.value for known in origins.in_call(ir.Shell(command))] == ["marmalade7"]


@pytest.mark.parametrize("blank_lines", [0, 1, 3])
def test_a_passphrase_is_alone_in_its_here_document_whatever_blank_lines_follow(blank_lines):
    command = "cat > secret.key <<EOF\ncorrect horse battery\n" + "\n" * blank_lines + "EOF"
    assert [known.value for known in origins.in_call(ir.Shell(command))] == ["correct horse battery"]
