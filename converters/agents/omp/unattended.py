"""oh-my-pi with nobody at the keyboard. It asks for no trust, and by default for no approval."""

from converters.agents.kit.unattended import Unattended, noted, restraints_of, words
from converters.agents.pi.unattended import launch

# It adds tools of its own to any list, such as those of MCP servers. The mode makes it ask about them.
_LEVELS = {
    "own": (),
    "read": ("--tools=read,grep,glob", "--approval-mode=always-ask"),
    "edit": ("--tools=read,grep,glob,edit,write", "--approval-mode=write"),
    "all": ("--approval-mode=yolo",),
}


def unattended() -> Unattended:
    return Unattended(
        launch=lambda opening: launch(opening, _LEVELS),
        restraints=restraints_of("omp"),
        level_options=words("--tools --approval-mode --auto-approve --yolo"),
        errands=words(
            "-p --print --mode -h --help -v --version --export acp agents auth-broker auth-gateway bench commit "
            "completions config gc grep install models plugin ps read search setup share shell ssh stats token "
            "update usage worktree"
        ),
        held=noted,
        denial=r"Tool (bash|edit|write) not found|Segue denied this",
    )
