"""Read a client's hook event into one form, and write the reply in the form it expects."""

import json
import os
from typing import NamedTuple

from everlog.errors import BadInput
from everlog.sources import client_syntax

CLIENTS = ("claude-code", "codex", "gemini-cli", "cursor")
# Claude Code, Codex and Cursor cut or divert longer context. Codex counts bytes.
CAP = 9800

_KINDS = {
    "SessionStart": "start",
    "sessionStart": "start",
    "UserPromptSubmit": "prompt",
    "BeforeAgent": "prompt",
    "beforeSubmitPrompt": "prompt",
    "PreCompact": "compacting",
    "preCompact": "compacting",
    # Gemini CLI fires this before every request, whether it then compresses or not.
    "PreCompress": "request",
}


class Event(NamedTuple):
    client: str
    name: str  # as the client gave it
    kind: str  # "start", "prompt", "compacting", "request" or "other"
    session: str
    cwd: str | None
    transcript: str | None
    prompt: str
    window: int | None  # the model's context, in tokens
    resumed: bool = False  # the session starts with its earlier context


def parse(client: str, data: bytes) -> Event:
    if client not in CLIENTS:
        raise BadInput(f"The client must be one of {', '.join(CLIENTS)}.")
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise BadInput("The hook's input was not a JSON object.")

    def text(name: str) -> str:
        value = payload.get(name)
        # A lone surrogate would break the client's next request.
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    name, prompt = text("hook_event_name"), client_syntax.without_hook_context(text("prompt"))
    kind = _KINDS.get(name, "other")
    # Cursor runs Claude Code's hooks besides its own, and a subagent has no user.
    borrowed = client != "cursor" and (
        "cursor_version" in payload or (client == "claude-code" and "CURSOR_VERSION" in os.environ)
    )
    if borrowed or text("agent_id") or client_syntax.is_machine_written(prompt):
        kind = "other"

    cwd, window = text("cwd"), None
    match payload:
        case {"workspace_roots": [str(root), *_]} if not cwd:
            cwd = root[1:] if root[:1] == "/" and root[2:3] == ":" else root  # as in /c:/work
        case {"context_window": {"context_window_size": int(size)}} if not text("agent_id"):
            window = size
    session = text("conversation_id") or text("session_id")
    transcript, resumed = text("transcript_path") or None, text("source") == "resume"
    return Event(client, name, kind, session, cwd or None, transcript, prompt, window, resumed)


def reply(event: Event, parts: list[str]) -> bytes:
    """The hook's output. A part that does not fit is left out whole, so no fence stays open."""
    context = ""
    for part in parts:
        if len(f"{context}\n{part}".encode()) <= CAP:
            context = f"{context}\n{part}".lstrip()
    if not context:
        return b""
    output: dict[str, object]
    if event.client == "cursor":
        output = {"additional_context": context}
        if event.kind == "prompt":
            output["continue"] = True
    else:
        output = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}
    return json.dumps(output).encode() + b"\n"
