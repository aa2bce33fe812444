import re
import tomllib
from pathlib import Path

import msgspec
import platformdirs
import pytest

from converters.agents import plugins
from converters.agents.custom import custom_agent
from converters.errors import SegueError
from tests.bundles.machines import segue
from watcher.home import paths
from watcher.settings import parsing, settings_file, shape


def parse(text, encoding="utf-8"):
    return parsing.parse(text.encode(encoding), Path("settings.toml"))[0]


def loaded(text, encoding="utf-8"):
    """The settings in force, and each doubt without the file's name."""
    path = settings_file.ensure_file()
    path.write_bytes(text.encode(encoding))
    given, warning = settings_file.load()
    assert warning is None or isinstance(warning, parsing.SettingsWarning), warning
    return given, str(warning or "").replace(f"{path}, ", "").splitlines()


def test_the_commented_file_gives_the_defaults_and_every_example_in_it_is_valid():
    text = settings_file.ensure_file().read_text()
    assert parse(text) == shape.Settings()
    examples = re.sub(r"(?m)^#(?=[\w\[])", "", text).replace('terminal = "kitty"\n', "")
    assert parse(examples).agents["grok"].command[-1] == "{prompt}"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bom_and_crlf_are_fine(encoding):
    assert parse('\r\nprefer = ["pi"]\r\n\r\nterminal = "é"', encoding) == parse(
        'prefer = ["pi"]\nterminal = "é"\n'
    )


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("\nprefers = []", "line 2, at `prefers`: there is no such setting"),
        (
            'budget = 9000\n[agents.pi]\nbudget = 900\n[agents.codex]\nbudget = "x"',
            "line 5, at `agents.codex.budget`",
        ),
        ("[notifications]\n\nstall_minutes = 0", "line 3, at `notifications.stall_minutes`"),
        ("budget = 9000\nterminal = kitty", "line 2, at `terminal`"),
        ('terminal = "\'kitty"', "line 1, at `terminal`: a quotation mark"),
        ('[stores.work]\npath = "x"', "line 1, at `stores.work`"),
        ('[stores."claude@work"]\npaths = "x"', "line 2, at `stores.claude@work.paths`"),
        (
            '[agents.other]\nname = "Other"\ncommand = "other"',
            "line 3, at `agents.other.command`: it needs {prompt}",
        ),
        ("prefers = []", "Did you mean `prefer`?"),
        ("[export]\nprefer = []", "line 2, at `export.prefer`: there is no such setting in this table. Move"),
        ('[stores."pi@a"]\npath = "C:\\Users"', "put a Windows path in single quotes"),
        ("terminal = “kitty”", "Use straight quotation marks"),
        ("\n[agents.Pi]\nbudget = 1", "line 3, at `agents.Pi.budget`"),
        ('budget = "9000"', "with no quotation marks"),
        ("budget =\xa09000", "no-break space"),
        ("prefer = [1]", "line 1, at `prefer`"),
        ("version = 2\nnew = 1", "line 1, at `version`: these settings are for a newer Segue"),
    ],
)
def test_a_mistake_names_its_key_and_line(text, told):
    with pytest.raises(SegueError, match=re.escape(told)):
        parse(text)


WORK = '[stores."claude@work"]\npath = "~/w"'
AIDER = '[agents.aider]\ncommand = "aider {prompt}"'


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('prefer = ["Pi", " codex", "Claude Code"]', 'prefer = ["pi", "codex", "claude"]'),
        ('prefer = "pi, gemini-cli"', 'prefer = ["pi", "gemini"]'),
        ('[auto]\nto = ["Codex"]\nprojects = ["$HOME/a"]', '[auto]\nto = ["codex"]\nprojects = ["<home>/a"]'),
        ('ignore.agents = ["OpenCode"]', 'ignore.agents = ["opencode"]'),
        (WORK.replace("claude", "Claude"), WORK),
        (f'prefer = ["Claude@Work"]\n{WORK}', f'prefer = ["claude@work"]\n{WORK}'),
        (f'prefer = ["AIDER"]\n{AIDER.replace(".aider", ".Aider")}', f'prefer = ["aider"]\n{AIDER}'),
        ("[agents.claude-code]\nbudget = 900", "[agents.claude]\nbudget = 900"),
        (WORK.replace("~", "$HOME"), WORK.replace("~", "<home>")),
        (
            'ignore.projects = ["${HOME}/a/*", "%USERPROFILE%/b"]',
            'ignore.projects = ["<home>/a", "<home>/b"]',
        ),
        ('agents.pi.command = "$HOME/pi -x $Y"', 'agents.pi.command = ["<home>/pi", "-x", "$Y"]'),
        ('terminal = "$HOME/term"', 'terminal = ["<home>/term"]'),
        (r'agents.pi.command = "D:\temp\new\bin.exe -x"', r"agents.pi.command = 'D:\temp\new\bin.exe -x'"),
        (r'agents.pi.command = ["node", "D:\tools"]', r"agents.pi.command = ['node', 'D:\tools']"),
    ],
)
def test_what_can_mean_only_one_thing_is_accepted(home, written, meant):
    expected = msgspec.convert(tomllib.loads(meant.replace("<home>", str(home))), shape.Settings)
    assert loaded(written) == (expected, [])


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("[agents.cluade]\nbudget = 900", "line 2, at `agents.cluade`", "Did you mean 'claude'?"),
        ('[agents.goose]\ncommand = "goose run"', "line 2, at `agents.goose`", "a command with {prompt}"),
        ('[agents.pi]\nname = "Mine"', "line 3, at `agents.pi.name`", "only an agent that you add"),
        ("[agents.pi]\n[agents.PI]", "line 3, at `agents.PI`", "Merge the two"),
        ('prefer = [\n"pi",\n"codx",\n]', "line 4, at `prefer`", "Did you mean 'codex'?"),
        ('[ignore]\nagents = ["zzz"]', "line 3, at `ignore.agents`", "Choose from claude, codex"),
        (f'prefer = ["claude@wrok"]\n{WORK}', "line 2, at `prefer`", "Did you mean 'claude@work'?"),
        (WORK.replace("claude", "cloude"), "line 2, at `stores.cloude@work`", "Did you mean 'claude'?"),
        (f"{AIDER}\n{WORK.replace('claude', 'aider')}", "line 4, at `stores.aider@work`", "second store"),
        (WORK.replace("~", "$NOWHERE"), "line 3, at `stores.claude@work.path`", "$NOWHERE is not set"),
        (r'ignore.projects = ["D:\temp\new"]', "line 2, at `ignore.projects`", r"D:\temp\new is a Windows"),
        (r'ignore.projects = ["\\host\new"]', "line 2, at `ignore.projects`", "single quotes"),
        ('ignore.projects = ["scratch"]', "line 2, at `ignore.projects`", "not a full path"),
        ('ignore.projects = ["~/tmp-*/a"]', "line 2, at `ignore.projects`", "not as a pattern"),
    ],
)
def test_a_doubt_names_its_key_line_and_cause_and_the_rest_applies(text, place, cause):
    given, (doubt,) = loaded(f"budget = 9000\n{text}")
    assert (given.budget, doubt.partition(": ")[0]) == (9000, place)
    assert cause in doubt


