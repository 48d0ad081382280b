"""Turn a ranked record into a hit, with the part of it that matched."""

from datetime import tzinfo

from everlog import when
from everlog.index.retrieval import Turn
from everlog.index.turns import DATE
from everlog.models import passages
from everlog.recall.answer import Hit, Reference
from everlog.recall.question import Question
from everlog.recall.ranking import Ranked
from everlog.records import Record, command_of
from everlog.text import excerpts


def hit(question: Question, item: Ranked, record: Record, zone: tzinfo | None) -> Hit:
    text = record.text
    if item.features.get("verbatim"):
        shown = excerpts.holding(text, question.text.strip())
    elif code := next((code for code in question.identifiers if code in text), None):
        shown = excerpts.holding(text, code)
    else:
        shown = excerpts.around(text, _start(question, item, text))
    made = Hit.of(record, shown, round(item.score, 3))
    if isinstance(item.found, Turn) and item.found.traits & DATE:
        made.refers = [Reference(*each) for each in when.mentions(text, record.ts.astimezone(zone))]
    return made


def why(item: Ranked) -> dict[str, float]:
    """Each feature's part of the score, largest first."""
    parts = {name: item.weights.get(name, 0) * value for name, value in item.features.items()}
    by_size = sorted(parts.items(), key=lambda part: -abs(part[1]))
    return {name: round(part, 3) for name, part in by_size if part}


def passage(question: Question, item: Ranked, record: Record) -> str:
    """What the reranker reads of a record."""
    from everlog.index import highlights

    if item.in_project and command_of(record):
        return highlights.command_text(record)
    matched = _start(question, item, record.text)
    # Where the words match beyond the passages that have vectors, those say nothing of the hit.
    by_meaning = item.passage is not None and (isinstance(item.found, Turn) or item.passage)
    if by_meaning and matched < highlights.spans(record)[-1][1]:
        start, end = passages(record.text)[item.passage or 0]
        return record.text[start:end]
    start = max(matched - 200, 0)
    return record.text[start : start + 800]


def shortened(question: Question, text: str, length: int) -> str:
    """The part of a text that has most of the question's words."""
    densest = excerpts.densest(text, {term.word: term.weight for term in question.terms}) or 0
    start = max(min(densest - length // 4, len(text) - length), 0)
    return text[start : start + length]


def _start(question: Question, item: Ranked, text: str) -> int:
    """Where the part of a record starts that made it a hit."""
    start = excerpts.densest(text, {term.word: term.weight for term in question.terms})
    if start is None and item.passage:
        start = passages(text)[item.passage][0]
    return start or 0
