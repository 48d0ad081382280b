"""Commands that reconstruct files, commits and episodes."""

import sys
from pathlib import Path
from typing import Any

import click

from everlog.cli import findings, options, render
from everlog.cli.options import Command, open_memory
from everlog.errors import BadInput, NotFound

_MOMENT = "TIME|ID"


def _of_a_file(command: Command) -> Command:
    for decorate in (
        click.option("--session", metavar="ID", help="As this session saw or changed it."),
        click.option("--at", metavar=_MOMENT, help="A time, a phrase or a record's id."),
        click.argument("path"),
    ):
        command = decorate(command)
    return command


def _where_and_when(command: Command) -> Command:
    """The common filters, without those of a single record."""
    command = options.filters(command)
    given = command.__click_params__  # type: ignore[attr-defined]
    given[:] = [option for option in given if option.name not in ("actor", "type")]
    return command


@click.command()
@_of_a_file
@click.option("--lines", metavar="N-M", help="Only these lines.")
@click.option("--diff", "since", metavar=_MOMENT, help="What changed from then until --at.")
@click.option("--out", metavar="FILE", type=Path, help="Write to a new file.")
@options.as_json
def replay(
    path: str,
    lines: str | None,
    since: str | None,
    out: Path | None,
    as_json: bool,
    **moment: Any,
) -> None:
    """Print a file as it was.

    The text goes to standard output, and how well it is known to standard error.

    \b
      everlog replay src/auth.ts --at "3:17pm last Tuesday" --lines 40-45
      everlog replay src/auth.ts --diff yesterday
    """
    memory = open_memory()
    if since and lines:
        raise BadInput("--lines and --diff do not go together.")
    if since:
        compared = memory.diff(path, since, **moment)
        found, text, states = compared, compared.diff, [compared.before, compared.after]
    else:
        state = memory.replay(path, lines=lines, **moment)
        found, text, states = state, state.content, [state]  # type: ignore[assignment]
    if out and text is not None:
        _write_new(out.expanduser(), text)
    if as_json:
        render.emit(found)
        return
    for state in states:
        click.echo("\n".join(findings.state(state, memory.zone)), err=True)
    if text is None:
        raise NotFound("There is no whole text to compare." if since else "Nothing to print.")
    if not out:
        # Bytes, because click would strip colour codes from the file's own text.
        click.echo((render.harmless(text) if sys.stdout.isatty() else text).encode(), nl=False)


def _write_new(path: Path, text: str) -> None:
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except FileExistsError:
        raise BadInput(f"{path} exists, and was left as it is; name a new file.") from None


@click.command()
@_of_a_file
@click.option("--line", type=int, metavar="N", help="Who wrote this line, and why.")
@options.paged(20)
@options.as_json
def history(path: str, as_json: bool, **choices: Any) -> None:
    """List a file's changes, each with its diff and its prompt."""
    memory = open_memory()
    found = memory.history(path, **choices)
    render.emit(found if as_json else findings.history(found, memory.zone))


@click.command()
@click.argument("query", nargs=-1)
@click.option("--everything", is_flag=True, help="Pushes, merges, checkouts and the like too.")
@_where_and_when
@options.paged(20)
@options.as_json
def commits(query: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Find commits by hash or message, with their conversations."""
    memory = open_memory()
    found = memory.commits(" ".join(query), **choices)
    render.emit(found if as_json else findings.commits(found, memory.zone))


@click.command()
@click.argument("query", nargs=-1)
@click.option("--status", type=click.Choice(["open", "resolved"]))
@click.option("--now", metavar="TIME", help="As they stood at this time.")
@_where_and_when
@options.paged(10)
@click.option("--full", is_flag=True, help="Print whole records, not excerpts.")
@options.as_json
def episodes(query: tuple[str, ...], as_json: bool, full: bool, **choices: Any) -> None:
    """List problems with their dead ends and fixes.

    QUERY is words that an episode must hold, or the id of one of its records.
    """
    memory = open_memory()
    found = memory.episodes(" ".join(query), **choices)
    render.emit(found if as_json else findings.episodes(found, memory.zone, full))


@click.command()
@click.argument("project", nargs=-1)
@click.option("--now", metavar="TIME", help="As it stood at this time.")
@options.as_json
def status(project: tuple[str, ...], now: str | None, as_json: bool) -> None:
    """Say where a project stands; by default, the one in this folder."""
    memory = open_memory()
    found = memory.status(" ".join(project), now=now)
    render.emit(found if as_json else findings.status(found, memory.zone))
