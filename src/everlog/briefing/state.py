"""The part of a briefing that says how things stand. It quotes people and calls, never output."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from everlog import display, folders, secrets
from everlog.briefing import headline, quotes
from everlog.briefing.layout import Piece, cited
from everlog.briefing.snapshot import Snapshot
from everlog.display import masked_line
from everlog.episodes import episodes
from everlog.episodes.episodes import Attempt, Episode
from everlog.facts.fact import Fact
from everlog.records import Record, command_of, micros
from everlog.sources import client_syntax
from everlog.status import Status, status
from everlog.text import excerpts

_STANDING, _COMMITS, _PROBLEMS = "Where things stand", "Commits and pull requests", "Problems"
# A plan, a list or a problem from longer before the last activity has mostly been overtaken.
_CURRENT = timedelta(days=3)
_SOLVED = 3
_WORKTREE = re.compile(r"^\.(?:claude/)?worktrees/[^/]+/")
_ADDRESS = re.compile(r"https://[\w./-]{1,150}", re.ASCII)


class ProjectState:
    def __init__(self, snapshot: Snapshot, project: str) -> None:
        self._snapshot, self._project, self._zone = snapshot, project, snapshot.zone
        self._index, self._scope = snapshot.index, snapshot.scope(project)

    def pieces(self, facts: list[Fact], room: int) -> Iterator[Piece]:
        yield from self._handoff(room // 4)
        found = None
        if self._project not in (folders.EVERYTHING, folders.GLOBAL):
            found = status(self._index, None, Path(self._project), self._snapshot.moment)
            if branch := found.branch:
                name = f"{masked_line(branch.text, 100)} {cited(branch.id)}"
                yield Piece(0, _STANDING, "", f"- Branch: {name}")
        yield from self._exchange()
        if found and found.active:
            since = found.active - _CURRENT
            yield from self._work(found, since)
            yield from self._commits(found)
            yield from self._problems(found, since)
        before = Counter[str]()
        for fact in facts:
            place = before[fact.scope]
            before[fact.scope] += 1
            who = "" if fact.actor == "user" else f"({masked_line(fact.actor, 30)}) "
            if fact.project and self._project == folders.EVERYTHING:
                who = f"(in {masked_line(fact.project, 30)}) {who}"
            said = quotes.statement(self._index, fact, 240)
            text = f"- {who}{said} ({self._day(fact.ts)}) {cited(fact.record)}"
            # Pinned and global facts are promised to every briefing.
            rank = 0.5 if fact.pinned else (0.8 if fact.scope == "global" else 1) + place / 6
            yield Piece(rank, "Standing facts", "", text)

    def _handoff(self, room: int) -> Iterator[Piece]:
        """The project's latest note, and a later one that belongs to no project."""
        scopes = (self._snapshot.scope(self._project, with_global=True), self._scope)
        notes = {n.id: n for scope in scopes for n in scope.of_type("note").latest(self._index)}
        for note in notes.values():
            yield Piece(0.2, "Handoff note", "", self._note(note, room // len(notes)))

    def _note(self, note: Record, room: int) -> str:
        text = secrets.mask(note.text).strip()
        text = excerpts.clip(text, len(text.encode()[:room].decode(errors="ignore")))
        later = self._scope.prompts().after(note.ts).count(self._index)
        when = display.record_time(note, self._zone)
        if later:
            when += f", {display.count(later, 'prompt')} ago"
        quoted = "".join(f"\n> {line}" for line in text.splitlines() if line.strip())
        return f"By {masked_line(note.actor, 40)}, {when} {cited(note.id)}:{quoted}"

    def _exchange(self) -> Iterator[Piece]:
        latest = self._snapshot.timed(self._scope).prompts().latest(self._index, 12)
        asked = [r for r in latest if not client_syntax.is_setting(r.text)]
        if not asked:
            return
        last = asked[0]
        when = display.record_time(last, self._zone)
        yield Piece(0, _STANDING, "", f"- Last request, {when}: {_request(last)}")
        # "Yes, do it" says nothing without what came before.
        same = (record for record in asked if record.session == last.session)
        informative = next((r for r in same if headline.of(r.text)[0].weight >= 4), last)
        if informative is not last:
            yield Piece(0.6, _STANDING, "", f"- Before that: {_request(informative)}")
        replies = self._scope.replies().since(last.ts).in_session_of(last.id)
        for reply in replies.latest(self._index):
            line = f"- Last reply: {masked_line(reply.text, 300)} {cited(reply.id)}"
            yield Piece(0.7, _STANDING, "", line)

    def _work(self, found: Status, since: datetime) -> Iterator[Piece]:
        if (todo := found.todo) and todo.ts >= since:
            items = secrets.mask(todo.text).splitlines()
            left = [item for item in items if item.startswith(("[ ]", "[~]"))]
            for place, item in enumerate(left):
                lead = f"- Still to do, {self._day(todo.ts)} {cited(todo.id)}:"
                yield Piece(1 + place / 4, _STANDING, lead, f"\n  - {masked_line(item, 100)}")
        if (plan := found.plan) and plan.ts >= since:
            title = excerpts.clip(next(iter(headline.sentences(plan.text)), ""), 120)
            line = f"- Latest plan, {self._day(plan.ts)}: {title} {cited(plan.id)}"
            yield Piece(1.5, _STANDING, "", line)
        files = [file for file in found.files if file.ts >= since and self._relative(file.path)]
        if paths := [masked_line(self._relative(file.path), 100) for file in files[:4]]:
            line = f"- Files last changed: {', '.join(paths)} {cited(files[0].id)}"
            yield Piece(1.5, _STANDING, "", line)

    def _commits(self, found: Status) -> Iterator[Piece]:
        seen: set[str | None] = set()
        for place, commit in enumerate(found.commits):
            subject = quotes.subject(self._index, commit)
            if subject not in seen:
                seen |= {subject, None}  # a bare hash is worth a line only as the latest
                what = display.joined(" ", commit.hash, subject or f"({commit.operation})")
                line = f"- {self._day(commit.ts)} {what} {cited(commit.id)}"
                yield Piece(place * 0.9, _COMMITS, "", line)
        for place, pull in enumerate(found.pull_requests[:3]):
            if _ADDRESS.fullmatch(pull.text):
                line = f"- {self._day(pull.ts)} {masked_line(pull.text, 160)} {cited(pull.id)}"
                yield Piece(1 + 1.5 * place, _COMMITS, "", line)

    def _problems(self, found: Status, since: datetime) -> Iterator[Piece]:
        recent = self._scope.since(since)
        solved = episodes.find(self._index, recent, "", "resolved", micros(self._snapshot.moment))
        # What took several attempts is worth more than a typing error.
        hardest = sorted(
            islice(solved, 20), key=lambda e: (-len(e.attempts), e.command is not None)
        )
        hardest[1:] = [
            episode for episode in hardest[1:] if episode.attempts or not episode.command
        ]
        unsolved = [episode for episode in found.open_episodes if episode.ts >= since]
        for rank, chosen in ((1.2, unsolved[:3]), (2.2, hardest[:_SOLVED])):
            for place, episode in enumerate(chosen):
                yield Piece(rank + place, _PROBLEMS, "", self._episode(episode))
                for attempt in [one for one in episode.attempts if one.dead_end][-2:]:
                    if tried := _attempt(attempt):
                        yield Piece(rank + place + 0.3, _PROBLEMS, "", f"  - Dead end: {tried}")

    def _episode(self, episode: Episode) -> str:
        if episode.command:
            command = command_of(episode.command) or episode.command.tool or ""
            what = f"`{masked_line(command, 80)}` failed"
        else:
            what = headline.of(episode.problem.text)[0].text
        line = f"{self._day(episode.ts)}: {what} {cited(episode.id)}"
        if not episode.fix:
            return f"- Open, {line}"
        fix = _attempt(episode.fix)
        return f"- Solved, {line} Fix: {fix}" if fix else f"- Solved, {line}"

    def _relative(self, path: str) -> str:
        """Empty for a file outside the project, such as a plan or a scratch file."""
        roots = (top for top, root in self._snapshot.folders.items() if root == self._project)
        top = min((top for top in roots if path.startswith(f"{top}/")), key=len, default=None)
        return _WORKTREE.sub("", path.removeprefix(f"{top}/")) if top else ""

    def _day(self, ts: datetime) -> str:
        return f"{ts.astimezone(self._zone):%Y-%m-%d}"


def _request(record: Record) -> str:
    typed = masked_line(client_syntax.as_typed(record.text), 240)
    return f"{display.with_about(typed, record)} {cited(record.id)}"


def _attempt(attempt: Attempt) -> str | None:
    """The files that it changed, and the assistant's reason where it said one aloud."""
    if not attempt.changes:
        return None
    change = attempt.changes[0]
    files = ", ".join(folders.project_name(path) for path in episodes.changed_files(attempt)[:2])
    what = (
        f"changed {masked_line(files, 80)}"
        if files
        else f"ran `{masked_line(command_of(change), 60)}`"
    )
    why = attempt.reasoning
    if (
        why
        and why.type == "text"
        and (best := headline.of(why.text)[0]).weight >= headline.MIN_WEIGHT
    ):
        return f"{best.text} ({what}) {cited(why.id)}"
    return f"{what} {cited(change.id)}"
