"""Finds the record that dates an event, for "the day before the release"."""

import re
from datetime import date, datetime, timedelta

from everlog import display, when
from everlog.index import Index, fts, retrieval
from everlog.index.scope import Scope
from everlog.recall import period, question
from everlog.records import Record
from everlog.text import cues, sentences, words

_RECORDS = 60  # the best by BM25, whose sentences are read
_READ = 4000  # characters of each
_REPORTS = (
    r"(?i)\b(?:just|finally|done|finished|is (?:out|live|over)|(?:we|i) ha(?:ve|d) an?)\b|終わ"
)
_REFERS = r"(?i)\b(?:about|for|before|after|since|until|if|would|should|need)\b|に向け|ため|予定"


def read(index: Index, text: str, now: datetime, scope: Scope) -> when.Reading | None:
    """Read a question whose time counts from an event. None if it has no such time."""
    phrase = when.event_phrase(text)
    if not phrase or (phrase.loose and not _has_no_subject(index, text, phrase)):
        return None
    typed = text[phrase.start : phrase.end]
    found = _dated(index, phrase.event, now, scope)
    if not found:
        note = f'No record tells when "{phrase.event}" was, so "{typed}" was not used as a time.'
        return when.Reading(text, None, None, (), (note,))
    record, day = found
    note = (
        f'"{phrase.event}" was taken to be on {day}, from record {display.short_id(record.id)} '
        f"of {display.moment(record.ts, now.tzinfo)}."
    )
    reading = when.read_from_event(text, phrase, day, now)
    return reading._replace(notes=(note, *reading.notes))


def _has_no_subject(index: Index, text: str, phrase: when.EventPhrase) -> bool:
    rest = period.without_request(text[: phrase.start] + text[phrase.end :])
    asked = question.understand(index, rest, rest)
    return not asked.speakers and (asked.only_time or bool(period.lone_verb(index, rest)))


def _dated(index: Index, event: str, now: datetime, scope: Scope) -> tuple[Record, date] | None:
    """The turn that most clearly reports the event, and its day. Of equals, the latest."""
    named = when.read(event, now)  # "the March release"
    terms = question.understand(index, named.rest, event).terms
    if not terms:
        return None
    scope = scope.dialogue().not_abandoned().until(now)
    if named.window:
        scope = scope.about(named.window)
    best = retrieval.best(index, "talk", " AND ".join(t.query for t in terms), scope, _RECORDS)
    reports = []
    for _, record in index.records(n for n, _ in best):
        for sentence in sentences.split(record.text[:_READ]):
            stems = fts.stems(words.split(sentence))
            if all(any(needle in stems for needle in term.needles) for term in terms):
                score, day = _report(sentence, record.ts.astimezone(now.tzinfo))
                if score >= 0 and day <= now.date():
                    reports.append((score + (record.role == "user"), day, record))
    if not reports:
        return None
    _, day, record = max(reports, key=lambda report: (*report[:2], report[2].ts))
    return record, day


def _report(sentence: str, said: datetime) -> tuple[int, date]:
    """How clearly a sentence says that something happened, and on which day.

    The score is negative for a question, and for a plan without a day.
    """
    windows = [mention.window for mention in when.mentions(sentence, said)]
    days = [start.date() for start, end in windows if end - start <= timedelta(days=2, hours=1)]
    tense = cues.tense(sentence)
    if sentences.is_question(sentence) or when.event_phrase(sentence):
        return -1, said.date()
    if not days and (windows or tense == "future"):
        return -1, said.date()
    score = 1 + 3 * bool(days) + 2 * (tense == "past") + 2 * bool(re.search(_REPORTS, sentence))
    score -= bool(re.search(_REFERS, sentence))
    return score, days[0] if days else said.date()
