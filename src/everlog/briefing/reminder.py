"""The earlier lines that a prompt seems to refer to, for a hook or an app to add."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from everlog import display, folders, when
from everlog.briefing.layout import cited
from everlog.home import Home
from everlog.index import Index, update
from everlog.index.filters import Time
from everlog.index.scope import Scope
from everlog.index.tombstones import Tombstones
from everlog.origin import Origin
from everlog.recall import quotations
from everlog.recall.answer import Hit
from everlog.recall.ask import ask
from everlog.recall.ranking import RULES

HEADING = "Earlier words that this prompt may refer to"
NOTHING_THEN = "Nothing was said in the time that it names."
WEAK_LINES = 2


class Style(NamedTuple):
    lines: int = 4
    length: int = 260  # of a line
    candidates: int = 8
    mode: str = "words"


class Found(NamedTuple):
    hits: list[Hit]  # the best first
    notices: list[str]
    weak: bool


def lines(
    home: Home,
    question: str,
    cwd: str | None,
    projects: Mapping[str, str],
    is_new: Callable[[Hit], bool],
) -> list[str]:
    """The few lines that a hook adds, under a heading."""
    here, style = folders.project_at(cwd, projects), Style()
    hits, notices, _ = find(home, question, style, here=here, projects=projects, is_new=is_new)
    head = " ".join([f"{HEADING}.", *notices])
    shown = [line(home, hit, style.length) for hit in sorted(hits, key=lambda hit: hit.ts)]
    return [head, *shown] if hits else []


def find(
    home: Home,
    question: str,
    style: Style,
    *,
    here: str,
    projects: Mapping[str, str],
    is_new: Callable[[Hit], bool],
    without: Collection[int] = (),
    now: Time | None = None,
) -> Found:
    """The best lines of dialogue that are new to the model, and not among the rows `without`.

    `projects` gives each known folder's project, which `recall` would have to work out again.
    """
    with home.reading() as index:
        question, notices = _without_empty_window(home, question, now)
        # What a prompt quotes is often new, such as a name to give something.
        question = quotations.without_marks(question)
        answer = ask(
            home,
            question,
            {"type": "text", "until": now and home.now(now)},
            limit=style.candidates,
            mode=style.mode,
            order="rank",
            now=now,
            without=without,
        )
        notices += answer.notices + index.take_notices()
        hits = _unforgotten(index, answer.hits)

    def score(hit: Hit) -> float:
        nearby = projects.get(folders.portable(hit.cwd or "")) == here
        return hit.score + (RULES["project"] if nearby else 0)

    hits = [hit for hit in hits if hit.origin in (Origin.HUMAN, Origin.ASSISTANT) and is_new(hit)]
    hits.sort(key=score, reverse=True)
    return Found(hits[: WEAK_LINES if answer.weak else style.lines], notices, answer.weak)


def _unforgotten(index: Index, hits: list[Hit]) -> list[Hit]:
    """Drop forgotten hits: their text is read from the log, where a stale copy may have come."""
    if update.lag(index).shrunk:  # and that copy may lack the tombstone
        return []
    tombstones = Tombstones()
    tombstones.refresh(index)
    return [hit for hit in hits if not (tombstones.gone(hit) or tombstones.spans(hit))]


def _without_empty_window(home: Home, question: str, now: Time | None) -> tuple[str, list[str]]:
    """Drop a time in which nothing was said, which spares `recall` the widening."""
    reading = when.read(question, home.now(now))
    talk = reading.window and Scope().dialogue().not_abandoned().about(reading.window)
    if talk and not talk.exists(home.index):
        return reading.rest, [NOTHING_THEN]
    return question, []


def line(home: Home, hit: Hit, length: int) -> str:
    shown = display.masked_line(hit.excerpt, length, within=hit.text)
    shown = display.with_about(shown, hit)
    labels = ", ".join(display.masked_line(label, 30) for label in display.labels(hit))
    return f"- {display.record_time(hit, home.zone)} {labels} {cited(hit.id)}: {shown}"
