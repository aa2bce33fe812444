"""A desktop's power manager, on the session bus. The file that it is given lists the requests that stand."""

import asyncio
import itertools
import sys
from pathlib import Path

from dbus_fast import Message
from dbus_fast.aio import MessageBus

NAME = "org.freedesktop.PowerManagement"


async def main():
    held, cookies, file = set(), itertools.count(1), Path(sys.argv[1])

    def answer(message):
        if message.interface != f"{NAME}.Inhibit":
            return None
        if message.member == "Inhibit":
            held.add(cookie := next(cookies))
            reply = Message.new_method_return(message, "u", [cookie])
        else:
            held.discard(message.body[0])
            reply = Message.new_method_return(message)
        file.write_text("held" * len(held))
        return reply

    bus = await MessageBus().connect()
    bus.add_message_handler(answer)
    await bus.request_name(NAME)
    file.write_text("")
    await bus.wait_for_disconnect()


asyncio.run(main())
