export default function (pi) {
  const tell = (name, context, more) =>
    hook({
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      context_window: { context_window_size: context.model?.contextWindow },
      ...more,
    })
  // With `--no-session`, the user wants nothing kept.
  const on = (name, handler) =>
    pi.on(name, async (event, context) => {
      if (context.sessionManager.getSessionFile()) return handler(event, context)
    })
  const forward = (from, to, more) =>
    on(from, async (_, context) => void (await tell(to, context, more)))

  // Everlog briefs a "resumed" session too, if it has not done so before.
  forward("session_start", "SessionStart", { source: "resume" })
  forward("session_compact", "PreCompact")
  forward("session_tree", "PreCompact") // the briefing may lie on the branch that was left
  forward("agent_end", "Stop")
  forward("session_shutdown", "SessionEnd")

  on("before_agent_start", async ({ prompt }, context) => {
    const content = await tell("UserPromptSubmit", context, { prompt })
    if (content) return { message: { customType: "everlog", content, display: false } }
  })

  on("tool_result", async ({ toolName, isError, input, content, parentToolCallId }, context) => {
    // A script, not the model, reads the result of a call that has a parent.
    if (!isError || parentToolCallId || !["bash", "powershell"].includes(toolName)) return
    const failure = { tool_input: input, error: content[0]?.text }
    const text = await tell("PostToolUseFailure", context, failure)
    if (text) return { content: [...content, { type: "text", text }] }
  })
}
