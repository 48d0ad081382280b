"""Carry out one call of `forget`: check it, capture first, choose, and destroy."""

import msgspec

from everlog import arguments, display, paths, stores
from everlog.blanking import sweep
from everlog.blanking.plan import Plan
from everlog.blanking.terms import Terms
from everlog.errors import ArchiveDamaged, BadInput
from everlog.forget import choice, report
from everlog.forget.report import Forgotten
from everlog.home import Home
from everlog.index import tombstones, update
from everlog.index.filters import Filters
from everlog.index.tombstones import Tombstone, Tombstones
from everlog.index.update import Progress
from everlog.ingest import client_files
from everlog.ingest.report import Report

_TEXT_LENGTHS = range(3, 10_001)


def forget(
    home: Home,
    ids: list[str],
    text: str | None,
    filters: Filters,
    preview: bool,
    previewed: Forgotten | None,
    progress: Progress | None,
) -> Forgotten:
    _check(ids, text, filters)
    now = home.now(previewed.at if previewed else None)
    shown = previewed.records if previewed else None
    with home.guarded():
        if not previewed:
            _capture(home, text)
        with home.writer.writing(Report(), look=True):
            home.writer.drain(Report())
            if text:
                chosen = choice.Choice(Tombstone(), list(report.other_cases(home.index, text)))
            elif ids:
                chosen = choice.by_ids(home.index, [arguments.query(id) for id in ids], now, shown)
            else:
                chosen = choice.by_filters(home.index, filters, now, shown)
            plan = _plan(home, chosen.tombstone, text, progress)

            facts = choice.by_quotation(home.index, plan.found, now, shown)
            if facts.records:
                chosen.notices.append("Facts that quote the text go whole, wherever they stand.")

            going = [*chosen.tombstone.records, *plan.found.spans, *facts.records]
            changed = len(plan.streams) + len(plan.logs)
            found = report.describe(home.index, going, changed, chosen.notices)
            found.at, found.since, found.until = now, chosen.since, chosen.until
            found.notices += report.other_copies(home.archive)
            if shown is not None and not {*found.records} <= {*shown}:
                raise BadInput(
                    "More records match than the preview showed, so nothing was forgotten; "
                    "try again."
                )
            if not preview:
                if facts.records:
                    _destroy_facts(home, facts, found)
                    plan = _plan(home, chosen.tombstone, text, progress)
                _destroy(home, plan, chosen.tombstone, text, found, progress)
        if found.done and found.files:
            _capture(home, None)  # or the next turn would pay for checking the rewritten streams
        return found


def _plan(home: Home, chosen: Tombstone, text: str | None, progress: Progress | None) -> Plan:
    known = Tombstones()
    known.add(chosen)
    plan = Plan(home.archive, home.writer.ledger, known, text)
    names = plan.stamps if text or chosen.records else ()
    plan.make(names, {}, update.counter(progress, len(plan.stamps)))
    if plan.damage:
        raise ArchiveDamaged(f"Nothing was forgotten, since {next(iter(plan.damage.values()))}")
    return plan


def _destroy(
    home: Home,
    plan: Plan,
    chosen: Tombstone,
    text: str | None,
    found: Forgotten,
    progress: Progress | None,
) -> None:
    """The tombstone is written first, so that any later writer can finish the job."""
    if found.files:
        records = sorted(chosen.records + plan.found.records)
        tombstone = msgspec.structs.replace(
            plan.found, records=records, sessions=chosen.sessions, until=found.at
        )
        said = "Forgot a text in" if text else "Forgot"
        home.writer.add_tombstone(
            tombstone, f"{said} {display.count(len(found.records), 'record')}."
        )
        sweep.carry_out(plan, home.index, everywhere=True, progress=progress)
        home.writer.drain(Report())
    else:
        stores.purge(home.path)  # a prompt that is not captured yet may be in the spool
    found.done = True


def _destroy_facts(home: Home, facts: Tombstone, found: Forgotten) -> None:
    """A plan is for records or for a text, so the facts that quote a text get their own."""
    part = msgspec.structs.replace(found, records=facts.records)
    _destroy(home, _plan(home, facts, None, None), facts, None, part, None)


def _capture(home: Home, text: str | None) -> None:
    """Store the clients' new lines, since what was just pasted there is not stored yet.

    A home that has never followed the clients, such as an app's, does not start now. An empty
    one takes only the files that may hold `text`.
    """
    found = client_files.in_order(client_files.of_clients(home.path))[0]
    with home.writer.writing(Report()):
        ledger = home.writer.ledger
        follows = any(ledger.latest(file.path) for file in found)
        empty = not ledger.sizes()
    if follows or home.path == paths.find_home(None):
        home.capture(iter(found))
    elif empty and text:
        terms = Terms()
        terms.add(text)
        home.capture(file for file in found if terms.may_be_in_file(file))


def _check(ids: list[str], text: str | None, filters: Filters) -> None:
    given = [value for value in filters.values() if value is not None]
    # An unset shell variable must not widen the choice.
    if not all(value.strip() if isinstance(value, str) else value for value in (*ids, *given)):
        raise BadInput("An id or a filter is empty, so nothing was forgotten.")
    if bool(ids) + (text is not None) + bool(given) != 1:
        raise BadInput(
            "Say what to forget in one way: by ids, by a text, or by session, project or period."
        )
    if text is not None and (len(text) not in _TEXT_LENGTHS or tombstones.is_blank(text)):
        raise BadInput(
            f"A text to forget has from {_TEXT_LENGTHS[0]} to {_TEXT_LENGTHS[-1]:,} characters, "
            "not all of them blank."
        )
