"""Answers that need no ranking: literal search, and a period in order."""

from collections.abc import Iterable
from itertools import islice

from everlog.index import Index, literal
from everlog.index.scope import Scope
from everlog.recall.answer import NOTHING_FOUND, SHOWING, Answer, Hit
from everlog.records import Record
from everlog.text import excerpts


def search(
    index: Index,
    text: str,
    scope: Scope,
    limit: int,
    offset: int,
    regex: bool,
    whole_first: bool = True,
) -> Answer:
    if not text:
        return Answer(notices=["Nothing found: the text to search for is empty."])
    wanted = offset + limit + 1
    found: Iterable[tuple[int, Record, tuple[int, int] | None]]
    if regex:
        from everlog.recall import patterns

        # Run to its end, which stops the process that does the matching.
        found = list(patterns.matches(text, literal.newest_first(index, scope), wanted))
    else:
        holding = literal.holding if whole_first else literal.holding_by_time
        found = ((n, record, None) for n, record in holding(index, text, scope))
    page = list(islice(found, offset, wanted))
    answer = Answer(next_offset=offset + limit if page[limit:] else None)
    for _, record, span in sorted(page[:limit], key=lambda match: (match[1].ts, match[0])):
        inside = span if span and span[0] < len(record.text) else None  # or in what it responds to
        shown = (
            excerpts.around(record.text, *inside) if inside else excerpts.holding(record.text, text)
        )
        answer.hits.append(Hit.of(record, shown, score=1.0))
    if not page:
        answer.notices.append(NOTHING_FOUND)
    return answer


def unranked(record: Record) -> Hit:
    return Hit.of(record, excerpts.around(record.text))


def in_order(index: Index, scope: Scope, limit: int, offset: int) -> Answer:
    page = scope.in_order(index, limit + 1, offset)
    answer = Answer(next_offset=offset + limit if page[limit:] else None)
    answer.hits = [unranked(record) for _, record in index.records(page[:limit])]
    if not page:
        answer.notices.append(NOTHING_FOUND)
    elif offset or answer.next_offset:
        last = offset + len(page[:limit])
        answer.notices.append(f"{SHOWING} {offset + 1:,} to {last:,} of {scope.count(index):,}.")
    return answer
