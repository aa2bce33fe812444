"""Whether a placed session reads back whole."""

from converters import marks
from converters.errors import PlacementError
from converters.ir import Session


def verify(written: Session, found: Session) -> None:
    def calls(session: Session) -> int:
        return sum(len(message.calls) for message in session.messages)

    def results(session: Session) -> int:
        return sum(len(message.results) for message in session.messages)

    if not found.messages or not marks.is_handshake(found.messages[-1].text):
        raise PlacementError("The placed session does not end with its handshake.")
    if (calls(found), results(found)) != (calls(written), results(written)):
        raise PlacementError(
            f"Of {calls(written)} tool calls, {calls(found)} read back, with {results(found)} results."
        )
    for role in ("user", "assistant"):
        # Without the handshake, whose quotations would stand in for a lost prompt.
        stored = "\n".join([message.text for message in found.messages[:-1] if message.role == role])
        position = 0
        for message in written.messages[:-1]:
            # Text that opens with markup may be taken for the agent's own on reading, though it is sent.
            if (
                message.role == role
                and (line := message.text.strip().partition("\n")[0].strip())[:1].isalnum()
            ):
                position = stored.find(line, position)
                if position < 0:
                    raise PlacementError(f"One of the {role}'s messages did not read back.")
                position += len(line)
