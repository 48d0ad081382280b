"""What a `forget` tells the user: which records go, and where their words may stay."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

import msgspec

from everlog.archive import Archive
from everlog.blanking.terms import Terms
from everlog.index import Index, literal
from everlog.index.projects import Projects
from everlog.index.scope import OLDEST_FIRST, Scope
from everlog.index.tombstones import blanked
from everlog.records import from_micros
from everlog.text import words

_MOST_CHECKED = 20  # records whose words are looked for in others
_QUOTE = 24  # characters


class Forgotten(msgspec.Struct):
    records: list[str]  # the ids of those that go or, for a text, that lose it; oldest first
    sessions: int
    first: datetime | None
    last: datetime | None
    files: int  # of the archive that are rewritten
    done: bool  # false for a preview
    notices: list[str]
    at: datetime | None = None  # when the choice was made
    since: datetime | None = None  # the bounds, as they were read
    until: datetime | None = None
    projects: list[str] = []  # the folders of those that the records belong to


def describe(index: Index, ids: list[str], files: int, notices: list[str]) -> Forgotten:
    rows = Scope().with_ids(ids).rows(index, "id, session, ts, place", OLDEST_FIRST)
    first, last = (from_micros(rows[0][2]), from_micros(rows[-1][2])) if rows else (None, None)
    sessions = len({row[1] for row in rows})
    roots = Projects(index).clone_roots({row[3] for row in rows})
    found = [row[0] for row in rows]
    return Forgotten(found, sessions, first, last, files, False, notices, projects=roots)


def other_copies(archive: Archive) -> Iterator[str]:
    if any(path.stat().st_size for path in archive.aside.glob("*")):
        yield f"The damaged bytes in {archive.aside} cannot be searched, so they go too."
    for folder in (".git", ".stversions"):
        if (archive.root / folder).exists() or (archive.home / folder).exists():
            yield f"Your sync tool keeps old versions in {folder}, which stay as they are."


def repeats(index: Index, chosen: list[int], going: set[int]) -> Iterator[str]:
    others = {
        other.id[:12]
        for _, record in index.records(chosen if len(chosen) <= _MOST_CHECKED else ())
        if record.type == "text" and len(record.text) >= _QUOTE
        for n, other in islice(literal.holding(index, record.text[:200], Scope()), 50)
        if n not in going
    }
    if others:
        yield (
            f"The same words stay in other records ({' '.join(sorted(others)[:6])}); "
            "`everlog forget --text` takes them from all."
        )


def other_cases(index: Index, text: str) -> Iterator[str]:
    """Count the records that `search` finds for a text, in a form that `forget` leaves."""
    terms = Terms()
    terms.add(text)
    cases = alikes = 0
    for _, record in literal.holding(index, text, Scope()):
        left = blanked(record.text, terms.spans(record.text))
        if text.casefold() in left.casefold():
            cases += 1
        elif words.comparable(text) in words.comparable(left):
            alikes += 1
    if cases:
        yield f"Records that have the text in another letter case, and keep it: {cases:,}."
    if alikes:
        yield (
            "Records that have the text with look-alike quotes, spaces or hyphens, and keep it: "
            f"{alikes:,}. `everlog search` shows them; copy the text from there."
        )
