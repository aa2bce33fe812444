"""What `unpack` tells besides all that a handoff does."""

from tray.cli.outcomes import Telling
from tray.cli.output import say
from watcher.core import Core
from watcher.handoff.cautions import Caution
from watcher.handoff.steps import Placement
from watcher.handoff.unpacking import Unpacking, reasons_to_wait


class Unpacked(Telling):
    def __init__(self, core: Core, unpacking: Unpacking, *, asking: bool, as_json: bool) -> None:
        fields = {"applied": unpacking.applied, "patch": unpacking.patch and str(unpacking.patch)}
        super().__init__(core, unpacking.plan, asking=asking, fields=fields if as_json else None)
        self._unpacking = unpacking

    def reasons_to_wait(self, placement: Placement) -> list[Caution]:
        return reasons_to_wait(self._unpacking, placement)

    def introduce(self, placement: Placement) -> None:
        say(f"The project is {placement.handoff.cwd}")
        for path in self._unpacking.applied:
            say(f"  applied {path}")
