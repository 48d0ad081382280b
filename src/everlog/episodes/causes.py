"""Find the sentence in which the assistant said what had caused a problem."""

import re
from collections.abc import Iterator
from datetime import datetime

import msgspec

from everlog.episodes.problem import Problem
from everlog.index import Index
from everlog.index.activity import calls, checks
from everlog.index.scope import Scope
from everlog.records import Record
from everlog.text import sentences

_SHORTEST, _LONGEST = 4, 400  # in words, and in characters
_REPLIES = 12
_NOUN = r"(?:root )?(?:cause|issue|problem|bug|culprit)"
# A sentence that only says that the cause comes next.
_ANNOUNCES = re.compile(
    rf"(?i)\W*(?:\w+[,!] )?(?:(?:now )?(?:i )?(?:found|see|understand) (?:it|the {_NOUN})(?: now)?"
    rf"|(?:the )?{_NOUN}|fixed(?: it)?|i see|原因)\W*"
)
_STATES = re.compile(
    rf"(?i)\b(?:the|root) (?:\w+ )?{_NOUN}\**(?::| (?:is|was)\b(?! (?:now )?(?:fixed|clear|gone)))"
    rf"|\b(?:found|see) the (?:\w+ )?{_NOUN}[^.:]{{0,30}}(?::| [-—–]) \S|^fixed: it was\b"
    r"|\bcaused by\b|\b(?:fail|break|broke|crash|hang|happen)\w*[^.]{0,60}\b(?:because|due to)\b"
    r"|原因[はが]|が原因"
)
_UNSURE = re.compile(
    r"(?i)\b(?:perhaps|maybe|might|may|could be|probably|likely|seems?|suspect|whether|if)\b"
    r"|^(?:now,? )?(?:let me|let's|i'll|i'm|i need|i (?:also )?(?:fixed|changed|added|updated))\b"
    r"|かもしれ|おそらく"
)


class Cause(msgspec.Struct):
    """One sentence of the assistant's, verbatim."""

    text: str
    id: str  # of the reply that holds it
    ts: datetime


def stated(index: Index, problem: Problem) -> Cause | None:
    """None if the problem has no fix, or if the assistant named no cause."""
    for reply in _replies(index, problem):
        if sentence := _sentence(reply.text):
            return Cause(sentence, reply.id, reply.ts)
    return None


def _replies(index: Index, problem: Problem) -> Iterator[Record]:
    """The reply after the check passed, then those that led to the fix, the latest first."""
    if not problem.fix or not problem.fix.outcome:
        return
    first, latest = problem.failure, problem.latest
    if (
        first
        and latest
        and problem.attempts
        and not checks.shares_error(first.errors, latest.errors)
    ):
        return  # what was said last is about another error
    last = problem.fix.changes[-1]
    session = Scope().among("session", [last.session])
    passed = calls.ended(index, problem.fix.outcome)
    # Amid other work, the next reply may sum up all of it.
    if problem.fix.command and (problem.report or not problem.after_edits):
        for turn in session.dialogue().not_abandoned().after(passed).first(index, 1):
            if turn.role == "assistant":
                yield turn
    # What was said before an attempt that failed was a wrong guess.
    failed = [calls.ended(index, one.outcome) for one in problem.attempts if one.outcome]
    since = max([problem.ts, *failed])
    # No check shows when the work on a complaint turns to the slips that were made along the way.
    until = passed if problem.latest else problem.fix.changes[0].done
    yield from session.replies().after(since).until(until).latest(index, _REPLIES, few=True)


def _sentence(reply: str) -> str | None:
    announced = False
    for start, end in sentences.spans(reply):
        sentence = reply[start:end]
        plain = sentences.unquoted(sentence)
        if _ANNOUNCES.fullmatch(plain):
            announced = True
            continue
        whole = not sentence.endswith(":") and not reply.count("```", 0, end) % 2
        long_enough = len(sentence.split()) >= _SHORTEST or not sentence.isascii()
        sure = not _UNSURE.search(plain) and not sentences.is_question(sentence)
        fits = whole and sure and long_enough and len(sentence) <= _LONGEST
        if fits and (announced or _STATES.search(plain)):
            return sentence
        announced = False
    return None
