"""The part of a briefing that says how things stand. It quotes people and calls, never output."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from everlog import decisions, display, folders, secrets
from everlog.briefing import headline, quotes, standing
from everlog.briefing.ending import LastSession
from everlog.briefing.layout import Piece, cited
from everlog.briefing.snapshot import Snapshot
from everlog.briefing.standing import Standing
from everlog.display import masked_line
from everlog.episodes import episodes
from everlog.episodes.episodes import Episode
from everlog.index.activity import calls, touches
from everlog.index.activity.tables import TROUBLE
from everlog.records import Record, command_of, micros
from everlog.status import Status, status
from everlog.text import excerpts

_STANDING, _COMMITS, _PROBLEMS = "Where things stand", "Commits and pull requests", "Problems"
# How long before the last activity a solved problem, and a plan or an answer, is still told.
_CURRENT, _DECIDED = timedelta(days=3), timedelta(days=14)
_DECISIONS = 8
_SOLVED = 3
_WORKTREE = re.compile(r"^\.(?:claude/)?worktrees/[^/]+/")
_ADDRESS = re.compile(r"https://[\w./-]{1,150}", re.ASCII)


class ProjectState:
    def __init__(self, snapshot: Snapshot, project: str, known: Standing) -> None:
        self._snapshot, self._project, self._zone = snapshot, project, snapshot.zone
        self._index, self._scope = snapshot.index, snapshot.scope(project)
        said = snapshot.timed(self._scope).not_abandoned()
        self._known, self._session = known, LastSession(snapshot, said, known.hidden)

    def pieces(self, room: int) -> Iterator[Piece]:
        yield from self._handoff(room // 4)
        found = None
        if self._project not in (folders.EVERYTHING, folders.GLOBAL):
            found = status(self._index, None, Path(self._project), self._snapshot.moment)
            yield from self._work(found)
        yield from self._session.pieces(room)
        facts = standing.pieces(self._snapshot, self._project, self._known.facts)
        yield from sorted([*facts, *self._decisions()], key=lambda p: p.section == standing.FACTS)
        if found and found.active:
            yield from self._commits(found)
            yield from self._problems(found, found.active - _CURRENT)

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

    def _work(self, found: Status) -> Iterator[Piece]:
        if branch := self._session.branch():
            yield Piece(0, _STANDING, "", f"- Branch: {branch}")
        files = [f for f in found.files if self._relative(f.path) and self._is_recent(f.id)]
        if paths := [masked_line(self._relative(file.path), 100) for file in files[:4]]:
            line = f"- Files last edited: {', '.join(paths)} {cited(files[0].id)}"
            yield Piece(1.2, _STANDING, "", line)
        # Assistants often finish their work without ticking it off.
        if (todo := found.todo) and self._is_recent(todo.id) and not self._is_overtaken(todo.ts):
            items = secrets.mask(todo.text).splitlines()
            left = [item for item in items if item.startswith(("[ ]", "[~]"))]
            when = display.moment(todo.ts, self._zone)
            lead = f"- Not ticked off on the assistant's list of {when} {cited(todo.id)}:"
            for place, item in enumerate(left):
                yield Piece(0.5 + place / 8, _STANDING, lead, f"\n  - {masked_line(item, 100)}")
        if (plan := found.plan) and self._is_recent(plan.id) and not self._has_reaction(plan.ts):
            start = display.masked_prose(plan.text, 300)
            line = f"- A plan with no recorded response: “{start}” {cited(plan.id)}"
            yield Piece(0.5, _STANDING, "", line)

    def _is_recent(self, id: str) -> bool:
        """Whether a record is from the last session."""
        return self._session.scope.with_ids([id]).exists(self._index)

    def _is_overtaken(self, ts: datetime) -> bool:
        """Whether files were edited for a request that came after this time."""
        for prompt in self._scope.prompts().after(ts).first(self._index, 1):
            later = self._scope.after(prompt.ts)
            return bool(touches.last_changed(self._index, later, micros(self._snapshot.moment), 1))
        return False

    def _has_reaction(self, ts: datetime) -> bool:
        later = self._scope.since(ts)
        return later.of_type("result").exists(self._index) or later.prompts().exists(self._index)

    def _decisions(self) -> Iterator[Piece]:
        """Plans and answers of the last weeks. A yes or a refusal is soon overtaken."""
        if not (last := self._session.last):
            return
        recent = self._scope.since(last.ts - _DECIDED)
        logged = islice(decisions.latest(self._index, recent, self._known.facts), 4 * _DECISIONS)
        lasting = [
            one
            for one in logged
            if one.kind in ("plan", "answer") or one.session == last.session
            if one.kind != "curated" and not self._known.hidden & {one.id, one.source}
        ]
        for place, one in enumerate(lasting[:_DECISIONS]):
            when = f"{one.ts.astimezone(self._zone):%Y-%m-%d %H:%M}"
            where = one.project if self._project == folders.EVERYTHING else None
            lead = display.joined(", in ", when, where and masked_line(where, 30))
            line = f"- {lead}: {one.sentence()} {cited(one.source or one.id)}"
            rank = (0.6 if one.session == last.session else 1.3) + place / 5
            yield Piece(rank + 0.3 if one.kind == "refusal" else rank, standing.DECISIONS, "", line)

    def _commits(self, found: Status) -> Iterator[Piece]:
        seen: set[str | None] = set()
        for place, commit in enumerate(found.commits):
            subject = quotes.subject(self._index, commit)
            # A bare hash is worth a line only as the latest, and from the last session.
            if subject not in seen and (subject or self._is_recent(commit.id)):
                seen |= {subject, None}
                what = display.joined(" ", commit.hash, subject or f"({commit.operation})")
                line = f"- {self._day(commit.ts)} {what} {cited(commit.id)}"
                yield Piece(0.3 + place * 0.4, _COMMITS, "", line)
        for place, pull in enumerate(found.pull_requests[:3]):
            if _ADDRESS.fullmatch(pull.text):
                # A merge is final. Any other state may have changed out of sight.
                what = display.joined(", ", pull.text, "merged" if pull.state == "merged" else None)
                line = f"- {self._day(pull.ts)} {masked_line(what, 160)} {cited(pull.id)}"
                yield Piece(1 + 1.5 * place, _COMMITS, "", line)

    def _problems(self, found: Status, since: datetime) -> Iterator[Piece]:
        """Commands that still failed when the last session ended, and the causes of solved ones."""
        unsolved = [one for one in found.open_episodes if one.command and self._is_recent(one.id)]
        unsolved = [one for one in unsolved if not self._check_passed(one.ts)]
        for place, episode in enumerate(unsolved[:3]):
            line = f"- Open, {self._problem(episode)}, and no later pass is recorded."
            yield Piece(1 + place, _PROBLEMS, "", line)
            yield from self._dead_ends(episode, 1.3 + place)
        recent = self._scope.since(since)
        solved = episodes.find(self._index, recent, "", "resolved", micros(self._snapshot.moment))
        told = [one for one in islice(solved, 20) if one.cause or self._is_recent(one.id)]
        for place, episode in enumerate(told[:_SOLVED]):
            line = f"- Solved, {self._problem(episode)}"
            if cause := episode.cause:
                said = quotes.part(self._index, cause.id, cause.text, 240)
                line += f" The assistant gave the cause: “{said}” {cited(cause.id)}"
            if episode.fix and (paths := episodes.changed_files(episode.fix)):
                names = display.some([folders.project_name(path) for path in paths], 2)
                line += f" Changed: {masked_line(names, 80)}"
            yield Piece((1.4 if cause else 2.2) + place, _PROBLEMS, "", line)
            yield from self._dead_ends(episode, 2.5 + place)

    def _check_passed(self, since: datetime) -> bool:
        """Whether any check passed after this time. It may have covered the one that failed."""
        rows = calls.of_shell(self._scope.after(since)).select(self._index, "n")
        return any(
            call.checks and call.result and not call.shows & (TROUBLE | calls.UNFINISHED)
            for call in calls.among(self._index, rows)
        )

    def _problem(self, episode: Episode) -> str:
        if episode.command:
            command = command_of(episode.command) or episode.command.tool or ""
            what = f"`{masked_line(command, 80)}` failed"
        else:
            what = f"the user reported “{episode.title}”"
        return f"{self._day(episode.ts)}: {what} {cited(episode.id)}"

    def _dead_ends(self, episode: Episode, rank: float) -> Iterator[Piece]:
        """The attempts that did not help, where the assistant said aloud what it was trying."""
        for attempt in [one for one in episode.attempts if one.dead_end][-2:]:
            why = attempt.reasoning
            best = headline.of(why.text)[0] if why and why.type == "text" else None
            if why and best and best.weight >= headline.MIN_WEIGHT:
                line = f"  - It still failed after: “{best.text}” {cited(why.id)}"
                yield Piece(rank, _PROBLEMS, "", line)

    def _relative(self, path: str) -> str:
        """Empty for a file outside the project, such as a plan or a scratch file."""
        roots = (top for top, root in self._snapshot.folders.items() if root == self._project)
        top = min((top for top in roots if path.startswith(f"{top}/")), key=len, default=None)
        return _WORKTREE.sub("", path.removeprefix(f"{top}/")) if top else ""

    def _day(self, ts: datetime) -> str:
        return f"{ts.astimezone(self._zone):%Y-%m-%d}"
