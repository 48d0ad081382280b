"""Commands that verify, forget, find secrets and back up."""

import sys
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any

import click

from everlog import display
from everlog.cli import options, render
from everlog.cli.options import open_memory
from everlog.display import count, harmless, short_id
from everlog.errors import ArchiveDamaged, BadInput

if TYPE_CHECKING:
    from everlog import Forgotten, Memory, Secret, Verified

_SHOWN = 5
_MOST_PROBLEMS = 50
_LISTED_IDS = 6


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
        raise ArchiveDamaged(f"Found {count(len(found.problems), 'problem')}; {advice}.")


def _findings(found: "Verified") -> render.Lines:
    for problem in found.problems[:_MOST_PROBLEMS]:
        yield harmless(f"{problem.file}: {problem.reason}")
    yield from map(harmless, found.repaired)
    checked = f"{count(found.files, 'file')} and {count(found.records, 'record')}"
    verdict = "" if found.problems else ": all sound"
    yield from render.summary(f"Checked {checked}{verdict}.", found.notices)


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--text", metavar="TEXT", help="Blank this wherever it stands. `-` reads standard input."
)
@options.filters
@options.yes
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
        if as_json or not options.confirmed("Destroy this for good?"):
            raise BadInput("Nothing was forgotten; add --yes to go ahead.")
    done = run("Forgetting", previewed=found)
    line = f"Forgot {_extent(done, memory.zone, text)}." if done.files else "Nothing matches."
    notices = [] if found else [*_bounds(done, memory.zone), *done.notices]
    if done.files:
        notices.append("Backups and your assistants' own files still have it.")
    render.emit(done if as_json else render.summary(line, notices))


def _read_text() -> str:
    """Read the text from standard input, which keeps it out of the shell's history."""
    if sys.stdin.isatty():
        return str(click.prompt("Text to forget", hide_input=True, err=True))
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace").rstrip("\r\n")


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
        yield harmless(f"{short_id(id)}  {when}  {record.actor}: {words}")
    if len(found.records) > _SHOWN:
        yield f"and {len(found.records) - _SHOWN:,} more"
    if found.projects:
        yield harmless(f"Projects: {display.some(found.projects, _SHOWN)}")
    yield from render.summary(
        f"This would forget {_extent(found, memory.zone, text)}.", found.notices
    )


def _bounds(found: "Forgotten", zone: tzinfo) -> list[str]:
    named = (("from", found.since), ("before", found.until))
    parts = [f"{word} {ts.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}" for word, ts in named if ts]
    return [f"Period: {', '.join(parts)}."] if parts else []


def _extent(found: "Forgotten", zone: tzinfo, text: str | None) -> str:
    what = ("the text in " if text else "") + count(len(found.records), "record")
    if found.first and found.last:
        days = _days(found.first, found.last, zone)
        what += f" of {count(found.sessions, 'session')} ({days})"
    return f"{what}, in {count(found.files, 'file')} of the archive"


def _secret_lines(found: "list[Secret]", zone: tzinfo) -> render.Lines:
    if not found:
        yield "No likely credentials."
        return
    for secret in found:
        days = _days(secret.first, secret.last, zone)
        what = f"{click.style(secret.kind, bold=True)}  {harmless(secret.masked)}"
        yield f"{click.style(days, fg='cyan')}  {what}  {secret.length:,} characters"
        ids = [short_id(id) for id in secret.records]
        yield f"  {display.some(ids, _LISTED_IDS, ' ')}"
    yield (
        "\nRevoke any that is real. `everlog show ID` prints it, "
        "and `everlog forget --text` removes it everywhere."
    )


@click.command()
@options.filters
@options.prints(_secret_lines)
def secrets(memory: "Memory", **filters: Any) -> object:
    """List likely credentials, masked, with the records that hold them."""
    return memory.secrets(**filters)


@click.command()
@click.argument("file")
@click.option(
    "--recipient", "-r", multiple=True, metavar="KEY", help="Encrypt to this age or SSH public key."
)
@click.option(
    "--passphrase", "-p", "asks", is_flag=True, help="Ask for one, or read it from standard input."
)
@click.option("--restore", is_flag=True, help="Fill an empty home from FILE.")
@click.option("--identity", "-i", metavar="KEYFILE", help="The private key to restore with.")
@options.as_json
def backup(
    file: str,
    recipient: tuple[str, ...],
    asks: bool,
    restore: bool,
    identity: str | None,
    as_json: bool,
) -> None:
    """Write the whole memory to one file, or restore it from one."""
    if recipient if restore else identity:
        raise BadInput("--recipient is for writing a backup, and --identity for --restore.")
    passphrase = _passphrase(confirm=not restore) if asks else None
    if restore:
        _restore(file, identity, passphrase, as_json)
        return
    with render.progress("Backing up") as progress:
        done = open_memory().backup(
            file, recipients=recipient, passphrase=passphrase, progress=progress
        )
    how = "encrypted" if done.encrypted else "not encrypted"
    line = f"Wrote {done.file}: {display.size(done.bytes)}, {how}."
    render.emit(done if as_json else render.summary(line))


def _restore(file: str, identity: str | None, passphrase: str | None, as_json: bool) -> None:
    from everlog import Memory

    home, timezone = click.get_current_context().obj
    with (
        render.progress("Restoring") as progress,
        Memory.from_backup(
            file, home, timezone, identity=identity, passphrase=passphrase, progress=progress
        ) as memory,
    ):
        stats = memory.stats()
    line = (
        f"Restored {count(stats.records, 'record')} into {stats.home}; "
        "`everlog setup` connects your assistants."
    )
    render.emit(stats if as_json else render.summary(line, stats.notices))


def _passphrase(*, confirm: bool) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True))


def _days(first: datetime, last: datetime, zone: tzinfo) -> str:
    return " to ".join(sorted({str(moment.astimezone(zone).date()) for moment in (first, last)}))
