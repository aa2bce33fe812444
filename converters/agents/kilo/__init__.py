"""Kilo, a fork of OpenCode 1.x. Only what differs is here."""

from msgspec.structs import replace

from converters.agents import opencode
from converters.agents.contract import PROVIDER_KEYS
from converters.agents.kilo.program import KILO
from converters.agents.kit.toolbox import Toolbox
from converters.agents.opencode.store import recognise, stores
from converters.agents.opencode.tools import DECLARED
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import handoffs

    AGENT = replace(
        opencode.VERSION_1,
        id="kilo",
        name=KILO.name,
        program="kilo",
        tested_version=KILO.version,
        variables=("XDG_DATA_HOME", "KILO_DB"),
        session_marks=("KILO", "KILO_PID"),
        keys=(*PROVIDER_KEYS, "KILO_API_KEY"),
        tools=Toolbox("kilo", DECLARED),
        stores=lambda env: stores(env, "kilo"),
        recognise=lambda store, path: recognise(store, path, KILO),
        own_prompt=14_000,
        model=handoffs.model,
        read=handoffs.read,
        place=handoffs.place,
        hooks=handoffs.hooks,
        setup=handoffs.setup,
        unattended=handoffs.unattended,
    )
