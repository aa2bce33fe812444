import json

import pytest
from click.testing import CliRunner

from tray.cli.root import cli


class Segue:
    """The command line, run in this process."""

    def __call__(self, *args, status=0):
        result = CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *args):
        return json.loads(self(*args, "--json").stdout)

    def place(self, session, to, *args):
        return self.json("resume", session, "--to", to, "--no-launch", *args)

    def error(self, *args):
        """The one message of a failure."""
        result = self(*args, status=1)
        assert (result.stdout, result.stderr.count("\n")) == ("", 1), result.output
        assert "fault of its own" not in result.stderr
        return result.stderr


@pytest.fixture
def segue():
    return Segue()


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "my café_app.v2").mkdir()
    return folder
