"""The part of a briefing that tells how the last session went, in its own words and in order."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from everlog import decisions, display
from everlog.briefing import quotes
from everlog.briefing.layout import Piece, cited
from everlog.briefing.snapshot import Snapshot
from everlog.display import masked_line, masked_prose
from everlog.git import branches
from everlog.index.scope import Scope
from everlog.index.sessions import given_title, title_line
from everlog.origin import is_prompt
from everlog.records import Record, micros
from everlog.sources import client_syntax

SECTION = "The last session"
_MOST_TURNS = 300  # that are read, from the end
_REQUESTS = 14  # before the last one
_REPLIES = 4
_OTHERS = 2  # sessions that ran beside the last one
_BESIDE = timedelta(hours=1)  # how long before its end they may have fallen silent


class Exchange(NamedTuple):
    prompt: Record | None  # None if the session opened with a plan or a task
    reply: Record | None  # the assistant's last words before the next prompt


class LastSession:
    def __init__(self, snapshot: Snapshot, scope: Scope, hidden: Collection[str]) -> None:
        """The session in which something was last said. `hidden` records are not quoted."""
        self._index, self._zone, self._hidden = snapshot.index, snapshot.zone, hidden
        self._snapshot, self._within = snapshot, scope
        latest = (r for r in scope.dialogue().latest(self._index, 12) if is_talk(r))
        self.last = next(latest, None)
        self.scope = scope.in_session_of(self.last.id if self.last else "")
        turns = self.scope.dialogue().latest(self._index, _MOST_TURNS)
        self._turns = [turn for turn in reversed(turns) if is_talk(turn)]
        self._exchanges = exchanges(self._turns)

    def pieces(self, room: int) -> Iterator[Piece]:
        if not self.last:
            return
        yield from self._subject(self.last)
        *earlier, (prompt, reply) = self._exchanges
        # A prompt that was sent again, for want of a reply, is told once.
        pairs = zip(earlier, self._exchanges[1:], strict=True)
        shown = [one for one, after in pairs if one.prompt and not is_repeated(one, after)]
        shown = shown[-_REQUESTS:]
        told = [record.text for record in (prompt, *(one.prompt for one in shown)) if record]
        for opening in self.scope.prompts().first(self._index, 1):
            if opening.text not in told and is_talk(opening):
                yield from self._request(1.1, "First request", opening, 240)
        for place, exchange in enumerate(shown):
            yield from self._exchange(exchange, back=len(shown) - place)
        if prompt:
            yield from self._request(0, "Last request", prompt, min(room // 8, 400))
        if reply and not (prompt and prompt.id in self._hidden):
            said = masked_prose(reply.text, room // 5, end=0.5)
            yield Piece(0.3, SECTION, "", f"- Last reply: “{said}” {cited(reply.id)}")
        yield from self._afterwards(self.last, answered=reply is not None)
        yield from self._others(self.last)

    def branch(self) -> str | None:
        """The branch that this session ended on, with its citation."""
        for number in self.scope.select(self._index, "session", "LIMIT 1"):
            found = branches.of_session(self._index, number, micros(self._snapshot.moment))
            if found and found.name:
                return f"{masked_line(found.name, 100)} {cited(found.record.id)}"
        return None

    def _others(self, last: Record) -> Iterator[Piece]:
        """How the sessions ended that ran beside this one, each under a heading of its own."""
        (first,) = self.scope.dialogue().first(self._index, 1)
        beside = self._within.dialogue().after(max(first.ts, last.ts - _BESIDE))
        latest = {r.session: r for r in reversed(beside.latest(self._index, _MOST_TURNS))}
        latest.pop(last.session, None)
        for turn in sorted(latest.values(), key=lambda turn: turn.ts, reverse=True)[:_OTHERS]:
            scope = self._within.in_session_of(turn.id)
            yield from LastSession(self._snapshot, scope, self._hidden)._in_short()

    def _in_short(self) -> Iterator[Piece]:
        if not self.last:
            return
        prompt, reply = self._exchanges[-1]
        if prompt and prompt.id in self._hidden:
            return
        lines = [f"- Its branch: {branch}"] if (branch := self.branch()) else []
        if prompt:
            lines += [piece.text for piece in self._request(0, "Its last request", prompt, 200)]
        if reply:
            said = masked_prose(reply.text, 360, end=0.5)
            lines.append(f"- Its last reply: “{said}” {cited(reply.id)}")
        lines += [piece.text for piece in self._afterwards(self.last, answered=reply is not None)]
        when = display.moment(self.last.ts, self._zone)
        section = f"Another session, which ran beside it until {when}"
        yield Piece(0.55, section, "", "\n".join(lines))

    def _subject(self, last: Record) -> Iterator[Piece]:
        """When it was, and what the client's own model said that it was about."""
        (first,) = self.scope.dialogue().first(self._index, 1)
        prompts = display.count(self.scope.prompts().count(self._index), "prompt")
        client = None if last.client in ("generic", "everlog") else masked_line(last.client, 30)
        when = display.span(first.ts, last.ts, self._zone)
        yield Piece(0.4, SECTION, "", f"- {display.joined(', ', when, client, prompts)}")
        if title := given_title(self._index, self.scope):
            line = f"- {title_line(title)} {cited(title.id)}"
            yield Piece(0.8, SECTION, "", line)
        for summary in self.scope.where("r.kind = 'summary'").latest(self._index, few=True):
            # Its list of pending tasks is overtaken as soon as the work goes on; its aim is not.
            if span := client_syntax.aim_in_summary(summary.text):
                aim = masked_prose(summary.text, 360, span=span)
                label = f"Its aim, in the client's summary of {self._time(summary.ts)}"
                yield Piece(1.4, SECTION, "", f"- {label}: “{aim}” {cited(summary.id)}")

    def _exchange(self, exchange: Exchange, back: int) -> Iterator[Piece]:
        prompt, reply = exchange
        if not prompt or prompt.id in self._hidden:
            return
        rank = 0.5 + back / 8
        yield from self._request(rank, "", prompt, 200)
        if reply and back <= _REPLIES:
            said = masked_prose(reply.text, 420 if back == 1 else 300, end=0.5)
            yield Piece(rank + back / 8, SECTION, "", f"  - Reply: “{said}” {cited(reply.id)}")

    def _request(self, rank: float, label: str, prompt: Record, length: int) -> Iterator[Piece]:
        if prompt.id not in self._hidden:
            typed = masked_prose(client_syntax.as_typed(prompt.text), length, end=0.4, typed=True)
            when = display.record_time(prompt, self._zone) if label else self._time(prompt.ts)
            lead = f"{label}, {when}" if label else f"{when} {masked_line(prompt.actor, 30)}"
            said = display.with_about(f"“{typed}”", prompt)
            if prompt.kind == "refusal":
                said = f"“{typed}” (Refusing: {decisions.refused(self._index, prompt)})"
            elif decisions.is_withdrawn(self._index, prompt):
                said += " (interrupted at once)"
            yield Piece(rank, SECTION, "", f"- {lead}: {said} {cited(prompt.id)}")

    def _afterwards(self, last: Record, *, answered: bool) -> Iterator[Piece]:
        """What shows that the last words were not a final report, and any recap after them."""
        later = self.scope.after(last.ts)
        if calls := later.of_type("action").count(self._index):
            made = display.count(calls, "tool call")
            yield Piece(0.3, SECTION, "", f"- Then came {made}, and no closing reply.")
        elif not answered:
            yield Piece(0.3, SECTION, "", "- No reply to it is recorded.")
        for recap in later.where("r.kind = ?", quotes.RECAP).latest(self._index, few=True):
            said = masked_prose(recap.text, 400)
            yield Piece(0.4, SECTION, "", f"- The client's recap: “{said}” {cited(recap.id)}")

    def _time(self, ts: datetime) -> str:
        """With its date, unless that is the day on which the session ended."""
        said = ts.astimezone(self._zone)
        same = self.last and said.date() == self.last.ts.astimezone(self._zone).date()
        return f"{said:%H:%M}" if same else f"{said:%Y-%m-%d %H:%M}"


def is_talk(turn: Record) -> bool:
    return not (is_prompt(turn) and client_syntax.is_setting(turn.text))


def is_repeated(one: Exchange, after: Exchange) -> bool:
    return not one.reply and len({turn.text for turn in (one.prompt, after.prompt) if turn}) == 1


def exchanges(turns: list[Record]) -> list[Exchange]:
    found: list[Exchange] = []
    for turn in turns:
        if is_prompt(turn):
            found.append(Exchange(turn, None))
        else:
            found.append(Exchange(found.pop().prompt if found else None, turn))
    return found
