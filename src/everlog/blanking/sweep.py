"""Apply the tombstones to this home. All of it runs inside `Writer.writing`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from everlog import disk, stores
from everlog.archive import Archive
from everlog.archive.rewrite import Rewrite
from everlog.blanking import growth, history_lines
from everlog.index import Index, amend, renew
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

    applied, plan = Applied.load(archive.home), Plan(archive, ledger, known)
    new = not applied.tombstones >= set(known.ids)
    names = {name for name, stamp in plan.stamps.items() if new or applied.files.get(name) != stamp}
    names |= set(map(archive.name, suspects))
    plan.make(names | history_lines.evidence(archive, names, suspects, plan.stamps), suspects)
    for damage in plan.damage.values():
        index.notice(f"Forgotten text may remain: {damage}")
    carry_out(plan, index, everywhere=new)
    return Tombstone(spans=plan.found.spans) if plan.logs and plan.found.spans else None


def carry_out(
    plan: "Plan", index: Index, *, everywhere: bool, progress: Progress | None = None
) -> None:
    """Rewrite the plan's files. If the log changes, or with `everywhere`, purge what is derived."""
    archive, ledger, rewrite = plan.archive, plan.ledger, Rewrite(plan.archive)
    for copy in plan.streams:
        rewrite.write(copy.path, copy.packed())
    changes = amend.Changes()
    for name in plan.logs:
        rewrite.write(archive.root / name, plan.lines(name, changes.add))

    deep = everywhere or bool(plan.logs)
    in_place = deep and amend.suffices(index, changes)
    if deep:
        disk.remove(Applied.path(archive.home))  # until all is done, the next use starts again
    if deep or rewrite.names:
        ledger.purge(rewrite.names)
        rewrite.commit()
        ledger.reconcile(archive.stream_names(archive.machine))
    if deep:
        if in_place:
            amend.apply(index, changes, plan.logs)
        else:
            renew.rebuild(index, progress, forgetting=True)
        # Only now: whoever was preparing a view from the old index has finished.
        stores.purge(archive.home)
        for path in archive.aside.glob("*"):
            disk.truncate(path, 0)  # the name still tells `verify` that the damage is known

    known = Tombstones()
    known.refresh(index)
    # Another machine's file may have been replaced meanwhile, and is then looked at again.
    for name, stamp in archive.stamps().items():
        if name in rewrite.names or name.startswith(f"{archive.machine}/"):
            plan.stamps[name] = stamp
    Applied(set(known.ids), plan.stamps).save(archive.home)
