"""Make records, so that every adapter fills the fields alike."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from everlog.records import Record, Standing, Step, revision
from everlog.sources.contract import UNDATED
from everlog.sources.fields import is_everlog

_BOXES = {"completed": "[x]", "in_progress": "[~]"}


class Scribe:
    """Writes the records of one entry. `shared` are the fields that all of them have."""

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
        self.standing, self._model = standing, model
        self._shared = {"client": client, "session": session, "ts": ts or UNDATED, **shared}

    def record(self, id: str, role: str, type: str, text: str, **more: Any) -> Record:
        usual: dict[str, Any] = {
            "actor": role,
            "model": self._model if role == "assistant" else None,
            "revision": revision(self.standing, len(text)),
        }
        return Record(id=id, role=role, type=type, text=text, **usual | self._shared | more)

    def prompt(self, id: str, text: str) -> Record:
        """The human's words. What stands in their place in a subagent is its task."""
        if self._shared.get("agent"):
            return self.meta(id, "task", text)
        return self.record(id, "user", "text", text)

    def reply(self, id: str, text: str, **more: Any) -> Record:
        return self.record(id, "assistant", "text", text, **more)

    def thinking(self, id: str, text: str, **more: Any) -> Record:
        return self.record(id, "assistant", "thinking", text, **more)

    def meta(self, id: str, kind: str, text: str, **more: Any) -> Record:
        return self.record(id, "system", "meta", text, kind=kind, **more)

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


def todo(items: object, name: str) -> Step:
    """The step for a list of objects that have a `status`, and their words under `name`."""
    lines = [
        f"{_BOXES.get(str(item.get('status')), '[ ]')} {' '.join(str(item.get(name)).split())}"
        for item in (items if isinstance(items, list) else ())
        if isinstance(item, dict) and item.get(name) and item.get("status") != "cancelled"
    ]
    return Step("todo", text="\n".join(lines))
