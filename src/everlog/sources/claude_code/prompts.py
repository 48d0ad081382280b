"""Separates what the user typed from what the client wrote, and keeps each prompt once."""

import re
from collections.abc import Iterator

from everlog.records import Record, Standing, Step, make_id, revision
from everlog.sources.claude_code.line import CLIENT, Line, Queued
from everlog.sources.contract import Parsed
from everlog.sources.fields import string

# Text with role `user` that the client wrote, by how it starts.
_CLIENT_TEXT = re.compile(
    r"""\s*(?:
        (?P<notification><(?:task|agent|bash)-notification>|<teammate-message)
      | (?P<command_output><local-command-)
      | (?P<injected><system-reminder>(?=(?s:.*)</system-reminder>\s*\Z)|<user-prompt-submit-hook>)
      | (?P<editor><ide_\w+>(?=(?s:.*)</ide_\w+>\s*\Z))
      | (?P<interruption>\[Request\ interrupted\ by\ user)
      | (?P<summary>This\ session\ is\ being\ continued\ from\ a\ previous\ conversation)
      | (?P<notice>Caveat:\ The\ messages\ below\ were\ generated)
      | (?P<command><command-(?:name|message)>(?!(?s:.*)<command-args>\s*[^<\s]))
    )""",
    re.VERBOSE,
)
_COMMAND = re.compile(r"/[\w:-]+(\s+|\Z)")
_QUEUE_LENGTH = 50


def said(line: Line, id: str, text: str, meta_kind: str | None = None) -> Record:
    """Make the record for a `user` message, which the client may have written itself."""
    entry = line.entry
    if text.startswith("<bash-input>"):
        typed = (len("<bash-input>"), len(text.removesuffix("</bash-input>")))
        call, steps = string(entry.get("uuid")), [Step("command", text=typed)]
        return line.record(id, "user", "action", text, tool="Bash", call=call, steps=steps)
    if text.startswith(("<bash-stdout>", "<bash-stderr>")):
        call = string(entry.get("parentUuid"))
        return line.result(id, "Bash", call, text)

    opening = _CLIENT_TEXT.match(text)
    if entry.get("isCompactSummary"):
        meta_kind = "summary"
    elif opening and opening.lastgroup:
        meta_kind = opening.lastgroup.replace("_", "-")
    elif entry.get("isMeta"):
        meta_kind = "notice"
    elif line.agent:
        meta_kind = "task"
    match entry.get("origin"):
        case {"kind": str(origin)} if origin != "human":
            meta_kind = meta_kind or "notification"
    return line.meta(id, meta_kind, text) if meta_kind else line.record(id, "user", "text", text)


def queue_operation(line: Line) -> Parsed:
    """Record a message when it is typed: older clients write a mid-turn prompt nowhere else."""
    queue, text = line.state.queue, string(line.entry.get("content"))
    match line.entry.get("operation"):
        case "enqueue" if text:
            id = make_id(CLIENT, line.state.session, "queued", line.ts, text)
            queue.append(Queued(id, line.ts, text))
            del queue[:-_QUEUE_LENGTH]
            yield said(line, id, text, "command" if _COMMAND.fullmatch(text) else None)
        case "remove":  # handed to the model within the turn
            for queued in queue:
                if not queued.taken and text in (None, queued.text):
                    queued.taken = True
                    break


def delivered(line: Line, text: str, *, mid_turn: bool) -> Iterator[Record]:
    """Withdraw the queued messages that `text` repeats, since forks copy only this line."""
    queue = line.state.queue
    if mid_turn:
        repeated = [queued for queued in queue if queued.text == text][-1:]
    else:
        # OpenCall messages are joined into one prompt, and a slash command is rewritten.
        waiting = [queued for queued in queue if not queued.taken]
        repeated = [queued for queued in waiting if _words(queued.text) in text]
    for queued in repeated:
        queue.remove(queued)
        withdrawal = {"ts": queued.ts, "revision": revision(Standing.WITHDRAWN), "withdrawn": True}
        yield line.meta(queued.id, "queued", "", **withdrawal)


def _words(typed: str) -> str:
    command = _COMMAND.match(typed)
    return (typed[command.end() :] if command else typed).strip() or typed.strip()
