"""Find where the question itself was asked before and got no answer of its own.

Such records match it perfectly, and are no evidence that its subject ever came up.
"""

import re

from everlog.index import Index, exchanges, fts, retrieval
from everlog.index.retrieval import Turn
from everlog.index.schema import Tier
from everlog.recall import english
from everlog.recall.question import Question
from everlog.recall.ranking import Ranked
from everlog.text import sentences, words

_LOOKED_AT = 20
_OPENING = 300  # characters of a reply


def records(index: Index, question: Question, ranked: list[Ranked]) -> frozenset[int]:
    """The prompts that ask the same, and what followed, if that was nothing, a denial or recall."""
    found: set[int] = set()
    for item in ranked[:_LOOKED_AT]:
        turn = item.found
        if isinstance(turn, Turn) and turn.role == "user" and _says_the_same(question, turn):
            exchange = exchanges.opened_by(index, turn.n)
            replies = exchange.dialogue().where("r.n != ?", turn.n).latest(index, few=True)
            recalled = exchange.tiers(Tier.ECHO).of_type("action").exists(index)
            denied = all(re.search(english.DENIES, r.text[:_OPENING].lower()) for r in replies)
            if recalled or (denied and _asks(index, turn)):
                found.update(exchange.select(index))
    return frozenset(found)


def without(index: Index, question: Question, ignored: frozenset[int]) -> Question:
    """The question, with its words counted as if those records had never been said."""
    turns = retrieval.turns(index, ignored)
    terms = [
        term._replace(turns=max(term.turns - sum(term.is_in(turn.stems) for turn in turns), 0))
        for term in question.terms
    ]
    return question._replace(terms=terms)


def _says_the_same(question: Question, turn: Turn) -> bool:
    """Whether a turn has most of the question's words, and few others."""
    held = sum(term.is_in(turn.stems) for term in question.terms)
    if held < 0.7 * len(question.terms) or not held:
        return False
    asked = fts.stems(words.split(question.text)).split()
    return len(set(turn.stems.split()).difference(asked)) <= held + 1


def _asks(index: Index, turn: Turn) -> bool:
    text = record.text if (record := index.record(turn.n)) else ""
    return sentences.is_question(text) or bool(re.match(english.OPENS_QUESTION, text.lower()))
