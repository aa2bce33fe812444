"""The project of somebody who is in the middle of their work."""

import subprocess
import venv

from .drivers.common import write
from .sandbox import SYSTEM_PATH

COMMITTED = {".gitignore": ".venv/\n.env\n", "README.md": "# Shop\n", "prices.py": "APPLE = 1\n"}
UNCOMMITTED = {"prices.py": "APPLE = 1\nPEAR = 2\n", "ideas.txt": "Sell plums.\n"}
EXPORTED = {"AWS_PROFILE": "staging", "DATABASE_URL": "sqlite:///test.db"}
GIT_CONFIG = "[user]\nname = Lab\nemail = lab@example.invalid\n[init]\ndefaultBranch = main\n"


def move_in(home, project, path):
    """Make a repository with uncommitted work and a virtual environment. Returns the shell's variables."""

    def git(*args):
        env = {"HOME": str(home), "PATH": SYSTEM_PATH}
        subprocess.run(["git", *args], cwd=project, env=env, check=True, capture_output=True)

    write(home / ".gitconfig", GIT_CONFIG)
    for name, text in COMMITTED.items():
        write(project / name, text)
    git("init")
    git("add", *COMMITTED)
    git("commit", "--message=Open the shop")
    for name, text in UNCOMMITTED.items():
        write(project / name, text)
    venv.create(environment := project / ".venv", symlinks=True)
    return EXPORTED | {"VIRTUAL_ENV": str(environment), "PATH": f"{environment / 'bin'}:{path}"}
