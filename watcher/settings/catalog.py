"""The agents and stores that this person has: built in, plugged in, and from the settings."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from msgspec.structs import replace

from converters.agents import BUILT_IN, RESERVED, built_in, may_have_run
from converters.agents.contract import Agent, Ref, Store
from converters.errors import SegueError
from converters.support.paths import home
from watcher.settings.shape import AgentSettings, Settings
from watcher.settings.text import PROMPT_PLACEHOLDER, words


class Catalog:
    """Agents are imported only as they are asked for."""

    def __init__(self, env: Mapping[str, str], settings: Settings) -> None:
        self.env, self.settings = env, settings
        self.failures: dict[str, str] = {}  # by agent, from looking at its stores

    @cached_property
    def _plugins(self) -> tuple[dict[str, Agent], dict[str, str]]:
        from converters.agents.plugins import discover

        return discover()

    @property
    def broken_plugins(self) -> dict[str, str]:
        return self._plugins[1]

    @cached_property
    def _added(self) -> dict[str, Agent]:
        custom = {name: self._custom(name) for name in self.settings.agents if self._is_custom(name)}
        return custom | self._plugins[0]

    def _custom(self, agent_id: str) -> Agent:
        from converters.agents.custom import custom_agent

        name = self.settings.agents[agent_id].name or agent_id
        return custom_agent(agent_id, name, self._command(agent_id), PROMPT_PLACEHOLDER)

    def _is_custom(self, agent_id: str) -> bool:
        return any(PROMPT_PLACEHOLDER in word for word in self._command(agent_id)[1:])

    @property
    def ids(self) -> list[str]:
        return [*(BUILT_IN | self._added)]

    def agent(self, label: str) -> Agent:
        """By its id, or by the label of one of its stores."""
        agent_id = label.partition("@")[0]
        if agent_id in RESERVED or (agent_id in BUILT_IN and agent_id not in self._added):
            return built_in(agent_id)
        if agent_id in self._added:
            return self._added[agent_id]
        raise SegueError(f"There is no agent called {agent_id!r}.", f"Choose from: {', '.join(self.ids)}.")

    def account(self, label: str) -> tuple[Agent, Store]:
        return self.agent(label), self.store(label)

    def name(self, label: str) -> str:
        """For a person: `Claude Code (work)`."""
        agent_id, _, store = label.partition("@")
        name = self.agent(agent_id).name if agent_id in BUILT_IN or agent_id in self._added else agent_id
        return f"{name} ({store})" if store else name

    def expanded(self, path: str) -> str:
        return str(home(self.env) / path[2:]) if path[:2] in ("~", "~/", "~\\") else path

    def _command(self, agent_id: str) -> tuple[str, ...]:
        given = words(self.settings.agents.get(agent_id, AgentSettings()).command)
        return (self.expanded(given[0]), *given[1:]) if given else ()

    def stores_of(self, agent_id: str) -> list[Store]:
        agent = self.agent(agent_id)
        found = agent.stores(self.env)
        for label, extra in self.settings.stores.items():
            owner, _, name = label.partition("@")
            if owner == agent_id and agent.variables:
                # The main account's other variables would lead back to its own folders.
                env = {key: value for key, value in self.env.items() if key not in agent.variables}
                # As typed: on macOS, Claude Code finds its sign-in by this very text, to the last slash.
                typed = extra.path[2:] if extra.path[:2] in ("~", "~/", "~\\") else extra.path
                env[agent.variables[0]] = os.path.join(home(self.env), typed)  # noqa: PTH118
                store = replace(agent.stores(env)[0], name=name)
                # One store under two names would show every session twice.
                if os.path.realpath(store.root) not in {os.path.realpath(known.root) for known in found}:
                    found.append(store)
        command = (agent.program,) if agent.seeded_only else self._command(agent_id) or (agent.program,)
        bundled = agent.bundled if command[0] == agent.program else ()
        return [replace(store, command=command, bundled=bundled) for store in found]

    def stores(self) -> list[Store]:
        return self._stores_of_all(self.ids)

    def used_stores(self) -> list[Store]:
        """Every store that may hold a session. Unlike `stores`, this imports no agent that never ran here."""
        configured = {label.partition("@")[0] for label in self.settings.stores} | self._added.keys()
        return self._stores_of_all(
            [one for one in self.ids if one in configured or may_have_run(one, self.env)]
        )

    def _stores_of_all(self, ids: list[str]) -> list[Store]:
        found = []
        for agent_id in ids:
            with self._surviving(agent_id):
                found += self.stores_of(agent_id)
        return found

    def store(self, label: str) -> Store:
        agent_id = label.partition("@")[0]
        stores = self.stores_of(agent_id)
        for store in stores:
            if store.label == label:
                return store
        if label.partition("@")[2] in ("default", stores[0].root.name):  # the profile in use bears no name
            return stores[0]
        raise SegueError(
            f"There is no store called {label!r}.",
            f"Choose from {', '.join(store.label for store in stores)}, or add it to the settings.",
        )

    def sessions(self, store: Store, prefix: str = "") -> list[Ref] | None:
        """None if the store cannot be read now, which `failures` then explains."""
        with self._surviving(store.label):
            return list(self.agent(store.agent).sessions(store, prefix))
        return None

    @contextmanager
    def _surviving(self, label: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # one agent's trouble, or a plug-in's fault, must not hide the others
            self.failures[label] = str(error) if isinstance(error, SegueError) else repr(error)
        else:
            self.failures.pop(label, None)
