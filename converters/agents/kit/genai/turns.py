"""From parts and chat records to a history."""

from collections import Counter, deque

from msgspec.structs import replace

from converters.agents.kit.authorship import Wordings
from converters.agents.kit.genai.chats import ChatMessage
from converters.agents.kit.genai.parts import Function, Part, blocks, results
from converters.agents.kit.genai.prompts import divided
from converters.agents.kit.history import History
from converters.agents.kit.toolbox import Toolbox
from converters.ir import Block, Edit, Origin, Status, ToolCall, ToolResult, Write

_FLAGS: dict[str, Status] = {"error": "error", "cancelled": "unknown"}


class Turns:
    """Puts parts into a `History`, with one result for each call."""

    def __init__(self, tools: Toolbox, wordings: Wordings, keep: int | None) -> None:
        self.history = History(keep)
        self.planning = False
        self.background: set[str] = set()  # the calls whose results say that they run on
        self.flagged: dict[str, str] = {}  # the agent's own status for each call of the last reply
        self._tools, self._wordings = tools, wordings
        self._calls: dict[str, ToolCall] = {}  # of the last reply, by stored id
        self._answered: set[str] = set()
        self._held: dict[str, tuple[ToolResult, float | None]] = {}
        self._unnamed: dict[str, deque[str]] = {}  # ids made up for calls that had none, by tool
        self._made_up = 0

    def prompt(self, parts: list[Part], shown: str, at: float | None, *, aside: bool = False) -> None:
        self.settle()
        for found, origin in divided(parts, shown, self._wordings, self.history.losses):
            self.history.user(found, at, origin, aside=aside and origin == "human")

    def context(self, parts: list[Part], at: float | None, origin: Origin = "context") -> None:
        self.settle()
        self.history.user(blocks(parts, self.history.losses), at, origin)

    def reply(self, parts: list[Part], at: float | None) -> None:
        self.settle()
        self._calls, self._answered, self._unnamed, self.flagged = {}, set(), {}, {}
        found: list[Block] = []
        for part in parts:
            call = part.function_call
            found += [self._call(call)] if call else blocks([part], self.history.losses)
        self.history.assistant(found, at)

    def chat_reply(self, message: ChatMessage, at: float | None) -> None:
        """Its own copies of its results stand only if no later message holds them."""
        parts, calls = message.parts, message.tool_calls or []
        if not any(part.thought for part in parts):
            thoughts = [": ".join(filter(None, (t.subject, t.description))) for t in message.thoughts or ()]
            parts = [*(Part(thought, True) for thought in thoughts), *parts]
        if not any(part.function_call for part in parts):
            parts += [Part(function_call=Function(call.id, call.name, call.args)) for call in calls]
        self.reply(parts, at)
        self.flagged = {call.id: call.status for call in calls}
        for call in calls:
            for response, result in results(call.answer, Counter()):
                if not response.id or not call.id or response.id == call.id:
                    self._held[call.id or self._stored_id(response)] = result, at

    def _call(self, given: Function) -> ToolCall:
        stored = given.id
        if not stored:
            self._made_up += 1
            stored = f"call-{self._made_up}"
            self._unnamed.setdefault(given.name, deque()).append(stored)
        call = self._tools.call(stored.removeprefix(f"{given.name}__") or stored, given.name, given.args)
        if stored in self.background and hasattr(call.action, "background"):
            call = replace(call, action=replace(call.action, background=True))
        self._calls[stored] = call
        return call

    def _stored_id(self, response: Function) -> str:
        waiting = self._unnamed.get(response.name)
        if waiting and response.id not in self._calls:
            return waiting.popleft()
        return response.id or ""

    def answers(self, parts: list[Part], at: float | None) -> None:
        for response, result in results(parts, self.history.losses):
            if stored := self._stored_id(response):
                self._result(stored, result, at)

    def settle(self) -> None:
        """Add the results that only their reply holds."""
        for stored, (result, at) in self._held.items():
            self._result(stored, result, at)
        self._held = {}

    def _result(self, stored: str, result: ToolResult, at: float | None) -> None:
        if stored in self._answered:
            return
        self._answered.add(stored)
        if not result.failed:  # the model may be told of a blocked call as if that were its output
            result = replace(result, status=_FLAGS.get(self.flagged.get(stored, ""), "ok"))
        if call := self._calls.get(stored):
            result = replace(result, call_id=call.id)
            self._follow_mode(call, result)
        self.history.result(result, at)

    def _follow_mode(self, call: ToolCall, result: ToolResult) -> None:
        """Neither agent stores its mode, so only its calls show it."""
        if call.name == "exit_plan_mode":
            self.planning = not result.text.startswith(
                ("Plan approved", "User approved", "User has approved")
            )
        elif call.name == "enter_plan_mode" and not result.failed:
            self.planning = True
        elif isinstance(call.action, Write | Edit) and not result.failed:
            if not call.action.path.endswith(".md"):  # the plan itself may be written
                self.planning = False
