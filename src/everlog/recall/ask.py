"""Put a question to a home."""

from collections.abc import Collection, Sequence
from pathlib import Path

from everlog.home import Home
from everlog.index.filters import Filters, Time, within_dialogue
from everlog.recall import grouping
from everlog.recall.answer import Answer
from everlog.recall.pipeline import Recall, Request
from everlog.text import language

_GUESS = (
    "Someone is searching their past conversations with an AI assistant. Write one or two "
    "sentences that could have been said there and would answer their question. Invent plausible "
    "details, use the question's language, and write nothing else.\n\nQuestion: "
)


def ask(
    home: Home,
    question: str,
    filters: Filters,
    *,
    limit: int,
    mode: str,
    order: str,
    now: Time | None = None,
    offset: int = 0,
    also: Sequence[str] = (),
    cwd: Path | None = None,
    explain: bool = False,
    without: Collection[int] = (),
) -> Answer:
    """Call this inside `Home.reading`. `without` has the rows of records to leave out."""
    moment, typed = home.now(now), not within_dialogue(filters)
    narrowed = home.narrow(filters, moment)
    if without:
        narrowed = narrowed._replace(scope=narrowed.scope.without_rows(without))
    request = Request(
        question, moment, narrowed, limit, offset, mode, order, typed, also, cwd, explain
    )
    answer = Recall(home.index, home.models, request).answer()
    if not answer.window and language.is_unsupported(question):
        answer.notices.append(language.NO_TIME_PHRASES)
    grouping.attach(home.index, answer, first_page=not offset)
    return answer


def guess_answer(home: Home, question: str) -> str | None:
    """A language model's made-up answer to search with (HyDE). It is never shown."""
    guess = home.language_model.ask(_GUESS + question, max_tokens=120)
    return guess and guess[:600]
