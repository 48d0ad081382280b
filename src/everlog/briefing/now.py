"""Where we are: a prepared view and the spool, merged into one short block."""

import zlib
from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import Any

from everlog import display, folders
from everlog.briefing import headline, topics
from everlog.briefing.topics import Prompt, Spooled, TopicLine
from everlog.text import excerpts

Json = dict[str, Any]

LENGTH = 1100  # characters, which the fence brings to 1,200
RECENT_SECONDS = 36 * 3600  # seconds
PRIORITIES = ("critical", "high", "normal", "parked")

_MARKS_LENGTH = 400
# Critical marks may break the budget, but not the clients' caps.
_CRITICAL_BYTES = 2000
_OTHER_PROJECTS = 3


class Block:
    def __init__(
        self,
        project: str,
        catalogue: Json,
        view: Json,
        spooled: list[Spooled],
        moment: datetime,
        zone: tzinfo | None,
    ) -> None:
        """The text that says where we are in a project. With no `zone`, the machine's is used."""
        self.project, self._zone = project, zone
        self.moment = moment.astimezone(zone)
        self._active: dict[str, float] = dict(catalogue.get("active", {}))
        prompts = [Prompt(*row) for row in view.get("prompts", ())]
        self._unplaced: set[str] = set(view.get("unplaced", ()))  # sessions of no project
        for cwd, said in spooled:
            if said.ts <= moment.timestamp() and not synced(said, catalogue):
                root = (
                    folders.project_at(cwd, catalogue.get("folders", {})) if cwd else folders.GLOBAL
                )
                self._active[root] = max(said.ts, self._active.get(root, 0))
                here = project in (root, folders.EVERYTHING) or root == folders.GLOBAL
                if here and not synced(said, view):  # which may be newer than the catalogue
                    prompts.append(said)
                if not cwd:
                    self._unplaced.add(said.session)
        self._prompts = prompts
        self._cut: int = view.get("cut", 0)
        self.marks: list[Json] = [
            mark
            for mark in catalogue.get("marks", ())
            if mark["priority"] == "critical"
            or project == folders.EVERYTHING
            or mark["project"] in (None, project)
        ]
        # Taken before `add`, so that the prompt being answered does not count.
        self.away = moment.timestamp() - max(self._active.values()) if self._active else None
        self.shown: list[TopicLine] = []
        self.omitted = 0

    def add(self, said: Prompt) -> None:
        self._prompts.append(said)

    def news(self, session: str) -> int:
        """A checksum of what this session cannot know by itself: marks, and other sessions."""
        elsewhere = [p for p in self._prompts if p.session != session and p.weight > 0]
        latest = max(elsewhere, key=lambda p: p.ts).text if elsewhere else None
        return zlib.crc32(ascii((self.project, self.marks, latest)).encode())

    def line(self) -> str:
        """The one line that stands in for the block when nothing has changed."""
        critical = [mark for mark in self.marks if mark["priority"] == "critical"]
        parts = [f"{self.clock()} Nothing else has changed.", *self._mark_lines(critical)]
        return " ".join(parts)

    def whole(self) -> str:
        head = [self.clock(), *self._mark_lines(self.marks)]
        foot = list(self._elsewhere())
        last = max((p.ts for p in self._prompts), default=0)
        entries = topics.timeline([p for p in self._prompts if p.ts >= last - RECENT_SECONDS])
        room = LENGTH - len("\n".join(head + foot)) - 1

        def lines(kept: list[TopicLine]) -> list[str]:
            return list(self._timeline(kept, len(entries) - len(kept) + self._cut))

        self.shown = topics.thin(entries, room, lambda kept: len("\n".join(lines(kept))))
        self.omitted = len(entries) - len(self.shown) + self._cut
        return "\n".join(head + lines(self.shown) + foot)

    def others(self) -> list[tuple[str, float]]:
        """The other projects that were active recently, the latest first."""
        if self.project == folders.EVERYTHING:
            return []
        start = self.moment.timestamp() - RECENT_SECONDS
        return [
            (root, ts)
            for root, ts in sorted(self._active.items(), key=lambda item: -item[1])
            if root not in (self.project, folders.GLOBAL) and ts >= start
        ]

    def clock(self) -> str:
        clock = f"Now {display.moment(self.moment)} {self.moment:%Z}."
        if self.away is None:
            return clock
        latest = max(self._active, key=self._active.__getitem__)
        here = self.project == folders.EVERYTHING or latest in (self.project, folders.GLOBAL)
        if self.away < topics.PAUSE:
            where = "" if here else ", in another project"
            return f"{clock} The user last wrote {duration(self.away)} ago{where}."
        where = "" if here else ", after a prompt in another project"
        return f"{clock} The user was away for {duration(self.away)}{where}."

    def mark_line(self, mark: Json, length: int = headline.LENGTH) -> str:
        priority = None if mark["priority"] == "normal" else mark["priority"]
        flag = "flagged" if mark["flagged"] else None
        labels = display.joined(", ", priority, flag, self._when(mark["ts"]))
        return f"- [{labels}] {excerpts.clip(mark['topic'], length)}"

    def _mark_lines(self, marks: list[Json]) -> Iterator[str]:
        critical = sum(mark["priority"] == "critical" for mark in marks)
        length = min(headline.LENGTH, max(_CRITICAL_BYTES // max(critical, 1) - 30, 20))
        used = 0
        if marks:
            yield "The user's marks:"
        for number, mark in enumerate(marks):
            line = self.mark_line(mark, length)
            used += len(line.encode())
            if used > (_CRITICAL_BYTES if number < critical else _MARKS_LENGTH):
                yield f"({len(marks) - number} more marks omitted)"
                return
            yield line

    def _timeline(self, entries: list[TopicLine], omitted: int) -> Iterator[str]:
        if not entries:
            return
        placed = {entry.session not in self._unplaced for entry in entries}
        where = ""
        if self.project != folders.EVERYTHING and True in placed:
            where = f" in {self._name(self.project)}"
            if False in placed:
                where += " and in no project"
        earlier = f" ({omitted} earlier omitted)" if omitted else ""
        yield f"The user's words{where}{earlier}:"
        mixed = len({entry.client for entry in entries}) > 1
        day = self.moment.date()
        for entry in entries:
            said = datetime.fromtimestamp(entry.ts, self._zone)
            stamp = f"{said:%H:%M}" if said.date() == day else self._dated(said)
            day = said.date()
            client = entry.client if mixed and entry.client != "generic" else None
            yield f"- {stamp} [{client}] {entry.text}" if client else f"- {stamp} {entry.text}"

    def _elsewhere(self) -> Iterator[str]:
        if others := self.others():
            names = [f"{self._name(r)} ({self._when(ts)})" for r, ts in others[:_OTHER_PROJECTS]]
            more = f" and {len(others) - len(names)} more" if len(others) > len(names) else ""
            yield f"Also active: {', '.join(names)}{more}."

    def _name(self, root: str) -> str:
        """A project's name, with as many parent folders as tell it from the others shown."""
        rivals = {self.project, *dict(self.others())} - {root}
        above, _, name = root.rpartition("/")
        while above and any(f"/{rival}".endswith(f"/{name}") for rival in rivals):
            above, _, parent = above.rpartition("/")
            name = f"{parent}/{name}"
        return excerpts.one_line(name or root, 40)

    def _when(self, ts: float) -> str:
        said = datetime.fromtimestamp(ts, self._zone)
        return f"{said:%H:%M}" if said.date() == self.moment.date() else self._dated(said)

    def _dated(self, said: datetime) -> str:
        days = (self.moment.date() - said.date()).days
        if days == 0:
            return f"today {said:%H:%M}"
        return f"{said:%a %H:%M}" if days < 7 else f"{said:%Y-%m-%d %H:%M}"


def synced(said: Prompt, catalogue: Json) -> bool:
    """Whether the views know the prompt's session past it. If they lack it, it was abandoned."""
    return bool(said.ts <= catalogue.get("through", {}).get(said.session, 0))


def duration(seconds: float) -> str:
    minutes = int(max(seconds, 0) // 60)
    if minutes < 60:
        return f"{minutes} min" if minutes else "under a minute"
    hours, minutes = divmod(minutes, 60)
    if hours < 48:
        return f"{hours} h {minutes} min" if minutes else f"{hours} h"
    return f"{hours // 24} days"
