export const Everlog = async ({ client, directory }) => {
  const sessions = new Map()
  const about = (name, id) => ({ hook_event_name: name, session_id: id, cwd: directory })

  // Whether a session is the user's own, and no subagent's. Everlog is told of each once.
  async function isUsers(id) {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => undefined)
      sessions.set(id, !found?.data?.parentID)
      // Everlog briefs a "resumed" session too, if it has not done so before.
      if (sessions.get(id)) await hook({ ...about("SessionStart", id), source: "resume" })
    }
    return sessions.get(id)
  }

  return {
    event: async ({ event: { type, properties } }) => {
      if (sessions.get(properties?.sessionID) === false) return
      if (type === "session.idle") lastHook(about("Stop", properties.sessionID))
      // The next prompt deletes what has been undone, so it is marked now.
      const undone = type === "session.updated" && properties.info?.revert
      if (undone) await hook(about("Stop", properties.info.id))
      if (type === "session.compacted") await hook(about("PreCompact", properties.sessionID))
    },

    // OpenCode stores a slash command's template as if the user had typed it.
    "command.execute.before": async ({ command, arguments: rest }, { parts }) => {
      const template = parts.find((part) => part.type === "text")
      const everlogCommand = `/${command} ${rest ?? ""}`.trim()
      if (template) template.metadata = { ...template.metadata, everlogCommand }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.find((part) => part.type === "text" && !part.synthetic && !part.ignored)
      if (!typed || !(await isUsers(sessionID))) return
      // `opencode run` puts quotes around a prompt that has spaces.
      const quoted = process.argv.includes("run") && /^"[^ ]* .*"$/s.test(typed.text)
      const given = quoted ? typed.text.slice(1, -1).replaceAll('\\"', '"') : undefined
      if (given) typed.metadata = { ...typed.metadata, everlogRun: true }
      const prompt = typed.metadata?.everlogCommand ?? given ?? typed.text
      const text = await hook({ ...about("UserPromptSubmit", sessionID), prompt })
      if (!text) return
      const id = `${parts.at(-1).id}e` // parts are ordered by their ids
      const marks = { synthetic: true, metadata: { everlog: true } }
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, ...marks })
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (tool !== "bash" || !result?.metadata?.exit) return
      const failure = { tool_input: args, error: result.output }
      const text = await hook({ ...about("PostToolUseFailure", sessionID), ...failure })
      if (!text) return
      result.output += `\n\n${text}`
      result.metadata.everlog = text // by which Everlog later tells it from the output
    },
  }
}
