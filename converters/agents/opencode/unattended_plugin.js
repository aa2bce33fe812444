// Loaded for one launch. It sends Segue's first prompt, enforces the task's guards,
// and tells `segue run` which sessions this process has.
import fs from "node:fs"
import path from "node:path"
import { guarding, WITHHELD } from "../kit/unattended_guards.js"

// Taken once, so that neither a reload nor an OpenCode that this one starts sends the prompt again.
function take(name) {
  const value = process.env[name]
  delete process.env[name]
  return value
}

export const SegueLaunch = async ({ client, directory }) => {
  const guards = guarding(process.env.SEGUE_GUARDS, directory)
  const first = take("SEGUE_FIRST_PROMPT")
  const notes = process.env.SEGUE_RUN_NOTES
  const held = new Map() // each session with a turn under way or failed, and whether it has failed

  function note() {
    try {
      if (notes) fs.writeFileSync(path.join(notes, String(process.pid)), [...held.keys()].join("\n"))
    } catch {
      // A note is never worth disturbing the agent for.
    }
  }

  if (first) {
    const { session, text, agent } = JSON.parse(first)
    const request = { path: { id: session }, body: { agent: agent ?? undefined, parts: [{ type: "text", text }] } }
    // The server answers only once its plug-ins have loaded, so awaiting it here would never end.
    setTimeout(() => client.session.promptAsync(request).catch(() => {}))
  }

  return {
    "tool.execute.before": async ({ tool }, { args }) => {
      const reason = guards.refusal(tool, args)
      if (reason) throw new Error(reason)
    },
    "tool.execute.after": async ({ tool, args }, result) => {
      if (tool === "grep" && guards.reveals(result.output, args?.path)) result.output = WITHHELD
    },
    "shell.env": async (_, output) => {
      output.env.SEGUE_FIRST_PROMPT = ""
      output.env.SEGUE_RUN_NOTES = ""
    },
    "chat.message": async ({ sessionID }) => {
      held.set(sessionID, false)
      note()
    },
    event: async ({ event: { type, properties: about } }) => {
      if (!held.has(about?.sessionID)) return
      if (type === "session.error") {
        held.set(about.sessionID, about.error?.name !== "MessageAbortedError")
      } else if (type === "session.idle" && !held.get(about.sessionID) && !process.env.SEGUE_ONE_TURN) {
        held.delete(about.sessionID) // any OpenCode may write its next turn
        note()
      }
    },
  }
}
