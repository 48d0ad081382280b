"""What the user has given sessions: a name, a star and tags.

Each change is a record of type `label` in the session itself. Its `data` has `what`, which is
"name", "star" or "tag", and `on`, which is false if that was taken away. Its text is the name or
the tag. For the name, the star and each tag, the latest record counts, so changes that two
machines made apart are all kept.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from everlog.index import Index
from everlog.index.scope import Scope
from everlog.records import EPOCH, LABEL, Record

_IN_ORDER = "ORDER BY ts, id"  # row numbers would differ from one machine to the next


@dataclass
class Labels:
    name: Record | None = None
    starred: bool = False
    tags: dict[str, str] = field(default_factory=dict)  # as they were typed, by their `key`
    changed: datetime = EPOCH

    @property
    def listed(self) -> list[str]:
        """The tags in alphabetical order."""
        return [self.tags[one] for one in sorted(self.tags)]

    def apply(self, record: Record) -> None:
        self.changed = record.ts
        match record.data:
            case {"what": "name", "on": on}:
                self.name = record if on else None
            case {"what": "star", "on": on}:
                self.starred = bool(on)
            case {"what": "tag", "on": True}:
                self.tags[key(record.text)] = record.text
            case {"what": "tag"}:
                self.tags.pop(key(record.text), None)


def tidy(text: str) -> str:
    """A name or a tag as it is stored, on one line."""
    return " ".join(text.split())


def key(tag: str) -> str:
    """Tags that differ only in letter case or spacing are the same."""
    return tidy(tag).casefold()


def of_session(index: Index, session: int) -> Labels:
    return _read(index, Scope().among("session", [session]))[session]


def narrowed(index: Index, scope: Scope, starred: bool, tags: Collection[str]) -> Scope:
    """The part of a scope whose sessions have all these tags and, if `starred`, a star."""
    if not starred and not tags:
        return scope
    wanted = set(map(key, tags))
    fitting = (
        session
        for session, labels in _read(index, Scope()).items()
        if wanted <= labels.tags.keys() and (labels.starred or not starred)
    )
    return scope.among("session", fitting)


def tags_in_use(index: Index) -> list[str]:
    every = Labels()
    for labels in _read(index, Scope()).values():
        every.tags |= labels.tags
    return every.listed


def orphaned(scope: Scope, going: Collection[int]) -> Scope:
    """The labels in a scope that would be all that is left of a session, without these rows."""
    gone, rest = Scope().among("n", going), Scope().without_rows(going).without_labels()
    condition = f"""r.session IN (SELECT session FROM records r WHERE {gone.sql})
        AND r.session NOT IN (SELECT session FROM records r WHERE {rest.sql})"""
    return scope.of_type(LABEL).without_rows(going).where(condition, *rest.values)


def _read(index: Index, scope: Scope) -> dict[int, Labels]:
    sessions = dict(scope.of_type(LABEL).rows(index, "n, session", _IN_ORDER))
    found: dict[int, Labels] = defaultdict(Labels)
    for n, record in index.records(sessions):
        found[sessions[n]].apply(record)
    return found
