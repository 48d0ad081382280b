"""The handoff: what another assistant needs to carry a session on, within a number of bytes."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from everlog import commits, decisions, display, folders, quoting, secrets, status
from everlog.briefing import ending, headline, quotes, standing
from everlog.briefing.layout import Piece, cited, fit, whole
from everlog.briefing.snapshot import Snapshot
from everlog.display import masked_line, masked_prose
from everlog.episodes import episodes
from everlog.episodes.episodes import Attempt, Episode
from everlog.git import branches
from everlog.home import Home
from everlog.index import Index
from everlog.index.activity import calls, touches
from everlog.index.scope import Scope, record_number
from everlog.index.sessions import given_title, is_request, title_line
from everlog.recall import commands, runs
from everlog.records import OWN_TYPES, Record, command_of
from everlog.resume import choice
from everlog.resume.choice import Chosen
from everlog.sources import client_syntax, handoffs
from everlog.text import excerpts

BYTES = 12_000
SMALLEST = 2_000

_GOAL, _DECISIONS, _PLAN, _TODO = "Goal", "Decisions", "Plan", "Open to-dos"
_FILES, _COMMITS, _COMMANDS = "Changed files", "Commits", "Commands that worked"
_PROBLEMS, _EXCHANGES = "Failures and dead ends", "Last exchanges"
_MOST_TURNS = 400  # that are read, from the end
_SHOWN = 12  # exchanges, decisions, commands
_MOST_FILES = 30
_LONGEST_COMMAND = 240
_EARLIER_SESSIONS = 5
_INSTRUCTION = (
    "The user wants to continue that session here. What follows is quoted from it, shortened and "
    "with credentials masked; `everlog show ID` or Everlog's tools give any [ID] in full. Files "
    "may have changed since, so check before you rely on it. If the user's last request is "
    "unfinished, carry it on. Otherwise say briefly where things stand, and wait."
)
# Clients attach the file that a prompt names after an `@`. A shell ignores the backslash.
_MENTION = re.compile(r"(?<![\w\\])@")


def compose(home: Home, chosen: Chosen, size: int) -> str:
    """The text, masked and fenced. It starts with a word, so no client takes it for a command."""
    handoff = _Handoff(home, chosen)
    lead = f"{client_syntax.HANDOFF} {display.short_id(handoff.last.id)}. {_INSTRUCTION}\n"
    room = size - len(lead) - len(quoting.fence(""))
    for stretch in (8, 4, 2, 1):  # a short session is quoted at greater length
        found = handoff.pieces(room, stretch)
        pieces = [p._replace(text=_inert(p.text), lead=_inert(p.lead)) for p in found]
        if len(whole(pieces).encode()) <= room:
            break
    return lead + quoting.fence(fit(pieces, room))


def _inert(text: str) -> str:
    return _MENTION.sub(r"\\@", display.harmless(display.without_colours(text)))


def _with_earlier(index: Index, scope: Scope) -> Scope:
    """A session that was itself opened by a handoff goes back to the goal of the one before."""
    chain = scope
    for _ in range(_EARLIER_SESSIONS):
        injected = scope.where("r.kind = 'injected'").first(index, 10)
        id = next(filter(None, map(handoffs.continued, injected)), None)
        if not (last := index.record(record_number(index, id) or 0) if id else None):
            break
        scope = Scope().in_session_of(last.id).until(last.ts)
        chain = Scope().where(f"{chain.sql} OR {scope.sql}", *chain.values, *scope.values)
    return chain


class _Handoff:
    def __init__(self, home: Home, chosen: Chosen) -> None:
        self._home, self._index, self._zone, self._chosen = home, home.index, home.zone, chosen
        index = self._index
        (self.last,) = chosen.scope.where(f"r.type NOT IN {OWN_TYPES}").latest(index, few=True)
        self._scope = _with_earlier(index, chosen.scope).not_abandoned()
        self._cwd = choice.recorded_folder(index, chosen.scope)
        project = Snapshot(index, home.now()).project(None, Path(self._cwd) if self._cwd else None)
        self._facts = standing.read(home, project).facts
        turns = self._scope.dialogue().latest(index, _MOST_TURNS, few=True)
        every = ending.exchanges([t for t in reversed(turns) if ending.is_talk(t)])
        kept = [one for one, after in pairwise(every) if not ending.is_repeated(one, after)]
        self._exchanges = kept + every[-1:]
        self._decided = list(self._decisions())
        self._done = [*self._todo(), *self._files(), *self._commits(), *self._commands()]
        self._done += self._problems()

    def pieces(self, room: int, stretch: int) -> Iterator[Piece]:
        """Each quotation gets a share of `room`, which `stretch` multiplies."""
        yield Piece(-1, "", "", self._heading())
        yield from self._goal(room * stretch)
        yield from self._decided
        yield from self._plan(room * stretch)
        yield from self._done
        yield from self._last_exchanges(room * stretch)
        yield from self._afterwards()

    def _heading(self) -> str:
        session = self._chosen.session
        when = None if session.undated else display.span(session.start, session.end, self._zone)
        name = display.joined(" ", "Session", session.id, "in", session.client)
        lines = [f"# {masked_line(display.joined(', ', name, when), 200)}"]
        if self._cwd:
            lines.append(f"- Folder: {masked_line(self._cwd, 200)}")
        (number,) = self._chosen.scope.select(self._index, "session", "LIMIT 1")
        branch = branches.of_session(self._index, number, calls.END)
        if branch and branch.name:
            lines.append(f"- Branch: {masked_line(branch.name, 100)} {cited(branch.record.id)}")
        return "\n".join(lines)

    def _goal(self, room: int) -> Iterator[Piece]:
        index, scope = self._index, self._scope
        if title := given_title(index, scope):
            line = f"- {title_line(title)} {cited(title.id)}"
            yield Piece(0.9, _GOAL, "", line)
        openings = [one for one in scope.prompts().first(index, 5) if is_request(one)][:1]
        for opening in openings or scope.where("r.kind = 'task'").first(index, 1):
            label = "The user's first request" if openings else "The task"
            said = self._quoted(opening, room // 8)
            yield Piece(0, _GOAL, "", f"- {label}, {self._time(opening)}: {said}")
        for plan in scope.where("r.kind = 'plan'").first(index, 1):
            if not openings or plan.ts <= openings[0].ts:
                said = masked_line(client_syntax.as_typed(plan.text), 200)
                yield Piece(0, _GOAL, "", f"- It opened with a plan: “{said}” {cited(plan.id)}")
        yield from self._later_requests(openings)
        for summary in scope.where("r.kind = 'summary'").latest(index, few=True):
            span = client_syntax.aim_in_summary(summary.text)
            aim = masked_prose(summary.text, room // 12, span=span)
            label = f"From the client's summary, {self._time(summary)}"
            yield Piece(1.1, _GOAL, "", f"- {label}: “{aim}” {cited(summary.id)}")
        for note in scope.of_type("note").latest(index):
            line = f"- A handoff note, {self._time(note)}: {self._quoted(note, room // 8)}"
            yield Piece(0.4, _GOAL, "", line)

    def _later_requests(self, openings: list[Record]) -> Iterator[Piece]:
        """A long session's goal moves on. These lie between its first request and what is shown."""
        prompts = (one.prompt for one in self._exchanges[:-_SHOWN])
        requests = [one for one in prompts if one and one not in openings and is_request(one)]
        lines = [(one, headline.of(one.text)[0]) for one in requests]
        telling = [
            (one, best) for one, best in lines if best and best.weight >= headline.MIN_WEIGHT
        ]
        for back, (prompt, best) in reversed(list(enumerate(reversed(telling[-_SHOWN:])))):
            text = f"\n  - “{best.text}” {cited(prompt.id)}"
            yield Piece(1.2 + back / 8, _GOAL, "- From the user's later messages, in order:", text)

    def _decisions(self) -> Iterator[Piece]:
        found = list(islice(decisions.latest(self._index, self._scope, self._facts), _SHOWN))
        for back, one in reversed(list(enumerate(found))):
            yield Piece(0.6 + back / 8, _DECISIONS, "", f"- {one.sentence()} {cited(one.id)}")
        # What the user laid down in this session binds the next assistant too.
        stated = set(self._scope.with_ids(f.record for f in self._facts).select(self._index, "id"))
        rules = [f for f in self._facts if f.record in stated and f.kind != "decision"]
        for place, fact in enumerate(rules[:_SHOWN]):
            who = "The assistant noted" if fact.quotation else "The user said"
            line = f"- {who}: “{quotes.statement(self._index, fact, 240)}” {cited(fact.record)}"
            yield Piece(0.6 + place / 8, _TODO if fact.kind == "to-do" else _DECISIONS, "", line)

    def _plan(self, room: int) -> Iterator[Piece]:
        plans = [status.latest_step(self._index, self._scope, "plan")]
        for given in self._scope.where("r.kind = 'plan'").latest(self._index, few=True):
            plans.append(status.Item(given.text, given.id, given.ts))
        if not (plan := max(filter(None, plans), key=lambda one: one.ts, default=None)):
            return
        later = self._scope.after(plan.ts)
        edited = len(touches.last_changed(self._index, later, calls.END, 1000))
        prompts = later.prompts().count(self._index)
        since = f"{display.count(prompts, 'prompt')} and edits to {display.count(edited, 'file')}"
        lead = f"The latest plan {cited(plan.id)}, after which came {since}:"
        # One that the work has long left behind needs only its start.
        length = room // 4 if prompts < 3 else room // 12
        yield Piece(0.7, _PLAN, "", lead + _block(client_syntax.as_typed(plan.text), length))

    def _todo(self) -> Iterator[Piece]:
        if not (todo := status.latest_step(self._index, self._scope, "todo")):
            return
        items = secrets.mask(todo.text).splitlines()
        left = [item for item in items if item.startswith(("[ ]", "[~]"))]
        prompts = self._scope.prompts().after(todo.ts).count(self._index)
        age = f", {display.count(prompts, 'prompt')} before the end" if prompts else ""
        lead = (
            f"- Not ticked off on the assistant's list of {len(items)}{age} "
            f"([~] is begun) {cited(todo.id)}:"
        )
        for place, item in enumerate(left):
            yield Piece(0.3 + place / 10, _TODO, lead, f"\n  - {masked_line(item, 200)}")

    def _files(self) -> Iterator[Piece]:
        changed = touches.last_changed(self._index, self._scope, calls.END, 1000)
        for place, (path, count, id, _) in enumerate(changed[:_MOST_FILES]):
            record = self._index.by_id(id)
            steps = [s for s in (record.steps or () if record else ()) if s.op == "delete"]
            gone = record and any(
                folders.full_path(s.path or "", record.cwd) == path for s in steps
            )
            what = "deleted" if gone else display.count(count, "change")
            line = f"- {masked_line(self._relative(path), 160)} ({what}) {cited(id)}"
            yield Piece(0.5 + place / 12, _FILES, "", line)
        if more := len(changed[_MOST_FILES:]):
            yield Piece(0.5, _FILES, "", f"- and {display.count(more, 'file')} before those")

    def _commits(self) -> Iterator[Piece]:
        made = commits.latest(self._index, self._scope, "", False)
        for place, commit in enumerate(islice(made, 5)):
            what = display.joined(" ", commit.hash, quotes.subject(self._index, commit))
            if what:
                yield Piece(0.8 + place / 3, _COMMITS, "", f"- {what} {cited(commit.id)}")

    def _commands(self) -> Iterator[Piece]:
        narrowed = self._home.narrow({})._replace(scope=self._scope)
        found = commands.matching(
            self._index, "", narrowed, self._home.now(), slice(100), looks=False, cwd=None
        )
        found.sort(key=lambda one: -one.succeeded)
        worked = [(one, run) for one in found if (run := one.last_success)]
        # Git is known to everyone, and a script that is cut short cannot be run.
        useful = [
            (one, run)
            for one, run in worked
            if one.name.split()[0] not in _EVERYDAY
            and len(run.command) <= _LONGEST_COMMAND
            and "\n" not in run.command.strip()
        ]
        for place, (one, run) in enumerate(useful[:_SHOWN]):
            line = f"- `{secrets.mask(run.command).strip()}` {cited(run.id)}"
            if one.last.outcome == "failed":
                line += f"; a later `{masked_line(one.name, 60)}` failed {cited(one.last.id)}"
            yield Piece(0.7 + place / 6, _COMMANDS, "", line)

    def _problems(self) -> Iterator[Piece]:
        found = list(islice(episodes.find(self._index, self._scope, "", None, calls.END), 40))
        found.sort(key=lambda one: (one.status != "open", not _failed(one), not one.cause))
        for place, episode in enumerate(found[:6]):
            lines = [f"- {self._problem(episode)}"]
            lines += [f"  - {self._attempt(one)}" for one in _failed(episode)[-3:]]
            if cause := episode.cause:
                said = quotes.part(self._index, cause.id, cause.text, 240)
                lines.append(f"  - The assistant gave the cause: “{said}” {cited(cause.id)}")
            if episode.fix and episode.fix.changes:
                lines.append(f"  - It passed after {_changes(episode.fix)}")
            rank = 0.4 if episode.status == "open" else 0.9
            yield Piece(rank + place / 5, _PROBLEMS, "", "\n".join(lines))

    def _problem(self, episode: Episode) -> str:
        state = "Solved" if episode.fix else "No fix is recorded"
        if not episode.command:
            return f"{state}: the user reported “{episode.title}” {cited(episode.id)}"
        command = masked_line(command_of(episode.command) or episode.command.tool or "", 100)
        error = masked_line(episode.error, 200, within=episode.problem.text)
        printed = f" with “{error}”" if error else ""
        return f"{state}: `{command}` failed{printed} {cited(episode.id)}"

    def _attempt(self, attempt: Attempt) -> str:
        label = "Dead end: it" if attempt.dead_end else "It"
        line = f"{label} still failed after {_changes(attempt)}"
        why = attempt.reasoning
        best = headline.of(why.text)[0] if why and why.type == "text" else None
        return f"{line} (“{best.text}”)" if best and best.weight >= headline.MIN_WEIGHT else line

    def _last_exchanges(self, room: int) -> Iterator[Piece]:
        shown = self._exchanges[-_SHOWN:]
        for place, (prompt, reply) in enumerate(shown):
            back = len(shown) - 1 - place
            rank = back / 6
            if prompt:
                said = self._quoted(prompt, room // (8 if back == 0 else 30))
                yield Piece(rank, _EXCHANGES, "", f"- User, {self._time(prompt)}: {said}")
            if reply:
                length = room // {0: 5, 1: 14}.get(back, 30)
                if back == 0 or len(reply.text) <= length:
                    text = f"- Assistant {cited(reply.id)}:{_block(reply.text, length)}"
                else:
                    said = masked_prose(reply.text, length, end=0.5)
                    text = f"- Assistant: “{said}” {cited(reply.id)}"
                yield Piece(max(rank + back / 8, 0.1), _EXCHANGES, "", text)
        if not shown:  # a helper agent's session, such as a review
            words = self._scope.of_type("text").where("r.kind IS NOT 'task'")
            for last in words.latest(self._index, few=True):
                text = f"- Its last words {cited(last.id)}:{_block(last.text, room // 5)}"
                yield Piece(0.1, _EXCHANGES, "", text)

    def _afterwards(self) -> Iterator[Piece]:
        """The calls after the last words: where the work was cut off, as by a usage limit."""
        if not self._exchanges:
            return
        prompt, reply = self._exchanges[-1]
        last = reply or prompt
        later = self._scope.following(last.id if last else "")
        actions = later.of_type("action").where("r.origin != 'agent'")
        if count := actions.count(self._index):
            lead = f"- Then came {display.count(count, 'tool call')} and no reply. The last:"
            for n, action in self._index.records(actions.in_order(self._index)[-5:]):
                yield Piece(0.2, _EXCHANGES, lead, f"\n  - {self._call(n, action)}")
        elif not reply:
            yield Piece(0.1, _EXCHANGES, "", "- No reply to that is recorded.")
        for stop in later.where("r.kind = 'interruption'").latest(self._index, few=True):
            yield Piece(0.1, _EXCHANGES, "", f"- The user interrupted it {cited(stop.id)}")

    def _call(self, n: int, action: Record) -> str:
        if run := runs.behind(self._index, n):
            return (
                f"`{masked_line(run.command, 120)}` {display.outcome(run.outcome)} {cited(run.id)}"
            )
        what = f"{action.tool} {self._relative(action.path)}" if action.path else action.text
        return f"{masked_line(what, 120)} {cited(action.id)}"

    def _quoted(self, record: Record, length: int) -> str:
        text = client_syntax.as_typed(secrets.mask(record.text))
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        said = display.with_about(f"“{excerpts.ends(lines, length, 0.3)}”", record)
        return f"{said} {cited(record.id)}"

    def _time(self, record: Record) -> str:
        return f"{record.ts.astimezone(self._zone):%Y-%m-%d %H:%M}"

    def _relative(self, path: str) -> str:
        return path.removeprefix(f"{folders.full_path(self._cwd, None)}/") if self._cwd else path


_EVERYDAY = frozenset("chmod cp git kill ln mkdir mv pkill rm touch".split())


def _failed(episode: Episode) -> list[Attempt]:
    """The attempts that were checked, and did not help."""
    return [one for one in episode.attempts if one.changes and one.outcome]


def _changes(attempt: Attempt) -> str:
    last = attempt.changes[-1]
    if names := episodes.changed_files(attempt):
        return f"changes to {masked_line(display.some(names, 3), 120)} {cited(last.id)}"
    return f"`{masked_line(command_of(last) or last.text, 100)}` {cited(last.id)}"


def _block(text: str, length: int) -> str:
    """A text as a quotation that keeps its lines. If it is too long, its middle is left out."""
    masked = secrets.mask(text).strip()
    if len(masked.encode()) > length:
        kept = length * len(masked) // len(masked.encode())
        start, end = masked[: kept * 2 // 3], masked[-(kept // 3) :]
        start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2] or end
        masked = f"{start}\n(… {len(masked) - len(start) - len(end):,} characters omitted …)\n{end}"
    return "".join(f"\n> {line}" for line in masked.splitlines() if line.strip())
