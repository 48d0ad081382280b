"""The earlier lines that a prompt seems to refer to, for the prompt hook to add."""

from collections.abc import Callable, Mapping

from everlog import display, folders, when
from everlog.briefing.layout import cited
from everlog.home import Home
from everlog.index import Index, update
from everlog.index.scope import Scope
from everlog.index.tombstones import Tombstones
from everlog.origin import Origin
from everlog.recall import quotations
from everlog.recall.answer import Hit
from everlog.recall.ask import ask
from everlog.recall.ranking import RULES

_LINES = 4
_WEAK_LINES = 2
_CANDIDATES = 8
_LINE_LENGTH = 260


def lines(
    home: Home,
    question: str,
    cwd: str | None,
    projects: Mapping[str, str],
    is_new: Callable[[Hit], bool],
) -> list[str]:
    """The best lines of dialogue that the session has not seen, under a heading.

    `projects` gives each known folder's project, which `recall` would have to work out again.
    """
    with home.reading() as index:
        question, notices = _without_empty_window(home, question)
        # What a prompt quotes is often new, such as a name to give something.
        question = quotations.without_marks(question)
        answer = ask(
            home, question, {"type": "text"}, limit=_CANDIDATES, mode="words", order="rank"
        )
        notices += answer.notices + index.take_notices()
        hits = _unforgotten(index, answer.hits)
    here = folders.project_at(cwd, projects)

    def score(hit: Hit) -> float:
        nearby = projects.get(folders.portable(hit.cwd or "")) == here
        return hit.score + (RULES["project"] if nearby else 0)

    hits = [hit for hit in hits if hit.origin in (Origin.HUMAN, Origin.ASSISTANT) and is_new(hit)]
    hits.sort(key=score, reverse=True)
    hits = sorted(hits[: _WEAK_LINES if answer.weak else _LINES], key=lambda hit: hit.ts)
    head = " ".join(["Earlier words that this prompt may refer to.", *notices])
    return [head, *(_line(home, hit) for hit in hits)] if hits else []


def _unforgotten(index: Index, hits: list[Hit]) -> list[Hit]:
    """Drop forgotten hits: their text is read from the log, where a stale copy may have come."""
    if update.lag(index).shrunk:  # and that copy may lack the tombstone
        return []
    tombstones = Tombstones()
    tombstones.refresh(index)
    return [hit for hit in hits if not (tombstones.gone(hit) or tombstones.spans(hit))]


def _without_empty_window(home: Home, question: str) -> tuple[str, list[str]]:
    """Drop a time in which nothing was said, which spares `recall` the widening."""
    reading = when.read(question, home.now())
    talk = reading.window and Scope().dialogue().not_abandoned().about(reading.window)
    if talk and not talk.exists(home.index):
        return reading.rest, ["Nothing was said in the time that it names."]
    return question, []


def _line(home: Home, hit: Hit) -> str:
    shown = display.masked_line(hit.excerpt, _LINE_LENGTH, within=hit.text)
    shown = display.with_about(shown, hit)
    labels = ", ".join(display.masked_line(label, 30) for label in display.labels(hit))
    return f"- {display.record_time(hit, home.zone)} {labels} {cited(hit.id)}: {shown}"
