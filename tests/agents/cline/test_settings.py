"""Settings from before Cline was built in."""

import os

from tests.lab.drivers.common import write
from watcher.home import paths
from watcher.settings import settings_file
from watcher.settings.catalog import Catalog


def test_an_agent_that_the_person_added_under_its_id_still_holds():
    write(paths.settings_file(), '[agents.cline]\nname = "My Cline"\ncommand = "npx cline {prompt}"\n')
    loaded, mistake = settings_file.load()
    catalog = Catalog(os.environ, loaded)
    agent = catalog.agent("cline")
    assert not mistake
    assert (agent.name, agent.seeded_only, catalog.ids.count("cline")) == ("My Cline", True, 1)