def test_a_file_saved_as_cp1252_is_read_and_only_its_values_are_doubted():
    given, doubts = loaded('# für mich\n[ignore]\nprojects = ["~/café"]', "cp1252")
    assert given.ignore.projects == ("~/café",)
    assert doubts == [
        "line 3, at `ignore.projects`: this is not UTF-8, and may have been misread. Save the file as UTF-8."
    ]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_stray_byte_in_a_comment_changes_no_path_on_another_line(mark):
    settings_file.ensure_file().write_bytes(mark + b'# f\xfcr\n[ignore]\nprojects = ["~/caf\xc3\xa9"]')
    given, problem = settings_file.load()
    assert (given.ignore.projects, problem) == (("~/café",), None)


def test_a_second_file_s_mark_in_the_middle_is_a_mistake_with_a_line():
    settings_file.ensure_file().write_bytes(b"budget = 9000\n\xff\xfe#\0\n\0")
    assert ", line 2" in str(settings_file.load()[1])


def test_a_folder_that_is_really_named_with_a_dollar_is_kept(tmp_path):
    (tmp_path / "$HOME").mkdir()
    given, doubts = loaded(f'ignore.projects = ["{tmp_path}/$HOME"]')
    assert (given.ignore.projects, doubts) == ((f"{tmp_path}/$HOME",), [])


def test_a_plug_ins_id_is_a_valid_name(monkeypatch):
    jotter = custom_agent("jotter", "Jotter", ["jotter"], "")
    monkeypatch.setattr(plugins, "discover", lambda: ({"jotter": jotter}, {"broken": "it fails to load"}))
    given, (doubt,) = loaded('prefer = ["Jotter", "broken"]\n[agents.jotter]\nbudget = 900')
    assert given.prefer[0] == "jotter"
    assert doubt.endswith("the plug-in 'broken' is not in use, as it fails to load.")


def test_the_command_prints_each_doubt_looks_on_disk_and_succeeds():
    assert len(loaded(f'prefer = ["codx"]\nagents.pi.command = ["pi --fast"]\n{WORK}')[1]) == 1
    told = segue("settings").stderr.splitlines()
    causes = ["'codex'", "an item of its own", "there is no folder '~/w'"]
    assert all(
        line.startswith("Warning:") and cause in line for line, cause in zip(told, causes, strict=True)
    )


def test_the_last_good_settings_outlive_the_process():
    path = settings_file.ensure_file()
    path.write_text("budget = 9000")
    assert settings_file.load() == (shape.Settings(budget=9000), None)
    path.write_text("budget = ")
    given, mistake = settings_file.load()
    assert (given.budget, "line 1" in str(mistake)) == (9000, True)


@pytest.mark.parametrize("variable", ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"])
def test_segues_folders_are_those_of_platformdirs(monkeypatch, tmp_path, variable):
    monkeypatch.setenv(variable, str(tmp_path))
    theirs = platformdirs.PlatformDirs("segue", appauthor=False)
    assert (paths.settings_file().parent, paths.data_folder()) == (
        theirs.user_config_path,
        theirs.user_data_path,
    )
    assert (paths.state_folder(), paths.index_file().parent) == (
        theirs.user_state_path,
        theirs.user_cache_path,
    )
