"""Choose what to forget, write its tombstone, and apply it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

import msgspec

from everlog import stores
from everlog.blanking import sweep
from everlog.blanking.plan import Plan
from everlog.blanking.quotes import Quotes
from everlog.errors import ArchiveDamaged, BadInput
from everlog.forget.choice import Choice
from everlog.home.writer import Writer
from everlog.index import Index, literal, numbers, projects, tombstones, update
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.index.tombstones import Tombstone, Tombstones
from everlog.index.update import Progress
from everlog.ingest.report import Report
from everlog.records import from_micros
from everlog.sources.fields import UUID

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


def forget(
    writer: Writer,
    what: Choice | str,
    now: datetime,
    *,
    preview: bool,
    shown: list[str] | None,
    progress: Progress | None,
) -> Forgotten:
    """Forget a text, or the chosen records. With `shown`, no record that is not among them."""
    archive, index = writer.archive, writer.index
    known, stamps = Tombstones(), dict(tombstones.stamps(archive))
    advance = update.counter(progress, len(stamps))
    if isinstance(what, str):
        stone, notices = Tombstone(), list(_other_cases(index, what))
        plan = Plan(archive, known, what).make(stamps, {}, writer.ledger, False, advance)
    else:
        stone, notices = _choose(index, what, now, shown)
        stone.until = now
        known.add(stone)
        plan = Plan(archive, known).make(
            stamps if stone.records else (), {}, writer.ledger, True, advance
        )
    if plan.damage:
        raise ArchiveDamaged(f"Nothing was forgotten, since {next(iter(plan.damage.values()))}")

    report = _report(index, [*stone.records, *plan.news.spans], plan, notices)
    report.at = now
    if isinstance(what, Choice):
        report.since, report.until = what.since, what.until
    if shown is not None and not {*report.records} <= {*shown}:
        raise BadInput(
            "More records match than the preview showed, so nothing was forgotten; try again."
        )
    if any(path.stat().st_size for path in archive.aside.glob("*")):
        notices.append(f"The damaged bytes in {archive.aside} cannot be searched, so they go too.")
    for keeper in (".git", ".stversions"):
        if (archive.root / keeper).exists() or (archive.home / keeper).exists():
            notices.append(
                f"Your sync tool keeps old versions in {keeper}, which stay as they are."
            )
    if preview:
        return report
    if report.files:
        count = len(report.records)
        said = "Forgot a text in" if isinstance(what, str) else "Forgot"
        stone = msgspec.structs.replace(
            plan.news,
            records=sorted(stone.records + plan.news.records),
            sessions=stone.sessions,
            until=now,
        )
        writer.add_tombstone(stone, f"{said} {count:,} record{'s' * (count != 1)}.")
        sweep.carry_out(
            archive, index, writer.ledger, plan, stamps, everywhere=True, progress=progress
        )
        writer.drain(Report())
    else:
        stores.purge(archive.home)  # a prompt that is not captured yet may be in the spool
    report.done = True
    return report


def _choose(
    index: Index, choice: Choice, now: datetime, shown: list[str] | None
) -> tuple[Tombstone, list[str]]:
    allowed, scope = Scope(), choice.scope.where("r.type != 'tombstone'")
    if shown is not None:
        among = ("r.id IN (SELECT value FROM json_each(?))", msgspec.json.encode(shown).decode())
        allowed, scope = allowed.where(*among), scope.where(*among)
    chosen = scope.select(index, tail="ORDER BY ts, n")
    echoes = list(_echoes(index, scope, allowed, set(chosen)))
    notices = list(_repeats(index, chosen, {*chosen, *echoes}))
    if echoes:
        notices.append(f"That includes {len(echoes):,} in which Everlog quoted the others.")
    whole = index.column(
        f"""SELECT name FROM sessions s WHERE n IN (SELECT session FROM records r WHERE {scope.sql})
        AND NOT EXISTS (SELECT 1 FROM records r WHERE session = s.n AND NOT ({scope.sql}))""",
        *scope.values * 2,
    )
    until = min(choice.until or now, now)
    # Only a UUID is sure never to name another conversation.
    sessions = {name: until for name in whole if choice.takes_sessions and UUID.fullmatch(name)}
    ids = index.column(f"SELECT id FROM records WHERE n IN {numbers(chosen + echoes)}")
    return Tombstone(ids, sessions), notices


def _echoes(index: Index, scope: Scope, allowed: Scope, chosen: set[int]) -> Iterator[int]:
    """Everlog's own answers and briefings, come back in a transcript, that quote the dialogue."""
    since = scope.select(index, "min(ts)")[0]
    later = allowed.where(f"r.tier = {Tier.ECHO} AND r.type != 'tombstone' AND r.ts >= ?", since)
    if candidates := [n for n in later.select(index) if n not in chosen]:
        quotes = Quotes()
        for _, record in index.records(scope.where(f"r.tier <= {Tier.PROSE}").select(index)):
            quotes.add(record.text)
        yield from (n for n, record in index.records(candidates) if any(quotes.starts(record.text)))


def _repeats(index: Index, chosen: list[int], going: set[int]) -> Iterator[str]:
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


def _other_cases(index: Index, text: str) -> Iterator[str]:
    found = literal.holding(index, text, Scope())
    if count := sum(text.casefold() in r.text.replace(text, "\0").casefold() for _, r in found):
        yield f"Records that have the text in another letter case, and keep it: {count:,}."


def _report(index: Index, ids: list[str], plan: Plan, notices: list[str]) -> Forgotten:
    rows = index.rows(
        """SELECT id, session, ts, place FROM records WHERE id IN (SELECT value FROM json_each(?))
        ORDER BY ts, n""",
        msgspec.json.encode(ids).decode(),
    )
    first, last = (from_micros(rows[0][2]), from_micros(rows[-1][2])) if rows else (None, None)
    files = len(plan.streams) + len(plan.logs)
    sessions = len({row[1] for row in rows})
    known = projects.by_place(index)
    roots = sorted({known[row[3]].root for row in rows if row[3] in known})
    found = [row[0] for row in rows]
    return Forgotten(found, sessions, first, last, files, False, notices, projects=roots)
