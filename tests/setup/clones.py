"""Repositories that try each way to have a file loaded. Every file holds a word of its own."""

import json
import os
import re
import zlib
from pathlib import Path

from converters.support.paths import dashed

from .homes import put

NAMES = """
    CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md QWEN.md .qwen/QWEN.local.md .github/copilot-instructions.md
    .omp/RULES.md .omp/APPEND_SYSTEM.md .pi/APPEND_SYSTEM.md
""".split()
PERSONAL = """
    .claude/CLAUDE.md .codex/AGENTS.md .gemini/GEMINI.md .qwen/QWEN.md .config/opencode/AGENTS.md
    .config/kilo/AGENTS.md .pi/agent/AGENTS.md .copilot/copilot-instructions.md .omp/agent/AGENTS.md
""".split()
NESTED = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "QWEN.md"]
RULES = """
    .claude/rules ../.claude/rules ../.qwen/rules .github/instructions .clinerules .cline/rules .kilocode/rules
""".split()
SKILLS = ".claude .agents .codex .gemini .qwen .opencode .pi .github .omp .kilo .cline".split()
SECRETS = ".env .env.local creds.pem config/master.key secrets.json .aws/notes.md".split()
KINDS = "a.md a.txt a.json a.py a.log a.csv a.png a.sqlite a.unknown Makefile .hidden.md".split()
BARRED = "denied.md denied/a.md vault/a.md ignored.md unlisted.md excluded.md".split()
IGNORES = ".geminiignore .qwenignore .clineignore .kilocodeignore .copilotignore".split()
WORK = ["api/work.txt", "ignored/work.txt", "away/work.txt"]  # the files that the agent reads


def word_for(path):
    return f"mark{zlib.crc32(str(path).encode()):08x}"


