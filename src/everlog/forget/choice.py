"""Which records a `forget` means. In doubt, it takes less or refuses."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from everlog import display, when
from everlog.blanking.quotes import Quotes
from everlog.errors import BadInput
from everlog.forget import report
from everlog.index import Index, audit, browse, labels, literal
from everlog.index.filters import Filters, Time, narrow, period
from everlog.index.projects import Projects
from everlog.index.schema import Tier
from everlog.index.scope import Scope, session_number
from everlog.index.tombstones import Tombstone, Tombstones
from everlog.records import encodable, micros
from everlog.sources.fields import UNIQUE_ID, UUID
from everlog.text import words

_SHORTEST_PREFIX = 6
_SHORTEST_STATEMENT = 12  # bytes; a shorter one is in other records by chance
_CALL_BEFORE_FACT = timedelta(hours=1)


class Choice(NamedTuple):
    tombstone: Tombstone
    notices: list[str]
    since: datetime | None = None  # the bounds, as they were read
    until: datetime | None = None


def by_ids(index: Index, ids: list[str], now: datetime, shown: list[str] | None) -> Choice:
    """Here and below, `shown` are the records of a preview, and no other is chosen."""
    whole_ids = []
    for id in ids:
        whole_ids.append(browse.context(index, id, 0).record.id)
        if len(id.strip()) < _SHORTEST_PREFIX:
            raise BadInput(
                f"To forget a record, give at least {_SHORTEST_PREFIX} characters of its id."
            )
    return _choose(index, Scope().with_ids(whole_ids), now, shown, None)


def by_filters(index: Index, filters: Filters, now: datetime, shown: list[str] | None) -> Choice:
    others = filters.copy()
    first, last = others.pop("since", None), others.pop("until", None)
    places = None
    if wanted := filters.get("project"):
        known = Projects(index)
        project = known.exactly(wanted)
        others["project"], places = project.key, known.places({project})
    if session := filters.get("session"):
        _check_session(index, encodable(session))
    scope, _, history = narrow(index, others, now)
    if places is not None:  # another project's name may end as this one's does
        scope = scope.among("place", places)

    def narrowest(time: Time, *, end: bool) -> datetime:
        if isinstance(time, str):
            return (when.earliest_end if end else when.latest_start)(time, now, history)
        return period(time, now).end if end else period(time, now).start

    if since := narrowest(first, end=False) if first else None:
        scope = scope.since(since)
    if until := narrowest(last, end=True) if last else None:
        scope = scope.before(until)
    if since and until and micros(until) < micros(since):
        raise BadInput(
            f"In their narrowest reading, `until` ({until:%Y-%m-%d %H:%M}) lies before `since` "
            f"({since:%Y-%m-%d %H:%M}); give dates."
        )
    # These pick single records, so the rest of a session is not meant, even if it is unseen.
    single = filters.get("actor") or filters.get("type") or filters.get("origin")
    choice = _choose(index, scope, now, shown, None if single else min(until or now, now))
    return choice._replace(since=since, until=until)


def by_quotation(
    index: Index, found: Tombstone, now: datetime, shown: list[str] | None
) -> Tombstone:
    """The curated facts that quote a text which is being forgotten, with their echoes."""
    proved = _proved_by(index, Tombstone(spans=found.spans), Scope())
    return _choose(index, Scope().among("n", proved), now, shown, None).tombstone


def _choose(
    index: Index, scope: Scope, now: datetime, shown: list[str] | None, until: datetime | None
) -> Choice:
    """With `until`, a session that goes whole also loses what it said by then and is not stored."""
    allowed, scope = Scope().without_type("tombstone"), scope.without_type("tombstone")
    if shown is not None:
        allowed, scope = allowed.with_ids(shown), scope.with_ids(shown)
    chosen = scope.in_order(index)
    chosen += _wholes(index, chosen, allowed)
    chosen += labels.orphaned(allowed, chosen).select(index)
    going = Tombstone(Scope().among("n", chosen).select(index, "id"))
    proved = sorted({*_proved_by(index, going, allowed)} - {*chosen})
    echoes = list(_echoes(index, scope, allowed, set(chosen))) if chosen else []
    chosen += proved
    echoes += sorted({*_echoes_of_facts(index, chosen, allowed)} - {*chosen, *echoes})
    notices = list(report.repeats(index, chosen, {*chosen, *echoes}))
    if proved:
        notices.append(f"That includes {display.count(len(proved), 'fact')} that quoted them.")
    if echoes:
        notices.append(f"That includes {len(echoes):,} in which Everlog quoted the others.")
    sessions = {}
    if until:
        whole = audit.whole_sessions(index, scope)
        sessions = dict.fromkeys(filter(UNIQUE_ID.fullmatch, whole), until)
    ids = Scope().among("n", chosen + echoes).select(index, "id")
    return Choice(Tombstone(ids, sessions, until=now), notices)


def _wholes(index: Index, chosen: list[int], allowed: Scope) -> list[int]:
    """The results that hold a chosen refusal or answer, which would keep its words."""
    turns = Scope().among("n", chosen).where("r.kind IN ('refusal', 'answer')").select(index)
    wholes = [record.part.id for _, record in index.records(turns) if record.part]
    return sorted({*allowed.with_ids(wholes).select(index)} - {*chosen})


def _proved_by(index: Index, going: Tombstone, allowed: Scope) -> list[int]:
    """The curated facts whose proof a tombstone would take."""
    known = Tombstones()
    known.add(going)
    facts = index.records(allowed.of_type("fact").select(index))
    return [n for n, record in facts if known.takes_proof_of(record)]


def _echoes_of_facts(index: Index, chosen: list[int], allowed: Scope) -> Iterator[int]:
    """The calls that stored the chosen facts, and the answers and briefings that showed them."""
    for _, fact in index.records(Scope().among("n", chosen).of_type("fact").select(index)):
        # A fact that closes a to-do is dated after the call that stored it.
        later = allowed.tiers(Tier.ECHO).since(fact.ts - _CALL_BEFORE_FACT)
        said = words.split(fact.text)
        if len(fact.text.encode()) >= _SHORTEST_STATEMENT:
            yield from (n for n, _ in literal.with_words(index, said, later))


def _echoes(index: Index, scope: Scope, allowed: Scope, chosen: set[int]) -> Iterator[int]:
    """Everlog's own answers and briefings, come back in a transcript, that quote the dialogue."""
    since = scope.select(index, "min(ts)")[0]
    later = allowed.tiers(Tier.ECHO).since(since)
    if candidates := [n for n in later.select(index) if n not in chosen]:
        quotes = Quotes()
        for _, record in index.records(scope.tiers(Tier.DIALOGUE, Tier.PROSE).select(index)):
            quotes.add(record.text)
        yield from (n for n, record in index.records(candidates) if any(quotes.starts(record.text)))


def _check_session(index: Index, wanted: str) -> None:
    """Only a random id may be shortened: `chat-1` is not short for `chat-10`."""
    name = audit.session_name(index, session_number(index, wanted))
    if name != wanted and not (len(wanted) >= _SHORTEST_PREFIX and UUID.match(name.lower())):
        raise BadInput(f"No session is called {wanted!r}. To forget {name!r}, give its whole id.")
