"""Commands that verify and forget."""

import sys
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import click

from everlog.cli import options, render
from everlog.cli.options import open_memory
from everlog.errors import ArchiveDamaged, BadInput

if TYPE_CHECKING:
    from everlog.forget.report import Forgotten
    from everlog.integrity.verify import Verified
    from everlog.memory import Memory

_SHOWN = 5
_MOST_PROBLEMS = 50


@click.command()
@click.option("--repair", is_flag=True, help="Recreate what can be; set damaged bytes aside.")
@options.as_json
def verify(repair: bool, as_json: bool) -> None:
    """Check the originals, the log and the index against each other."""
    with render.progress("Verifying") as progress:
        found = open_memory().verify(repair=repair, progress=progress)
    render.emit(found if as_json else _findings(found))
    if found.problems:
        advice = "only a backup can help" if repair else "run `everlog verify --repair`"
        raise ArchiveDamaged(f"Found {render.count(len(found.problems), 'problem')}; {advice}.")


def _findings(found: "Verified") -> render.Lines:
    for problem in found.problems[:_MOST_PROBLEMS]:
        yield render.harmless(f"{problem.file}: {problem.reason}")
    yield from map(render.harmless, found.repaired)
    checked = f"{render.count(found.files, 'file')} and {render.count(found.records, 'record')}"
    verdict = "" if found.problems else ": all sound"
    yield from render.summary(f"Checked {checked}{verdict}.", found.notices)


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--text", metavar="TEXT", help="Blank this wherever it stands. `-` reads standard input."
)
@options.filters
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--preview", is_flag=True, help="Only say what would go.")
@options.as_json
def forget(
    ids: tuple[str, ...], text: str | None, yes: bool, preview: bool, as_json: bool, **filters: Any
) -> None:
    """Destroy records, a session, a project, a period or a text, for good."""
    if text == "-":
        text = _read_text()
    memory = open_memory()

    def run(label: str, **how: Any) -> "Forgotten":
        with render.progress(label) as progress:
            return memory.forget(ids, text=text, progress=progress, **how, **filters)

    found = None
    if preview or not yes:
        found = run("Looking", preview=True)
        render.emit(found if as_json else _preview(found, memory, text))
        if preview or not found.files:
            return
        if as_json or not _confirmed():
            raise BadInput("Nothing was forgotten; add --yes to go ahead.")
    done = run("Forgetting", previewed=found)
    line = f"Forgot {_extent(done, memory.zone, text)}." if done.files else "Nothing matches."
    notices = [] if found else [*_bounds(done, memory.zone), *done.notices]
    if done.files:
        notices.append("Backups and your assistants' own files still have it.")
    render.emit(done if as_json else render.summary(line, notices))


def _read_text() -> str:
    """Which keeps a secret out of the shell's history."""
    if sys.stdin.isatty():
        return str(click.prompt("Text to forget", hide_input=True, err=True))
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace").rstrip("\r\n")


def _confirmed() -> bool:
    try:
        return click.confirm("Destroy this for good?", err=True)
    except click.Abort:
        return False


def _preview(found: "Forgotten", memory: "Memory", text: str | None) -> render.Lines:
    yield from _bounds(found, memory.zone)
    if not found.files:
        yield from render.summary("Nothing matches.", found.notices)
        return
    for id in found.records[:_SHOWN]:
        record = memory.show(id, context=0).record
        # An assistant may be running this, and would write the words into its transcript again.
        words = " ".join(record.text[:200].split())[:70] if sys.stdout.isatty() else record.type
        when = f"{record.ts.astimezone(memory.zone):%Y-%m-%d %H:%M}"
        yield render.harmless(f"{id[:12]}  {when}  {record.actor}: {words}")
    if len(found.records) > _SHOWN:
        yield f"and {len(found.records) - _SHOWN:,} more"
    if found.projects:
        more = f" and {len(found.projects) - _SHOWN:,} more" if found.projects[_SHOWN:] else ""
        yield render.harmless(f"Projects: {', '.join(found.projects[:_SHOWN])}{more}")
    yield from render.summary(
        f"This would forget {_extent(found, memory.zone, text)}.", found.notices
    )


def _bounds(found: "Forgotten", zone: tzinfo) -> list[str]:
    named = (("from", found.since), ("before", found.until))
    parts = [f"{word} {ts.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}" for word, ts in named if ts]
    return [f"Period: {', '.join(parts)}."] if parts else []


def _extent(found: "Forgotten", zone: tzinfo, text: str | None) -> str:
    what = ("the text in " if text else "") + render.count(len(found.records), "record")
    if found.first and found.last:
        days = sorted({str(moment.astimezone(zone).date()) for moment in (found.first, found.last)})
        what += f" of {render.count(found.sessions, 'session')} ({' to '.join(days)})"
    return f"{what}, in {render.count(found.files, 'file')} of the archive"
