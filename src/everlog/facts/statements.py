"""The statements in one message that could be standing facts."""

import re
from collections.abc import Iterator

import msgspec

from everlog.index import words
from everlog.records import Record


class Statement(msgspec.Struct, array_like=True):
    start: int
    end: int
    kind: str
    salience: float
    terms: list[str]
    everywhere: bool = False
    generated: bool = False


_SENTENCE = re.compile(r"\S(?:[^\n.!?]|[.!](?=\S))*[.!?]?")
_STANDS = re.compile(r"(?i)(?:we (?:use|moved)|i prefer|always|never|my \w+ is)\b.{8,200}(?<!\?)")


def of(record: Record) -> Iterator[Statement]:
    if record.type == "fact":
        if not record.data:
            yield chosen(record, 0, len(record.text))
        return
    for found in _SENTENCE.finditer(record.text):
        if _STANDS.fullmatch(found[0]):
            yield Statement(*found.span(), "decision", 0.7, _terms(found[0]))


def chosen(record: Record, start: int, end: int) -> Statement:
    return Statement(start, end, "added", 1, _terms(record.text[start:end]))


def _terms(text: str) -> list[str]:
    return sorted(set(words.stems(words.split(text)).split()))
