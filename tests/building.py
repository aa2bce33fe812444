"""Short ways to write down a session."""

import base64
import io
import itertools

import msgspec
from PIL import Image as Pillow

from converters import ir

_ids = itertools.count(1)


def picture(size=(8, 8), colour="teal", kind="PNG"):
    Pillow.new("RGB", size, colour).save(data := io.BytesIO(), kind)
    return ir.Image(f"image/{kind.lower()}", base64.b64encode(data.getvalue()).decode())


def _blocks(given):
    return tuple(ir.Text(block) if isinstance(block, str) else block for block in given)


def user(*blocks, origin="human", at=None):
    return ir.Message("user", _blocks(blocks), at, origin)


def reply(*blocks, at=None):
    return ir.Message("assistant", _blocks(blocks), at)


def results(*found):
    return ir.Message("tool", found)


def call(action, call_id=None, name=None):
    """A call to a tool that no real agent has."""
    name = name or f"Alien{type(action).__name__}"
    return ir.ToolCall(call_id or f"c{next(_ids)}", name, msgspec.to_builtins(action), action, "alien")


def step(action, text="ok", status="ok", *, name=None, **extra):
    """A reply with one call, and its result."""
    made = call(action, name=name)
    return [reply(made), results(ir.ToolResult(made.id, text, status, **extra))]


def session(*messages, cwd="/project", title="Fix the build", **extra):
    flat = [m for item in messages for m in (item if isinstance(item, list) else [item])]
    return ir.Session("alien", "source-id", str(cwd), title, tuple(flat), **extra)


def awkward(cwd):
    """Every kind of thing that a history can hold, ending on an open call."""
    path = f"{cwd}/greet.py"
    listing, failing = call(ir.Shell("echo listing"), "call|" + "x" * 450), call(ir.Shell("ls missing"))
    patch = ir.Patch(
        (
            ir.FileChange(f"{cwd}/notes.md", "add", "# Notes\n"),
            ir.FileChange(path, "update", hunks=(ir.Hunk("def greet():", "def greet(name):"),)),
        )
    )
    return session(
        user("Add a greeting: héllo 世界.\u2028Codeword marmalade.", picture()),
        reply(ir.Reasoning("Private thought."), "Looking around.", listing, failing),
        results(ir.ToolResult(failing.id, "no such file", "error"), ir.ToolResult(listing.id, "listing-42")),
        step(ir.Write(path, 'def greet():\n    return "hello"\n'), "written"),
        step(ir.Read(f"{cwd}/logo.png"), "the logo", images=(picture(colour="red"),)),
        step(ir.Edit(path, '    return "hello"', '    return "bye"'), "not done", "refused"),
        user("/not-a-command: say hi instead"),
        step(ir.Plan((ir.Task("Greet", "completed"), ir.Task("Build", "in_progress"))), "plan noted"),
        step(ir.Search("greet", str(cwd)), "greet.py:1"),
        step(patch, "patched"),
        step(ir.Other(mcp=True), "ticket-7 is open", name="mcp__tracker__get ticket"),
        reply("That part is done."),
        user("The subagent found nothing.", origin="context"),
        user("Now build it."),
        reply("Building.", call(ir.Shell("make all"))),
        cwd=cwd,
    )
