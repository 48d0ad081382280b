"""Have the language model curate finished sessions, and estimate what that costs."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import timedelta
from itertools import islice

import msgspec

from everlog import disk, display, stores
from everlog.curation import backlog, prompt, results
from everlog.curation.backlog import Part, Waiting
from everlog.curation.results import Receipt
from everlog.curation.storing import Storing
from everlog.errors import BadInput, NotFound
from everlog.facts import api as facts
from everlog.facts.fact import Fact
from everlog.home import Home
from everlog.index import Index
from everlog.index.scope import Scope
from everlog.index.update import Progress
from everlog.llm import token_budget
from everlog.records import micros

_SHARE = 0.8  # of the daily cap, so that curation does not starve recall
_KNOWN = 30  # facts that the model is shown
_PAUSE = 300  # seconds between two rounds that nobody asked for
# The machine that captured a session gets this long to curate it and send the results.
_OTHER_MACHINES_WAIT = timedelta(days=2)
_SAMPLE = 200  # sessions that an estimate reads
_USUAL_REST = 600  # tokens of a request's known facts and of its reply


class Dropped(msgspec.Struct):
    kind: str
    text: str  # generated, and not proved
    reason: str


class Curation(msgspec.Struct):
    """What `Memory.curate` gives."""

    sessions: int = 0  # that were read to their end
    requests: int = 0
    stored: int = 0  # items that passed the proof
    dropped: list[Dropped] = []
    waiting: int = 0  # finished sessions that are still to be curated
    tokens: int = 0  # an estimate for those, prompts and replies together
    notices: list[str] = []


def curate(
    home: Home, scope: Scope, limit: int | None, progress: Progress | None, *, again: bool
) -> Curation:
    """Curate up to `limit` sessions, the newest first, and say what is left."""
    done = Curation()
    if limit != 0:
        if not home.language_model.enabled:
            raise BadInput("No language model is set up; `everlog setup` offers one.")
        with _lock(home) as held:
            if held:
                sessions = _waiting(home, scope, again=again)[:limit]
                for part in _parts(home, sessions):
                    if progress:
                        progress(done.sessions, len(sessions))
                    if not _ask(home, part, done):
                        break
            else:
                done.notices.append("Another process is curating; try again in a few minutes.")
    left = _waiting(home, scope, again=again)
    with home.reading() as index:
        done.waiting, done.tokens = len(left), _estimate(index, left)
        done.notices += index.take_notices()
    return done


def curate_some(home: Home, requests: int, stop: Callable[[], bool] = lambda: False) -> Curation:
    """A round that nobody asked for. All processes together make one every few minutes."""
    done, stamp = Curation(), home.path / stores.CURATED.path
    if not home.language_model.enabled or not home.is_idle():
        return done
    with _lock(home) as held:
        if not held or (stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < _PAUSE):
            return done
        settled = micros(home.now() - _OTHER_MACHINES_WAIT)
        with home.reading() as index:
            sessions = [
                session
                for session in backlog.waiting(index, Scope(), home.now())
                if session.end < settled or backlog.is_local(index, session)
            ]
            if sessions:
                stamp.touch()
        for part in islice(_parts(home, sessions), requests):
            if stop() or not _ask(home, part, done):
                break
    return done


def _lock(home: Home) -> AbstractContextManager[bool]:
    """Only one process asks at a time, or two would pay for the same session."""
    return disk.lock((home.path / stores.CURATED.path).with_suffix(".lock"), wait=False)


def _waiting(home: Home, scope: Scope, *, again: bool) -> list[Waiting]:
    with home.reading() as index:
        return backlog.waiting(index, scope, home.now(), again=again)


def _parts(home: Home, sessions: list[Waiting]) -> Iterator[Part]:
    for session in sessions:
        with home.reading() as index:
            parts = backlog.parts(index, session)
        yield from parts


def _ask(home: Home, part: Part, done: Curation) -> bool:
    """One request. No lock of the home is held while the model answers. False if it failed."""
    known = known_facts(home, part)
    with home.reading() as index:
        if not backlog.is_current(index, part):
            return False
        text = prompt.write(index, part, known)
    model = home.language_model
    reply = model.ask(text, max_tokens=prompt.LONGEST_REPLY, share=_SHARE)
    return reply is not None and keep(home, part, known, reply, done)


def known_facts(home: Home, part: Part) -> list[Fact]:
    """The facts that a session could replace or repeat. Work is not shown personal ones."""
    cwd, own = results.folder_of(home, part.turns[-1]), {turn.id for turn in part.turns}
    with facts.standing(home, None, cwd, only_global=not cwd) as standing:
        ranked = map(standing.fact, standing.ranked(dismissed=False)[: 4 * _KNOWN])
        found = [f for f in ranked if f and f.record not in own and not (cwd and f.personal)]
    return found[:_KNOWN]


def keep(home: Home, part: Part, known: list[Fact], reply: str, done: Curation) -> bool:
    """Store what a reply proves, and then the receipt. False if curation should pause."""
    items, model = list(prompt.items(reply)), home.language_model.name
    done.requests += 1
    with home.reading() as index:
        if not backlog.is_current(index, part):
            return False
    storing = Storing(home, part, known, model)
    for item in items:
        try:
            storing.store(item)
            done.stored += 1
        except (BadInput, NotFound) as error:
            text = display.masked_line(item.text, 300)
            done.dropped.append(Dropped(item.kind, text, str(error)))
    last = part.turns[-1]
    results.write(home, "", Receipt(last.id, part.more, unreadable=not items), last, model)
    if not items:
        home.language_model.fault = "it did not keep to the format"
        home.index.notice(
            f"The language model did not keep to the format: “{display.masked_line(reply, 100)}”. "
            "`everlog curate --again` asks once more."
        )
    elif not part.more:
        done.sessions += 1
    return bool(items)


def _estimate(index: Index, sessions: list[Waiting]) -> int:
    sample = sessions[:: len(sessions) // _SAMPLE + 1]
    each = token_budget.estimate(prompt.TASK) + _USUAL_REST
    tokens = sum(
        each + sum(token_budget.estimate(turn.text[: backlog.LONGEST_TURN]) for turn in part.turns)
        for session in sample
        for part in backlog.parts(index, session)
    )
    return tokens * len(sessions) // max(len(sample), 1)
