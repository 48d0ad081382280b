"""Where we are: the timeline, marks, notes and the briefing."""

from pathlib import Path
from typing import TYPE_CHECKING

from everlog.errors import BadInput, NotFound
from everlog.index.filters import Time
from everlog.memory import check
from everlog.memory.base import StrPath
from everlog.memory.prepare import Preparing
from everlog.records import Record, encodable

if TYPE_CHECKING:
    from everlog.briefing.brief import Briefing
    from everlog.briefing.lately import Now
    from everlog.briefing.marks import Mark


class Resuming(Preparing):
    def now(
        self, *, project: str | None = None, cwd: StrPath | None = None, now: Time | None = None
    ) -> "Now":
        """Where we are in a project, given by name or by a folder in it; otherwise in all."""
        from everlog.briefing import lately
        from everlog.views import spool

        spooled = spool.read(self.home)
        with self._reading():
            history = self._history(now)
            return lately.now(history, history.project(project, _folder(cwd)), spooled)

    def marks(self, *, done: bool = False) -> list["Mark"]:
        """The open topic marks, the most pressing first; with `done`, the finished ones too."""
        from everlog.briefing import marks

        with self._reading():
            return [mark for mark in marks.read(self._history()) if done or not mark.done]

    def mark(
        self,
        topic: str,
        *,
        priority: str | None = None,
        flag: bool | None = None,
        done: bool | None = None,
        cwd: StrPath | None = None,
    ) -> "Mark":
        """Add a topic mark, or change the one with this topic or id.

        A new mark belongs to the project at `cwd`. Outside every project, it shows everywhere.
        """
        from everlog import folders
        from everlog.briefing import marks

        topic = " ".join(encodable(topic).split())
        if not 0 < len(topic) <= marks.LONGEST_TOPIC:
            raise BadInput(f"A topic must have from 1 to {marks.LONGEST_TOPIC} characters.")
        check.choose("priority", priority or "normal", marks.PRIORITIES)
        closing = done is not None or flag is False
        with self._reading():
            history = self._history()
            folder = history.owning(_folder(cwd))
            project = folders.project_at(folder, history.folders) if folder else None
            old = marks.find(marks.read(history), topic, project, loosely=closing)
        if closing and not old:
            raise NotFound(f"No mark matches {topic!r}; `everlog mark` lists them.")
        data = {
            "mark": old and old.id,
            "priority": priority or (old.priority if old else "normal"),
            "flagged": bool(old and old.flagged) if flag is None else flag,
            "done": bool(done),
        }
        record = self._record(
            "mark", old.topic if old else topic, role="user", cwd=None if old else folder, data=data
        )
        self._prepare_now()
        return next(m for m in self.marks(done=True) if m.id == (old or record).id)

    def note(
        self,
        text: str,
        *,
        actor: str | None = None,
        role: str = "user",
        session: str | None = None,
        cwd: StrPath | None = None,
    ) -> Record:
        """Store a handoff note: what was done, where things stand and what is left."""
        check.choose("role", role, ("user", "assistant"))
        if isinstance(text, str) and not text.strip():
            raise BadInput("A note needs some text.")
        with self._reading():
            folder = self._history().owning(_folder(cwd))
        return self._record("note", text, role=role, actor=actor, session=session, cwd=folder)

    def brief(
        self,
        *,
        project: str | None = None,
        cwd: StrPath | None = None,
        now: Time | None = None,
        bytes: int | None = None,
    ) -> "Briefing":
        """What a fresh session should know of a project, given by name or by a folder in it.

        With neither, or outside every project, it covers the whole conversation.
        """
        from everlog.briefing import brief

        if bytes is not None and bytes < brief.SMALLEST:
            raise BadInput(f"A briefing needs at least {brief.SMALLEST} bytes.")
        with self._reading():
            root = self._history(now).project(project, _folder(cwd))
        self._write_prose(root, now)
        if now is None and bytes is None:
            found = self._prepare_briefing(root)
        else:
            found = self._briefing(root, now, bytes)
        found.notices += self._index.take_notices()
        return found


def _folder(cwd: StrPath | None) -> Path | None:
    return Path(cwd).expanduser().resolve() if cwd else None
