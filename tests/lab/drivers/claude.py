"""Claude Code."""

import json
import time

from ..script import Step
from .common import EMAIL, NPM, YEAR, Driver, renamed, title_when_toolless, write_json

ALLOWED = "--allowedTools=Bash,Read,Write,Edit"  # as in any script, where there is no auto mode
ASKING = ["claude", "--permission-mode=default", "--allowedTools=Bash"]  # asks before it changes a file
ACCOUNT = {
    "accountUuid": "11111111-1111-4111-8111-111111111111",
    "organizationUuid": "22222222-2222-4222-8222-222222222222",
    "emailAddress": EMAIL,
    "billingType": "stripe_subscription",
    "hasExtraUsageEnabled": False,
}
SUBSCRIPTION = {
    "accessToken": "lab",
    "refreshToken": "lab",
    "subscriptionType": "max",
    "rateLimitTier": "default_claude_max_5x",
    "scopes": ["user:inference", "user:profile", "user:sessions:claude_code"],
}
# The features with which its server gives an account a grace allowance at the limit.
WRAPS_UP = {
    "tengu_lantern_spool": True,
    "tengu_lantern_wick_mode": "next-steps",
    "tengu_lantern_wick_resume": True,
}
TOOLS = {"shell": "Bash", "read": "Read", "write": "Write", "edit": "Edit"}
ARGUMENTS = {"path": "file_path", "old": "old_string", "new": "new_string"}


def configure(setup):
    file = setup.home / ".claude.json"
    state = json.loads(file.read_bytes()) if file.exists() else {}
    state["hasCompletedOnboarding"] = True
    state.setdefault("projects", {}).setdefault(str(setup.project), {})["hasTrustDialogAccepted"] = True
    if not setup.with_key:
        state |= {"oauthAccount": ACCOUNT, "cachedGrowthBookFeatures": WRAPS_UP}
        token = SUBSCRIPTION | {"expiresAt": int(time.time() + YEAR) * 1000}
        write_json(setup.home / ".claude/.credentials.json", {"claudeAiOauth": token})
    write_json(file, state)
    return {
        "ANTHROPIC_API_KEY" if setup.with_key else "CLAUDE_CODE_GB_DISK_CACHE_WHEN_TELEMETRY_OFF": "1",
        "ANTHROPIC_BASE_URL": setup.url,
        "CLAUDE_CODE_MAX_RETRIES": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(setup.runtime),  # else its sockets lie among the machine's own
    } | ({"ANTHROPIC_MODEL": setup.model} if setup.model else {})


def side_reply(heard):
    if not heard.tools and "<severity>" in heard.text:  # auto mode asks how harmful a call is
        return Step(text="<severity>0</severity>")
    if "stopping condition been satisfied" in heard.text:  # of a goal
        return Step(text=json.dumps({"ok": "The goal is met." in heard.text, "reason": "So the agent says."}))
    return title_when_toolless(heard)


DRIVER = Driver(
    program=NPM / "claude",
    configure=configure,
    start=lambda prompt: ["claude", ALLOWED, "-p", "--", prompt],
    resume=lambda session_id, prompt: ["claude", ALLOWED, "--resume", session_id, "-p", "--", prompt],
    interactive=["claude"],
    resume_word="--resume",
    ready="shift+tab",
    native=lambda _, call: renamed(call, TOOLS, ARGUMENTS),
    side_reply=side_reply,
    sessions=lambda home: [file.stem for file in home.glob(".claude/projects/*/*.jsonl")],
)
