"""Separates what the user typed from what the client wrote, and keeps each prompt once."""

from collections.abc import Callable, Iterator
from functools import partial

from everlog.records import Part, Record, Standing, Step, make_id, raised, revision
from everlog.sources.claude_code import responses, wrapping
from everlog.sources.claude_code.line import CLIENT, Call, Line, Queued
from everlog.sources.contract import Json, Parsed, Problem, remember_call
from everlog.sources.fields import dig, is_everlog, listed, part_text, string

_QUEUE_LENGTH = 50
_AGENTS = ("peer", "teammate", "coordinator")


def said(
    line: Line, id: str, part_id: Callable[..., str], text: str, meta_kind: str | None = None
) -> Iterator[Record]:
    """Make the records for a `user` message. What the user typed, if anything, has `id`.

    `part_id` names the other parts by their numbers, and so does not depend on the text.
    """
    if text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
        yield _shell(line, id, text)
        return
    if line.entry.get("isCompactSummary"):
        yield line.meta(id, "summary", text)
        return
    pieces = wrapping.pieces(text, is_plan="planContent" in line.entry)
    main = next(
        (piece for piece in pieces if piece.kind in (None, "approval", "command")),
        next((piece for piece in pieces if piece.kind == "plan"), pieces[0]),
    )
    sender = meta_kind or sender_kind(line.entry) or ("task" if line.agent else None)
    if sender and main.kind in (None, "approval"):
        yield line.meta(id, sender, text)
        return
    for number, piece in enumerate(pieces):
        own = id if piece is main else part_id("part", number)
        words = " ".join(text[start:end] for start, end in piece.spans)
        if piece.kind == "approval":
            record = line.response(own, "approval", words, responses.plan_title(text), None)
        else:
            record = line.meta(own, piece.kind, words) if piece.kind else line.prompt(own, words)
        if words != text:
            record.part = Part(id, len(text), piece.spans)
            record.revision = revision(line.standing, len(text))
        yield record


def sender_kind(fields: Json) -> str | None:
    """The kind of a message whose own fields say that the user did not write it."""
    origin = string(dig(fields, "origin", "kind"))
    if origin not in (None, "human"):
        return "message" if origin in _AGENTS else "notification"
    if fields.get("isMeta"):
        return "notice"
    typed = fields.get("commandMode", "prompt") == "prompt"
    return None if typed and fields.get("promptSource") != "system" else "notification"


def _shell(line: Line, id: str, text: str) -> Record:
    """Make the record for a command that the user ran with `!`, or for its output."""
    if not text.startswith("<bash-input>"):
        call = string(line.entry.get("parentUuid"))
        known = line.state.calls.pop(call or "", None)
        return line.result(id, "Bash", call, text, echo=bool(known and known.echo))
    start, end = len("<bash-input>"), len(text.removesuffix("</bash-input>"))
    call, steps = string(line.entry.get("uuid")), [Step("command", text=(start, end))]
    echo = is_everlog("Bash", text[start:end])
    if call and echo:
        remember_call(line.state.calls, call, Call("Bash", echo=True))
    return line.record(id, "user", "action", text, tool="Bash", call=call, steps=steps, echo=echo)


def queue_operation(line: Line) -> Parsed:
    """Record a message when it is typed: older clients write a mid-turn prompt nowhere else."""
    queue, content = line.state.queue, line.entry.get("content")
    blocks = filter(None, map(part_text, listed(content)))
    text = string(content) or "\n".join(blocks) or None
    waiting = [queued for queued in queue if not queued.taken and text in (None, queued.text)]
    match line.entry.get("operation"):
        case "enqueue" if text:
            id = make_id(CLIENT, line.state.session, "queued", line.ts, text)
            queue.append(Queued(id, line.ts, text))
            del queue[:-_QUEUE_LENGTH]
            yield from _queued(line, queue[-1])
        case "remove":  # handed to the model within the turn
            for queued in waiting[:1]:
                queued.taken = True
        case "popAll" if text:  # taken back into the editor, unsent
            for queued in waiting[-1:]:
                for record in _queued(line, queued):
                    record.ts, record.abandoned = queued.ts, True
                    record.revision = raised(record.revision)
                    yield record
        case operation if operation != "dequeue" and text and not waiting:
            yield Problem("an unknown queue operation with text")


def _queued(line: Line, queued: Queued) -> Iterator[Record]:
    part_id = partial(make_id, CLIENT, line.state.session, "queued", queued.ts)
    return said(line, queued.id, part_id, queued.text, wrapping.command_kind(queued.text))


def delivered(line: Line, text: str, *, mid_turn: bool) -> Iterator[Record]:
    """Withdraw the queued messages that `text` repeats, since forks copy only this line."""
    queue = line.state.queue
    if mid_turn:
        repeated = [queued for queued in queue if queued.text == text][-1:]
    else:
        # Queued messages are joined into one prompt, and a slash command is rewritten.
        waiting = [queued for queued in queue if not queued.taken]
        repeated = [queued for queued in waiting if _words(queued.text) in text]
    for queued in repeated:
        queue.remove(queued)
        withdrawal = {"ts": queued.ts, "revision": revision(Standing.WITHDRAWN), "withdrawn": True}
        for record in _queued(line, queued):
            yield line.meta(record.id, "queued", "", **withdrawal)


def _words(typed: str) -> str:
    command = wrapping.TYPED_COMMAND.match(typed)
    return (typed[command.end() :] if command else typed).strip() or typed.strip()
