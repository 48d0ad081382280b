"""Commands that find secrets and back up."""

import sys
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import click

from everlog.cli import options, render
from everlog.cli.options import open_memory
from everlog.errors import BadInput

if TYPE_CHECKING:
    from everlog.secrets.listing import Secret

_LISTED_IDS = 6


@click.command()
@options.filters
@options.as_json
def secrets(as_json: bool, **filters: Any) -> None:
    """List likely credentials, masked, with the records that hold them."""
    memory = open_memory()
    found = memory.secrets(**filters)
    render.emit(found if as_json else _listing(found, memory.zone))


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
    line = f"Wrote {done.file}: {done.bytes / 1e6:,.1f} MB, {how}."
    render.emit(done if as_json else render.summary(line))


def _restore(file: str, identity: str | None, passphrase: str | None, as_json: bool) -> None:
    from everlog.memory import Memory

    home, timezone = click.get_current_context().obj
    with (
        render.progress("Restoring") as progress,
        Memory.from_backup(
            file, home, timezone, identity=identity, passphrase=passphrase, progress=progress
        ) as memory,
    ):
        stats = memory.stats()
    line = (
        f"Restored {render.count(stats.records, 'record')} into {stats.home}; "
        "`everlog setup` connects your assistants."
    )
    render.emit(stats if as_json else render.summary(line, stats.notices))


def _passphrase(*, confirm: bool) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True))


def _listing(found: "list[Secret]", zone: tzinfo) -> render.Lines:
    if not found:
        yield "No likely credentials."
        return
    for secret in found:
        days = sorted(
            {str(moment.astimezone(zone).date()) for moment in (secret.first, secret.last)}
        )
        what = f"{click.style(secret.kind, bold=True)}  {render.harmless(secret.masked)}"
        yield f"{click.style(' to '.join(days), fg='cyan')}  {what}  {secret.length:,} characters"
        ids = " ".join(id[:12] for id in secret.records[:_LISTED_IDS])
        more = len(secret.records) - _LISTED_IDS
        yield f"  {ids}" + f" and {more:,} more" * (more > 0)
    yield (
        "\nRevoke any that is real. `everlog show ID` prints it, "
        "and `everlog forget --text` removes it everywhere."
    )
