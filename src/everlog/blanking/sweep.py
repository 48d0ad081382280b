"""Apply the tombstones to this home. All of it runs inside `Writer.writing`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from everlog import stores
from everlog.archive import Archive, disk
from everlog.archive.drafts import Drafts
from everlog.blanking import growth
from everlog.index import Index, renew, tombstones
from everlog.index.tombstones import Applied, Tombstone, Tombstones
from everlog.index.update import Progress
from everlog.ingest.ledger import Ledger
from everlog.ingest.source import SourceFile

if TYPE_CHECKING:
    from everlog.blanking.plan import Plan


def sweep(
    archive: Archive, index: Index, ledger: Ledger, suspects: Mapping[Path, SourceFile | None]
) -> Tombstone | None:
    """Look at every file if a tombstone is new, and otherwise at those that have changed.

    If that finds further copies in the log, the caller must write the tombstone that is returned:
    other machines may have indexed those lines already, and have to learn that they changed.
    """
    known = Tombstones()
    known.refresh(index)
    if suspects:
        suspects = {
            path: source
            for path, source in suspects.items()
            if not source or growth.may_repeat(path, source, texts=bool(known.texts))
        }
        if not suspects:
            return None
    from everlog.blanking.plan import Plan  # most turns end above, and do not pay for loading it

    swept, stamps = Applied.load(archive.home), dict(tombstones.stamps(archive))
    new = not swept.tombstones >= set(known.ids)
    names = {name for name, stamp in stamps.items() if new or swept.files.get(name) != stamp}
    plan = Plan(archive, known).make(names | set(map(archive.name, suspects)), suspects, ledger)
    for damage in plan.damage.values():
        index.notice(f"Forgotten text may remain: {damage}")
    carry_out(archive, index, ledger, plan, stamps, everywhere=new)
    return Tombstone(spans=plan.news.spans) if plan.logs and plan.news.spans else None


def carry_out(
    archive: Archive,
    index: Index,
    ledger: Ledger,
    plan: "Plan",
    stamps: dict[str, tombstones.Stamp],
    *,
    everywhere: bool,
    progress: Progress | None = None,
) -> None:
    """`stamps` are those of the files before the plan read them."""
    drafts = Drafts(archive)
    for copy in plan.streams:
        drafts.write(copy.path, copy.packed())
    for name in plan.logs:
        drafts.write(archive.root / name, plan.lines(name))

    deep = everywhere or bool(plan.logs)
    if deep:
        disk.remove(Applied.path(archive.home))  # until all is done, the next use starts again
    if deep or drafts.names:
        _leave_ledger(archive, ledger, drafts.names)
        drafts.commit()
        ledger.reconcile(archive.streams(archive.machine))
    if deep:
        renew.rebuild(index, progress, forgetting=True)
        # Only now: whoever was preparing a view from the old index has finished.
        stores.purge(archive.home)
        for path in archive.aside.glob("*"):
            disk.truncate(path, 0)  # the name still tells `verify` that the damage is known

    known = Tombstones()
    known.refresh(index)
    # Another machine's file may have been replaced meanwhile, and is then looked at again.
    own_prefix = f"{archive.machine}/"
    for name, stamp in tombstones.stamps(archive):
        if name in drafts.names or name.startswith(own_prefix):
            stamps[name] = stamp
    Applied(set(known.ids), stamps).save(archive.home)


def _leave_ledger(archive: Archive, ledger: Ledger, names: list[str]) -> None:
    """Its cursors hold text, and offsets that are about to move."""
    own_prefix = f"{archive.machine}/"
    for name in {*names, *(name for name in ledger.sizes() if not name.startswith(own_prefix))}:
        ledger.drop(name)
    ledger.db.execute("DELETE FROM workspaces; COMMIT; PRAGMA synchronous = FULL; VACUUM")
    renew.flush(ledger.db)
    ledger.db.execute("PRAGMA synchronous = NORMAL; BEGIN")
