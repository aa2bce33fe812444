// Loaded for one launch. It tells `segue run` which session this process has, and enforces the task's guards.
import fs from "node:fs"
import path from "node:path"
import { guarding, WITHHELD } from "../kit/unattended_guards.js"

export default function (pi) {
  function note(_, context) {
    const notes = process.env.SEGUE_RUN_NOTES
    try {
      if (notes) fs.writeFileSync(path.join(notes, String(process.pid)), context.sessionManager.getSessionId())
    } catch {
      // A note is never worth disturbing the agent for.
    }
  }

  const guards = (context) => guarding(process.env.SEGUE_GUARDS, context.cwd)

  pi.on("tool_call", ({ toolName, input }, context) => {
    const reason = guards(context).refusal(toolName, input)
    if (reason) return { block: true, reason }
  })
  pi.on("tool_result", ({ toolName, input, content }, context) => {
    if (toolName === "grep" && content.some(({ text }) => guards(context).reveals(text ?? "", input.path))) {
      return { content: [{ type: "text", text: WITHHELD }], isError: true }
    }
  })
  pi.on("session_start", note)
  pi.on("session_switch", note) // oh-my-pi's, for `/new` and `/resume`
}
