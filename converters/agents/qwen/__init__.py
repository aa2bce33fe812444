"""Qwen Code."""

from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.agents.qwen import store
from converters.agents.qwen.tools import TOOLS
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, probe, reader, setup, unattended, writer

    AGENT = Agent(
        id="qwen",
        name="Qwen Code",
        program="qwen",
        tested_version="0.24.4",
        window=200_000,
        own_prompt=17_000,
        alternates=True,
        model=model.model,
        variables=("QWEN_HOME", "QWEN_RUNTIME_DIR"),
        session_marks=("QWEN_CODE", "QWEN_CODE_SESSION_ID", "QWEN_CODE_NO_RELAUNCH", "NODE_CHANNEL_*"),
        keys=("OPENAI_API_KEY", "DASHSCOPE_API_KEY", "BAILIAN_*_API_KEY"),
        routes=("OPENAI_BASE_URL",),
        instruction_files=("QWEN.md", "AGENTS.md"),
        marks_scripted_runs=False,
        tools=TOOLS,
        result_images=False,  # 0.24.4 would send Anthropic a failed result with its image, which is refused
        stores=store.stores,
        sessions=store.sessions,
        watched=store.watched,
        touched=store.touched,
        recognise=store.recognise,
        probe=probe.probe,
        owner=owner.owner,
        hooks=hooks.hooks,
        read=reader.read,
        recent=reader.recent,
        new_id=new_uuid,
        place=writer.place,
        remove=store.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
    )
