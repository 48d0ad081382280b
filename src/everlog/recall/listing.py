"""Answers that need no ranking: literal search, and a period in order."""

import re
from itertools import islice

from everlog.errors import BadInput
from everlog.index import Index, literal
from everlog.index.scope import Scope
from everlog.recall import excerpt
from everlog.recall.answer import Answer, Hit


def search(index: Index, text: str, scope: Scope, limit: int, offset: int, regex: bool) -> Answer:
    if not text:
        return Answer(notices=["Nothing found: the text to search for is empty."])
    try:
        pattern = re.compile(text, re.IGNORECASE | re.MULTILINE) if regex else None
    except (re.error, OverflowError, RecursionError) as error:
        raise BadInput(f"That is not a valid regular expression: {error}.") from error

    found = (
        literal.scanning(index, pattern, scope) if pattern else literal.holding(index, text, scope)
    )
    page = list(islice(found, offset, offset + limit + 1))
    answer = Answer(next_offset=offset + limit if page[limit:] else None)
    for _, record in sorted(page[:limit], key=lambda pair: (pair[1].ts, pair[0])):
        if pattern and (match := pattern.search(record.text)):
            shown = excerpt.around(record.text, *match.span())
        else:
            shown = excerpt.holding(record.text, text)
        answer.hits.append(Hit.of(record, shown, score=1.0))
    if not page:
        answer.notices.append("Nothing found.")
    return answer


def in_order(index: Index, scope: Scope, limit: int, offset: int) -> Answer:
    page = scope.select(index, tail=f"ORDER BY ts, n LIMIT {limit + 1:d} OFFSET {offset:d}")
    answer = Answer(next_offset=offset + limit if page[limit:] else None)
    answer.hits = [Hit.of(r, excerpt.around(r.text)) for _, r in index.records(page[:limit])]
    if not page:
        answer.notices.append("Nothing found.")
    elif offset or answer.next_offset:
        last = offset + len(page[:limit])
        answer.notices.append(f"Showing {offset + 1:,} to {last:,} of {scope.count(index):,}.")
    return answer
