"""Answers that need no ranking: literal search, and a period in order."""

from itertools import islice

from everlog.index import Index, literal
from everlog.index.scope import Scope
from everlog.recall.answer import Answer, Hit
from everlog.text import excerpts


def search(index: Index, text: str, scope: Scope, limit: int, offset: int, regex: bool) -> Answer:
    if not text:
        return Answer(notices=["Nothing found: the text to search for is empty."])
    wanted = offset + limit + 1
    spans: dict[int, tuple[int, int]] = {}
    if regex:
        from everlog.recall import patterns

        page = []
        matches = patterns.matches(text, literal.newest_first(index, scope), wanted)
        for n, record, span in islice(matches, offset, None):
            page.append((n, record))
            spans[n] = span
    else:
        page = list(islice(literal.holding(index, text, scope), offset, wanted))
    answer = Answer(next_offset=offset + limit if page[limit:] else None)
    for n, record in sorted(page[:limit], key=lambda pair: (pair[1].ts, pair[0])):
        if regex:
            shown = excerpts.around(record.text, *spans[n])
        else:
            shown = excerpts.holding(record.text, text)
        answer.hits.append(Hit.of(record, shown, score=1.0))
    if not page:
        answer.notices.append("Nothing found.")
    return answer


def in_order(index: Index, scope: Scope, limit: int, offset: int) -> Answer:
    page = scope.select(index, tail=f"ORDER BY ts, n LIMIT {limit + 1:d} OFFSET {offset:d}")
    answer = Answer(next_offset=offset + limit if page[limit:] else None)
    answer.hits = [Hit.of(r, excerpts.around(r.text)) for _, r in index.records(page[:limit])]
    if not page:
        answer.notices.append("Nothing found.")
    elif offset or answer.next_offset:
        last = offset + len(page[:limit])
        answer.notices.append(f"Showing {offset + 1:,} to {last:,} of {scope.count(index):,}.")
    return answer
