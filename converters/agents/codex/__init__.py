"""Codex."""

from converters.agents.codex import store
from converters.agents.codex.tools import TOOLS
from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, picker, probe, questions, reader, setup, steps, unattended, writer

    AGENT = Agent(
        id="codex",
        name="Codex",
        program="codex",
        bundled=(
            "{applications}/Codex.app/Contents/Resources/codex",
            "{applications}/ChatGPT.app/Contents/Resources/codex",
            "{local_app_data}/OpenAI/Codex/bin/*/codex",
            "{extensions}/openai.chatgpt-*/bin/{platform}/codex",
        ),
        tested_version="0.177.3",
        also_tested=("0.106.0",),
        window=258_400,
        own_prompt=5_000,
        model=model.model,
        variables=("CODEX_HOME", "CODEX_SQLITE_HOME"),
        session_marks=("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX*", "CODEX_INTERNAL_*"),
        keys=("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"),
        routes=("OPENAI_BASE_URL",),
        without_daemon=owner.without_daemon,
        instruction_files=("AGENTS.md", "AGENTS.override.md"),
        tools=TOOLS,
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
        steps=steps.steps,
        new_id=new_uuid,
        place=writer.place,
        remove=picker.remove,
        keep_goal=picker.keep_goal,
        register=picker.register,
        setup=setup.setup,
        unattended=unattended.unattended,
        question=questions.question,
    )
