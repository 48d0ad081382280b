import { statSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"

// Cline reports a hook that takes three seconds as failed, and turns its plugin off after five.
const PATIENCE = 2700

// Cline loads a copy of this module for each session.
let session, cwd, briefedAt

function sessionFile(ending) {
  const { CLINE_DIR, CLINE_DATA_DIR } = process.env
  const data = CLINE_DATA_DIR || join(CLINE_DIR || join(homedir(), ".cline"), "data")
  return join(data, "sessions", session, session + ending)
}

function tell(name, more) {
  const place = { session_id: session, cwd, transcript_path: sessionFile(".messages.json") }
  return hook({ hook_event_name: name, ...place, ...more })
}

// Makes a hook of Cline's from a function that may give text for the context.
const adding = (handler) => async (event) => {
  if (!session) return
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE).unref())
  return { appendContext: await Promise.race([handler(event), late]) }
}

async function beforeRun({ snapshot }) {
  if (snapshot.parentAgentId) return
  const compaction = statSync(sessionFile(".compaction.json"), { throwIfNoEntry: false })
  const compactedAt = compaction?.mtimeMs ?? 0
  if (briefedAt !== compactedAt) {
    briefedAt = compactedAt
    // Everlog briefs a "resumed" session too, if it has not done so before.
    await tell("SessionStart", compaction ? {} : { source: "resume" })
  }
  const message = snapshot.messages.findLast(({ role }) => role === "user")
  const prompt = message?.content.find(({ type }) => type === "text")?.text
  return tell("UserPromptSubmit", { prompt })
}

function afterTool({ toolCall, result }) {
  const failed = [result.output].flat().find((outcome) => outcome?.success === false)
  if (toolCall.toolName !== "run_commands" || !failed) return
  const failure = { tool_input: { command: failed.query }, error: failed.result || failed.error }
  return tell("PostToolUseFailure", failure)
}

function afterRun({ snapshot }) {
  if (!snapshot.parentAgentId) return tell("Stop")
}

export default {
  name: "everlog",
  manifest: { capabilities: ["hooks"] },
  setup(_, context) {
    session = context.session?.sessionId
    cwd = context.cwd ?? context.workspaceInfo?.rootPath
  },
  hooks: { beforeRun: adding(beforeRun), afterTool: adding(afterTool), afterRun: adding(afterRun) },
}
