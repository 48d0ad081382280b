"""Find the records that hold a string. The index narrows the field; the text itself decides."""

import heapq
import re
from collections.abc import Container, Iterable, Iterator
from itertools import groupby

from everlog.index import Index, fts
from everlog.index.scope import NEWEST_FIRST, Scope
from everlog.origin import searchable
from everlog.records import Record
from everlog.text import words

Found = Iterator[tuple[int, Record]]

# A fragment that is part of more words than this narrows nothing down.
_MOST_WORDS = 300
_LONGEST_PHRASE = 30
_GLUED = re.compile(r"(?<=\w)\w", re.ASCII)


def holding(index: Index, text: str, scope: Scope) -> Found:
    """Records that hold `text`, or what looks the same, case aside.

    First come those with it as whole words, then inside longer ones; each group newest first.
    """
    seen = set()
    for n, record in whole_words(index, text, scope):
        seen.add(n)
        yield n, record
    yield from _anywhere(index, text, scope, seen)


def holding_by_time(index: Index, text: str, scope: Scope) -> Found:
    """The same records in one order, newest first."""
    both = whole_words(index, text, scope), _anywhere(index, text, scope)
    merged = heapq.merge(*both, key=lambda found: (found[1].ts, found[0]), reverse=True)
    return (next(copies) for _, copies in groupby(merged, key=lambda found: found[0]))


def _anywhere(index: Index, text: str, scope: Scope, seen: Container[int] = ()) -> Found:
    needle = words.comparable(text)
    queries = [_open_ended(index, form) for form in words.spellings(text)]
    candidates = _matching(index, _any_of(queries) if all(queries) else None, scope)
    for n, record in index.records(n for n in candidates if n not in seen):
        if needle in words.comparable(searchable(record)):
            yield n, record


def whole_words(index: Index, text: str, scope: Scope) -> Found:
    """Records that hold `text` with no letter, digit or underscore glued to either end."""
    needle = words.comparable(text)
    if words.split(needle):
        phrases = (words.split(form)[:_LONGEST_PHRASE] for form in words.spellings(text))
        query = _any_of(map(fts.phrase, phrases))
        for n, record in index.records(_matching(index, query, scope)):
            if _stands_alone(needle, words.comparable(searchable(record))):
                yield n, record


def with_words(index: Index, parts: list[str], scope: Scope) -> Found:
    """Records that have these folded words in a row, in any inflection, newest first."""
    if parts:
        yield from index.records(_matching(index, fts.phrase(parts[:_LONGEST_PHRASE]), scope))


def _any_of(queries: Iterable[str | None]) -> str:
    return " OR ".join(f"({query})" for query in queries)


def _stands_alone(needle: str, text: str) -> bool:
    at = text.find(needle)
    while at >= 0:
        end = at + len(needle)
        if not (_GLUED.match(text, at) or _GLUED.match(text, end)):
            return True
        at = text.find(needle, at + 1)
    return False


def newest_first(index: Index, scope: Scope) -> Found:
    return index.records(_matching(index, None, scope))


def _open_ended(index: Index, text: str) -> str | None:
    """A query that allows the first and last word of `text` to be parts of longer ones."""
    folded = words.fold(text).decode()
    parts = folded.split()
    ends = []
    if len(parts) == 1 and folded == parts[0]:
        ends.append(f"*{parts.pop()}*")
    if parts and not folded.endswith(" "):
        ends.append(f"{parts.pop()}*")
    if parts and not folded.startswith(" "):
        ends.append(f"*{parts.pop(0)}")

    clauses = [fts.phrase(parts[:_LONGEST_PHRASE])] if parts else []
    for pattern in ends:
        if len(pattern) > 1000:  # SQLite limits a pattern's length
            pattern = f"*{pattern.strip('*')[:1000]}*"
        options = index.column(
            "SELECT word FROM vocabulary WHERE word GLOB ? LIMIT ?", pattern, _MOST_WORDS + 1
        )
        if len(options) <= _MOST_WORDS:
            choice = " OR ".join(fts.phrase([word]) for word in options or [pattern.strip("*")])
            clauses.append(f"({choice})")
    return " AND ".join(clauses) or None


def _matching(index: Index, query: str | None, scope: Scope) -> Iterator[int]:
    """The records that match a full-text query, newest first. With no query, all of them."""
    if query:
        scope = scope.where(
            "r.n IN (SELECT rowid FROM talk(?) UNION SELECT rowid FROM work(?))", query, query
        )
    sql = f"SELECT n FROM records r WHERE {scope.sql} {NEWEST_FIRST}"
    return (n for (n,) in index.db.execute(sql, scope.values))
