"""Find the sentence in which the assistant said what had caused a problem."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from everlog.episodes.problem import AttemptRows, Problem
from everlog.index import Index
from everlog.index.activity import calls, checks, outcomes
from everlog.index.scope import Scope
from everlog.records import Record, micros
from everlog.text import sentences
from everlog.text.regex import Regex

_SHORTEST, _LONGEST = 4, 400  # in words, and in characters
_REPLIES = 12
_NOUN = r"(?:root )?(?:cause|issue|problem|bug|culprit)"
# A sentence that only says that the cause comes next.
_ANNOUNCES = Regex(
    rf"(?i)\W*(?:\w+[,!] )?(?:(?:now )?(?:i )?(?:found|see|understand) (?:it|the {_NOUN})(?: now)?"
    rf"|(?:the )?{_NOUN}|fixed(?: it)?|i see|原因)\W*"
)
_STATES = Regex(
    rf"(?i)\b(?:the|root) (?:\w+ )?{_NOUN}\**(?::| (?:is|was)\b(?! (?:now )?(?:fixed|clear|gone)))"
    rf"|\b(?:found|see) the (?:\w+ )?{_NOUN}[^.:]{{0,30}}(?::| [-—–]) \S|^fixed: it was\b"
    r"|\bcaused by\b|\b(?:fail|break|broke|crash|hang|happen)\w*[^.]{0,60}\b(?:because|due to)\b"
    r"|原因[はが]|が原因"
)
_UNSURE = Regex(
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
    fix = problem.fix
    if not fix or not fix.outcome or not _one_error(index, problem):
        return None
    passed = calls.ended(index, fix.outcome)
    for reply in _replies(index, problem, fix, passed):
        if sentence := _sentence(reply.text, sums_up=micros(reply.ts) > passed):
            return Cause(sentence, reply.id, reply.ts)
    return None


def _one_error(index: Index, problem: Problem) -> bool:
    """With several errors, at once or along the way, what was said may be about any of them."""

    def errors(n: int | None) -> outcomes.Errors:
        record = index.record(n) if n else None
        return outcomes.errors_in(record.text if record else "")

    first = errors(problem.n)
    if len(first.tests) > 1 and len(first.messages) > 1:
        return False
    if not problem.setbacks or not problem.latest:
        return True
    return checks.same_errors(errors(problem.latest.result), first)


def _replies(index: Index, problem: Problem, fix: AttemptRows, passed: int) -> Iterator[Record]:
    """The reply after the check passed, then those that led to the fix, the latest first."""
    session = Scope().among("session", [fix.changes[-1].session])
    # Amid other work, the next reply may sum up all of it.
    if fix.command and not problem.interrupted and (problem.report or not problem.after_edits):
        for turn in session.dialogue().not_abandoned().after(passed).first(index, 1):
            if turn.role == "assistant":
                yield turn
    # What was said before an attempt that failed was a wrong guess.
    since = max(problem.ts, problem.last_seen)
    # Once the work has begun, or something else has failed, the talk may be about that.
    begun = problem.decisive(fix).done
    until = min(begun, problem.interrupted or begun)
    yield from session.replies().after(since).until(until).latest(index, _REPLIES, few=True)


def _sentence(reply: str, *, sums_up: bool) -> str | None:
    """After "Found it!" may come any finding, so an announcement counts only in a summary."""
    announced = False
    for start, end in sentences.spans(reply):
        sentence = reply[start:end]
        plain = sentences.unquoted(sentence)
        if _ANNOUNCES.fullmatch(plain):
            announced = sums_up
            continue
        whole = not sentence.endswith(":") and not reply.count("```", 0, end) % 2
        long_enough = len(sentence.split()) >= _SHORTEST or not sentence.isascii()
        sure = not _UNSURE.search(plain) and not sentences.is_question(sentence)
        fits = whole and sure and long_enough and len(sentence) <= _LONGEST
        if fits and (announced or _STATES.search(plain)):
            return sentence
        announced = False
    return None
