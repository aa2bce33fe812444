"""Kilo, a fork of OpenCode 1.x. Only what differs is here."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from converters.agents import opencode
from converters.agents.kilo.program import KILO
from converters.agents.kit.toolbox import Toolbox
from converters.agents.opencode.store import recognise, stores
from converters.agents.opencode.tools import DECLARED
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.kilo import handoffs as _handoffs
else:
    (_handoffs,) = lazy_modules(__name__, "handoffs")

AGENT = replace(
    opencode.VERSION_1,
    id="kilo",
    name=KILO.name,
    program="kilo",
    tested_version=KILO.version,
    variables=("XDG_DATA_HOME", "KILO_DB"),
    tools=Toolbox("kilo", DECLARED),
    stores=lambda env: stores(env, "kilo"),
    recognise=lambda store, path: recognise(store, path, KILO),
    own_prompt=14_000,
    model=_handoffs.model,
    read=_handoffs.read,
    place=_handoffs.place,
    hooks=_handoffs.hooks,
    setup=_handoffs.setup,
    unattended=_handoffs.unattended,
)
