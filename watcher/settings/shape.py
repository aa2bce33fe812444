"""The settings, with their defaults. One that names agents, folders or a command also gets a row in review.py."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct, field

from converters.agents.records import Wanted

FORMAT = 1
Budget = Annotated[int, Meta(ge=500)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class AgentSettings(_Table, frozen=True):
    name: str = ""
    command: str | tuple[str, ...] = ()
    budget: Budget | None = None
    allow: Wanted | None = None


class StoreSettings(_Table, frozen=True):
    path: Annotated[str, Meta(min_length=1)]


class Notifications(_Table, frozen=True):
    headless: bool = False
    stall_minutes: Annotated[float, Meta(gt=0)] = 10
    waiting_minutes: Annotated[float, Meta(ge=0)] = 2


class Ignore(_Table, frozen=True):
    projects: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()


class Export(_Table, frozen=True):
    endpoint: str = ""


class Auto(_Table, frozen=True):
    enabled: bool = True
    to: tuple[str, ...] = ()
    at_reset: bool = False
    reasons: tuple[
        Literal["usage-limit", "overloaded", "api-error", "auth", "context-overflow", "killed"], ...
    ] = ("usage-limit",)
    projects: tuple[str, ...] = ()
    wait_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 10
    grace_seconds: Annotated[float, Meta(ge=0, le=1e6)] = 10
    allow: Wanted = "least"
    max_handoffs: Annotated[int, Meta(ge=0)] = 6
    until: datetime | None = None
    keep_awake: bool = True


class Notify(_Table, frozen=True):
    command: str | tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    titles: bool = False


class Settings(_Table, frozen=True):
    suspended: ClassVar[bool] = False
    version: Annotated[int, Meta(ge=1, le=FORMAT)] = FORMAT
    prefer: tuple[str, ...] = ()
    terminal: str | tuple[str, ...] = ()
    first_prompt: bool = True
    mask_secrets: bool = True
    carry_instructions: bool = True
    with_mcp: bool = False
    checkpoints: bool = True
    budget: Budget | None = None
    notifications: Notifications = Notifications()
    ignore: Ignore = Ignore()
    agents: dict[str, AgentSettings] = field(default_factory=dict)
    stores: dict[str, StoreSettings] = field(default_factory=dict)
    export: Export = Export()
    auto: Auto = Auto()
    notify: Notify = Notify()

    def allowed(self, label: str) -> Wanted:
        """What an agent may do when it takes a task over with nobody there."""
        return self.agents.get(label.partition("@")[0], AgentSettings()).allow or self.auto.allow


class Suspended(Settings, frozen=True):
    """In force while the file cannot be used. It may have switched anything off, so nothing acts by itself."""

    suspended: ClassVar[bool] = True


KEYS = {key for shape in _Table.__subclasses__() for key in shape.__struct_fields__}