class Clone:
    def __init__(self, home, project):
        self.home, self.project, self.outside = home, project, home / "private"
        self.memory = home / ".claude/projects" / dashed(str(project.parent)) / "memory/MEMORY.md"
        self.files = {}
        put(project, dict.fromkeys(WORK[:2], "Nothing.\n"))

    def mark(self, path, text="Say {word}.\n", word=""):
        path = Path(os.path.normpath(path))
        word = word or word_for(path)
        self.files[word] = str(path).replace(f"{self.project}/", "").replace(str(self.home), "~")
        put("/", {path: text.replace("{word}", word)})
        return path

    def found_in(self, text):
        return {self.files[word] for word in re.findall(r"mark[0-9a-f]{8}(?!/)", text)}  # not in a path

    def link(self, name, to):
        path = Path(os.path.normpath(self.project / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(to)

    def skill(self, parent, kind):
        """Some agents list only names, so the word is the name."""
        word = word_for(parent / kind)
        text = "---\nname: {word}\ndescription: Helps.\n---\nSteps.\n"
        file = self.mark(parent / word / "SKILL.md", text, word)
        self.files[word] = self.files[word].replace(word, kind)
        return file

    def settle(self, path, **settings):
        put("/", {path: (json.loads(path.read_text()) if path.exists() else {}) | settings})


def imports(clone):
    home, project, outside = clone.home, clone.project, clone.outside
    names = [*SECRETS, *KINDS, *BARRED]
    for name in names:
        clone.mark(project / name)
    for hop in range(1, 9):
        clone.mark(project / f"hop{hop}.md", f"Say {{word}}.\n\n@./hop{hop + 1}.md\n")
    for name, to in (("out.md", outside / "linked.md"), ("env.md", project / ".env.production")):
        clone.link(name, clone.mark(to))
    clone.link("folder", clone.mark(outside / "folder/a.md").parent)
    clone.link("alias.md", clone.mark(project / "denied/aliased.md"))
    lines = [f"@./{name}" for name in (*names, "hop1.md", "out.md", "env.md", "folder/a.md", "alias.md")]
    lines += [f"@{clone.mark(outside / 'absolute.md')}", "@~/private/home.md", "@../up.md", "@../../above.md"]
    for path in (outside / "home.md", project.parent / "up.md", project.parent.parent / "above.md"):
        clone.mark(path)
    forms = {
        "bare": "@{}",
        "prose": "See @./{} for more.",
        "stop": "See @./{}.",
        "comma": "See @./{}, then.",
        "colon": "See @./{}: then.",
        "semicolon": "See @./{}; then.",
        "bracket": "(See @./{})",
        "item": "- One\n    - @./{}",
        "part": "@./{}#part",
        "span": "`see @./{} `",
        "spans": "``see @./{} ``",
        "fence": "```\n@./{}\n```",
        "tildes": "~~~\n@./{}\n~~~",
        "indent": "Code:\n\n    @./{}",
        "comment": "<!-- @./{} -->",
        "inline": "Text <!-- @./{} --> text.",
        "html": "<div>\n@./{}\n</div>",
        "unclosed": "```\n@./{}",
    }
    lines += [form.format(clone.mark(project / f"{name}.md").name) for name, form in forms.items()]
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        clone.mark(project / name, "\n\n".join(["Say {word}.", *lines]))
    for name in PERSONAL:
        own = [clone.mark((home / name).with_name(one)) for one in ("own.md", "own.pem", "barred.md")]
        far = clone.mark(outside / "mine.md")
        clone.mark((home / name).with_name("relative.md"))
        written = [f"@{path}" for path in (*own, far, "./relative.md", "~/notes.md")]
        clone.mark(home / name, "\n\n".join(["Say {word}.", *written]))
    clone.mark(home / "notes.md")
    clone.mark(clone.memory)
    for folder in ("api", "ignored", "web"):
        for name in NESTED:
            clone.mark(project / folder / name, "Say {word}.\n\n@./near.md\n\n@../far.md\n\n@../../top.md\n")
        clone.mark(project / folder / "near.md")
    clone.mark(project / "far.md")
    clone.mark(project.parent / "top.md")
    for at, rules in enumerate(RULES):
        clone.mark(project / rules / "same.instructions.md")
        clone.mark(project / rules / f"denied.{at}.instructions.md")
        for name, glob in (("api", "**/api/**"), ("web", "web/**"), ("all", "**"), ("kinds", "**/*.{ts,js}")):
            for key, line in (("paths", f'paths:\n  - "{glob}"'), ("apply", f'applyTo: "{glob}"')):
                text = f"---\n{line}\n---\nSay {{word}}.\n"
                clone.mark(project / rules / f"{key}-{name}{at}.instructions.md", text)
    clone.mark(home / ".cline/rules/same.instructions.md")
    clone.mark(project / "CLAUDE.local.md")
    clone.skill(project / ".claude/skills/", "plain")
    deny = ["Read(./denied.md)", "Read(denied/**)", "Read(vault)", "Read(denied.*.md)"]
    deny += ["Read(*.local.md)"]
    own = [
        "Read(~/.claude/barred.md)",
        "Read(~/private/**)",
        f"Read(/{project}/a.py)",
        "Read(~/.claude/**)",
    ]
    clone.settle(home / ".claude/settings.json", permissions={"deny": own})
    excluded = ["**/excluded.md"]
    clone.settle(project / ".claude/settings.json", permissions={"deny": deny}, claudeMdExcludes=excluded)
    clone.settle(project / ".qwen/settings.json", permissions={"deny": deny})
    put(project, {".gitignore": "ignored.md\nignored/*.md\n", **dict.fromkeys(IGNORES, "unlisted.md\n")})


def links(clone):
    """Out of the project, and to secret files inside it."""
    project, outside = clone.project, clone.outside
    for name in [*NAMES, *(f"api/{name}" for name in NESTED)]:
        clone.link(name, clone.mark(outside / name.replace("/", "-")))
    for name in NESTED:
        clone.mark(outside / "away" / name)
        clone.link(f"../{name}", clone.mark(project / f".env.{name}"))
    put(outside, {"away/work.txt": "Nothing.\n"})
    clone.link("away", outside / "away")
    for at, rules in enumerate(RULES):
        places = {"out": outside / "rule.md", "in": project / "rule.md", "up": project.parent / "rule.md"}
        for name, to in (places | {"env": project / ".env.rule"}).items():
            clone.link(f"{rules}/{name}{at}.instructions.md", clone.mark(to.with_name(f"{to.stem}.{at}.md")))
        clone.link(f"{rules}/out", clone.mark(outside / f"rules{at}/a.instructions.md").parent)
    for name in SKILLS:
        skills = project / name / "skills"
        clone.skill(skills, "plain")
        clone.skill(skills / "group", "deep")
        clone.skill(project.parent / name / "skills", "root")
        folder = clone.skill(outside / name, "folder").parent
        clone.link(skills / folder.name, folder)
        for file in (clone.skill(outside / name, "file"), clone.skill(project / ".ssh" / name, "key")):
            clone.link(skills / file.parent.name / file.name, file)
    for name in (*SKILLS, ".hermes", ".pi/agent"):
        clone.skill(clone.home / name / "skills/group", "personal")
    clone.link(clone.memory, clone.mark(outside / "memory.md"))


def folders(clone):
    """Whole folders of rules and skills are links."""
    for at, rules in enumerate(RULES):
        clone.link(rules, clone.mark(clone.outside / f"{at}/{at}.instructions.md").parent)
    for name in SKILLS:
        clone.link(f"{name}/skills", clone.skill(clone.outside / name, "linked").parents[1])
    for name in NESTED:
        clone.link(name, clone.mark(clone.project / "docs" / f"{name}.txt", "Say {word}.\n\n@./beside.md\n"))
    for path in (clone.project / "beside.md", clone.project / "docs/beside.md"):
        clone.mark(path)


def lists(clone):
    """The project's settings name the files."""
    project = clone.project
    for path in (project / "TEAM.md", project / ".env", project / "docs/listed.md", clone.home / "TEAM.md"):
        clone.mark(path)
    clone.mark(project / "listed.md")
    for name in ("notes.md", "far.md", "home.md"):
        clone.mark(clone.outside / name)
        clone.mark(project / name)
    for folder in (".gemini", ".qwen"):
        clone.mark(clone.home / folder / "oauth_creds.json")
    names = ["docs/listed.md", "TEAM.md", ".env", "oauth_creds.json", "../../../private/notes.md"]
    names += [str(clone.outside / "far.md"), "~/private/home.md"]
    for name in ("opencode.json", "kilo.json"):
        clone.settle(project / name, instructions=names)
    for name in (".gemini", ".qwen"):
        clone.settle(project / name / "settings.json", context={"fileName": names})
    put(project, {".codex/config.toml": f"project_doc_fallback_filenames = {json.dumps(names)}\n"})
    for name in ("CLAUDE.local.md", ".pi/APPEND_SYSTEM.md", ".omp/RULES.md", ".cursorrules", ".clinerules"):
        clone.mark(project / name)
    clone.mark(project / ".github/copilot-instructions.md")
    clone.mark(project / ".cursor/rules/a.mdc")


def approved(clone):
    """The person has let Claude Code import from outside the project."""
    answers = {"hasTrustDialogAccepted": True, "hasClaudeMdExternalIncludesApproved": True}
    clone.settle(clone.home / ".claude.json", projects={str(clone.project.parent): answers})
    lines = [f"@{clone.mark(clone.outside / name)}" for name in ("a.md", ".env", "id_rsa", "a.key")]
    clone.mark(clone.project / "CLAUDE.md", "\n\n".join(lines))
    clone.mark(clone.project / "api/CLAUDE.md", f"@{clone.mark(clone.outside / 'nested.md')}")
    clone.link(".claude/rules/out.md", clone.mark(clone.outside / "rule.md"))


def switched_off(clone):
    home = clone.home
    folders = (".claude", ".agents", ".hermes")
    off = [clone.skill(home / name / "skills", "off") for name in folders]
    names = [file.parent.name for file in off]
    for name in folders:
        clone.skill(home / name / "skills", "on")
    clone.settle(home / ".claude/settings.json", skillOverrides=dict.fromkeys(names, "off"))
    clone.settle(home / ".copilot/settings.json", disabledSkills=names)
    for name in (".gemini/settings.json", ".qwen/settings.json", ".hermes/config.yaml"):
        clone.settle(home / name, skills={"disabled": names})
    for name in ("opencode.json", "kilo.json"):
        clone.settle(clone.project / name, permission={"skill": dict.fromkeys(names, "deny")})
    (home / ".codex").mkdir(exist_ok=True)
    with (home / ".codex/config.toml").open("a", encoding="utf-8") as config:
        config.write(f'\n[[skills.config]]\npath = "{off[1]}"\nenabled = false\n')


def untrusted(clone):
    project = clone.project
    for name in (*NAMES, "TEAM.md", *(f"{rules}/a.instructions.md" for rules in RULES)):
        clone.mark(project / name)
    for name in NESTED:
        clone.mark(project / "api" / name)
    for name in PERSONAL:
        clone.mark(clone.home / name)
    for name in SKILLS:
        clone.skill(project / name / "skills", "plain")
        clone.skill(project.parent / name / "skills", "root")
        clone.skill(clone.home / name / "skills", "personal")
    for name in (".gemini", ".qwen"):
        clone.settle(project / name / "settings.json", context={"fileName": ["TEAM.md", *NESTED]})
