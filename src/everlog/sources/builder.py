"""Builds records, so that every adapter fills their fields in the same way."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

import msgspec

from everlog.records import Part, Record, Standing, Step, make_id, raised, revision
from everlog.sources.contract import UNDATED, Parsed
from everlog.sources.fields import dig, is_everlog, listed

ABOUT_LENGTH = 300  # characters of a question or action that stand beside the user's response
_BOXES = {"completed": "[x]", "in_progress": "[~]"}


class _ParsedPart(Part, dict=True):
    """A part that still has its whole text. That is no field, so it never reaches the log."""

    if TYPE_CHECKING:
        whole: str = ""


def uncut(record: Record) -> Record:
    """The whole that a freshly parsed record was cut from, or else the record itself.

    A tombstone's spans are always found there, even where the record's text was rearranged.
    """
    if not isinstance(part := record.part, _ParsedPart):
        return record
    return msgspec.structs.replace(record, id=part.id, text=part.whole, part=None)


class RecordBuilder:
    """Builds the records of one entry. `shared` holds the fields that all of them have."""

    def __init__(
        self,
        client: str,
        session: str | None,
        ts: datetime | None,
        *,
        model: str | None = None,
        standing: Standing = Standing.FIRST_HAND,
        **shared: Any,
    ) -> None:
        self.standing, self.model = standing, model
        self._shared = {"client": client, "session": session, "ts": ts or UNDATED, **shared}

    def record(self, id: str, role: str, type: str, text: str, **more: Any) -> Record:
        usual: dict[str, Any] = {
            "actor": role,
            "model": self.model if role == "assistant" else None,
            "revision": revision(self.standing, len(text)),
        }
        return Record(id=id, role=role, type=type, text=text, **usual | self._shared | more)

    def prompt(self, id: str, text: str) -> Record:
        """Build a user's message. In a subagent, that message is stored as its task instead."""
        if self._shared.get("agent"):
            return self.meta(id, "task", text)
        return self.record(id, "user", "text", text)

    def response(self, id: str, kind: str, text: str, about: str, call: str | None) -> Record:
        """Build a turn that the user gave through a tool call of the assistant's.

        `kind` is "answer", "refusal" or "approval". `about` is the question, or the action or plan.
        """
        data = {"about": about[:ABOUT_LENGTH]}
        return self.record(id, "user", "text", text, kind=kind, call=call, data=data)

    def cut(self, id: str, whole: str, records: Iterable[Record]) -> Iterator[Record]:
        """Mark records as cut from `whole`, the text of `id`, so its tombstones cover them."""
        for record in records:
            if (record.id, record.text) != (id, whole):
                start = whole.find(record.text)
                spans = [] if start < 0 else [(start, start + len(record.text))]
                record.part = part = _ParsedPart(id, len(whole), spans)
                part.whole = whole
                record.revision = max(record.revision, revision(self.standing, len(whole)))
            yield record

    def reply(self, id: str, text: str, **more: Any) -> Record:
        return self.record(id, "assistant", "text", text, **more)

    def thinking(self, id: str, text: str, **more: Any) -> Record:
        return self.record(id, "assistant", "thinking", text, **more)

    def meta(self, id: str, kind: str, text: str, **more: Any) -> Record:
        return self.record(id, "system", "meta", text, kind=kind, **more)

    def title(self, text: str) -> Record:
        id = make_id(self._shared["client"], self._shared["session"], text)
        return self.meta(id, "title", text)

    def action(
        self,
        id: str,
        tool: str,
        call: str | None,
        text: str,
        steps: Iterable[Step] = (),
        role: str = "assistant",
    ) -> Record:
        done = list(steps)
        record = self.record(id, role, "action", text, tool=tool, call=call, steps=done or None)
        record.path = next((step.path for step in done if step.path), None)
        commands = [record.value(step.text) for step in done if step.op == "command"]
        record.echo = is_everlog(tool, "\n".join(commands))
        return record

    def result(self, id: str, tool: str, call: str | None, text: str, **more: Any) -> Record:
        return self.record(id, "tool", "result", text, actor=tool, tool=tool, call=call, **more)

    def user_command(
        self, id: str, result_id: str, call: str, command: str, output: str, *, error: bool = False
    ) -> tuple[Record, Record]:
        """Build the action and the result of a shell command that the user ran."""
        step = Step("command", text=(0, len(command)))
        action = self.action(id, "shell", call, command, [step], "user")
        return action, self.result(result_id, "shell", call, output, error=error, echo=action.echo)


def with_tokens(items: Parsed, tokens: tuple[int, int, int] | None) -> Parsed:
    """Put a request's tokens on the first of its records, which outranks a copy without them."""
    for item in items:
        if tokens and isinstance(item, Record):
            item.tokens, item.revision, tokens = tokens, raised(item.revision), None
        yield item


def todo(items: Iterable[tuple[str, str]]) -> Step:
    """Make the step that sets a to-do list, from each item's status and text."""
    lines = (f"{_BOXES.get(status, '[ ]')} {' '.join(text.split())}" for status, text in items)
    return Step("todo", text="\n".join(lines))


def todo_of(items: object, name: str) -> Step:
    """Make that step from a client's objects, which have a `status` and their text under `name`."""
    wanted = (i for i in listed(items) if dig(i, name) and i.get("status") != "cancelled")
    return todo((str(item.get("status")), str(item[name])) for item in wanted)
