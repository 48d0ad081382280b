"""Read a client's hook event into one form, and write the reply in the form it expects."""

import json
from typing import NamedTuple

from everlog.errors import BadInput
from everlog.sources import client_syntax, registry
from everlog.sources.declaration import Dialect

# Claude Code, Codex and Cursor cut or divert longer context. Codex counts bytes.
CAP = 9800


class Event(NamedTuple):
    client: str
    name: str  # as the client gave it
    kind: str  # "start", "prompt", "compacting", "end", "failure", "request" or "other"
    session: str
    cwd: str | None
    transcript: str | None
    prompt: str
    window: int | None  # the model's context, in tokens
    resumed: bool = False  # the session starts with its earlier context
    command: str = ""  # that failed
    error: str = ""  # its output

    @property
    def dialect(self) -> Dialect:
        return _dialect(self.client)


def _dialect(client: str) -> Dialect:
    declared = registry.client(client)
    if not declared or not declared.dialect:
        names = ", ".join(one.name for one in registry.clients() if one.dialect)
        raise BadInput(f"The client must be one of {names}.")
    return declared.dialect


def parse(client: str, data: bytes, name: str = "") -> Event:
    """`name` is the event's, for a client whose payload does not have it."""
    dialect = _dialect(client)
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise BadInput("The hook's input was not a JSON object.")
    if name:
        payload["hook_event_name"] = name
    if (fields := dialect.read(payload)) is None:
        return Event(client, name, "other", "", None, None, "", None)

    def text(key: str) -> str:
        return _text(fields.get(key))

    name, prompt = text("hook_event_name"), client_syntax.without_hook_context(text("prompt"))
    prompt = client_syntax.without_handoff(prompt)
    kind, command, window = dialect.kinds.get(name, "other"), "", None
    match fields:
        case {"tool_input": {"command": given}} if kind == "failure":
            command = _text(given)
        case {"context_window": {"context_window_size": int(size)}} if not text("agent_id"):
            window = size
    if kind == "failure":
        if not command or not text("error") or fields.get("is_interrupt"):
            kind = "request"
    elif kind == "prompt" and dialect.repeats_prompt_event and not text("prompt"):
        kind = "request"
    elif text("agent_id") or client_syntax.is_machine_written(prompt):  # a subagent has no user
        kind = "other"
    return Event(
        client,
        name,
        kind,
        text("session_id"),
        text("cwd") or None,
        text("transcript_path") or None,
        prompt,
        window,
        resumed=text("source") == "resume",
        command=command,
        error=text("error"),
    )


def _text(value: object) -> str:
    """A lone surrogate would break the client's next request."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def reply(event: Event, parts: list[str]) -> bytes:
    """The hook's output. A part that does not fit is left out whole, so no fence stays open."""
    context = ""
    for part in parts:
        if len(f"{context}\n{part}".encode()) <= CAP:
            context = f"{context}\n{part}".lstrip()
    if not context:
        return b""
    output = event.dialect.reply(event.name, context)
    return (output if isinstance(output, str) else json.dumps(output)).encode() + b"\n"
