"""Claude Code."""

from converters.agents.claude import store
from converters.agents.claude.tools import TOOLS
from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, probe, questions, reader, setup, skim, steps, unattended, writer

    AGENT = Agent(
        id="claude",
        name="Claude Code",
        program="claude",
        bundled=(
            "{extensions}/anthropic.claude-code-*/resources/native-binary/claude",
            "{app_data}/Claude/claude-code/*/claude.app/Contents/MacOS/claude",
            "{app_data}/Claude/claude-code/*/claude",
        ),
        tested_version="2.1.358",
        also_tested=("2.1.63",),
        window=200_000,
        own_prompt=12_300,
        model=model.model,
        variables=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"),
        session_marks=(
            "CLAUDECODE",
            "CLAUDE_PID",
            "CLAUDE_BG_*",
            "CLAUDE_JOB_DIR",
            "CLAUDE_CODE_CHILD_*",
            "CLAUDE_CODE_ENTRYPOINT",
            "CLAUDE_CODE_MESSAGING_*",
            "CLAUDE_CODE_SESSION_*",
            "CLAUDE_CODE_SSE_PORT",
        ),
        keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_*"),
        routes=("ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_USE_*"),
        wakes=True,
        keep_goal=lambda _ref, _objective: None,  # it takes one up from the transcript, where `place` puts it
        job_output="tasks/*.output",
        instruction_files=("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
        tools=TOOLS,
        stores=store.stores,
        sessions=store.sessions,
        watched=store.watched,
        touched=store.touched,
        recognise=store.recognise,
        probe=probe.probe,
        owner=owner.owner,
        hooks=hooks.hooks,
        usage_from_hook=True,
        read=reader.read,
        recent=reader.recent,
        steps=steps.steps,
        skim=skim.skim,
        recite=reader.recite,
        new_id=new_uuid,
        place=writer.place,
        remove=store.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
        question=questions.question,
    )
