"""Commands that store, rebuild and give back."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from everlog.cli import options, render
from everlog.cli.options import open_memory
from everlog.display import count, harmless
from everlog.errors import ArchiveDamaged, BadInput, Error
from everlog.export import FORMATS

if TYPE_CHECKING:
    from everlog import Report

_FORMAT_OF = {".jsonl": "jsonl", ".html": "html", ".htm": "html"}


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"]),
    help="How to read a date such as 01/02/2026, where the file does not tell.",
)
@options.as_json
def ingest(paths: tuple[str, ...], date_order: str | None, as_json: bool) -> None:
    """Store the conversations in files, folders or archives. `-` is standard input."""
    given = [sys.stdin.buffer if path == "-" else path for path in dict.fromkeys(paths)]
    report = _run("Ingesting", as_json, open_memory().ingest, given, date_order=date_order)
    if not (report.files or report.unchanged or report.excluded):
        raise BadInput("No conversation was found there.")


@click.command()
@click.option(
    "--with",
    "place",
    metavar="PLACE",
    help="Then exchange the archive with another home, a shared folder or HOST:PATH.",
)
@options.as_json
def sync(place: str | None, as_json: bool) -> None:
    """Store what is new in the clients' own folders."""
    _run("Syncing", as_json, open_memory().sync, place)


@click.command()
@options.as_json
def reparse(as_json: bool) -> None:
    """Recreate records from all the originals."""
    _run("Reparsing", as_json, open_memory().reparse)


def _run(
    label: str, as_json: bool, job: Callable[..., "Report"], *arguments: Any, **choices: Any
) -> "Report":
    with render.progress(label) as progress:
        report = job(*arguments, progress=progress, **choices)
    render.emit(report if as_json else _lines(report))
    if failed := sum(skip.failed for skip in report.skipped):
        raise Error(f"{count(failed, 'file')} could not be read; the rest is stored.")
    return report


def _lines(report: "Report") -> Iterator[str]:
    from everlog.exchange.report import Exchanged

    first, *rest = render.report(report)
    yield first
    if isinstance(report, Exchanged):
        yield f"{count(report.received, 'archive file')} received, {report.sent:,} sent."
    yield from rest


@click.command()
@click.option("--model", metavar="NAME", help="default, multilingual, a hub name or a folder.")
@click.option("--reranker", is_flag=True, help="Also fetch the model that reranks the best hits.")
@options.number("--limit", help="Stop after N turns.")
@options.as_json
def embed(as_json: bool, **choices: Any) -> None:
    """Add recall by meaning. Fetches the model on first use."""
    with render.progress("Embedding", first="Getting the model ready") as progress:
        done = open_memory().embed(progress=progress, **choices)
    line = f"Embedded {count(done.embedded, 'turn')} with {done.model}; {done.waiting:,} to go."
    render.emit(done if as_json else render.summary(line, done.notices))


@click.command()
@click.option(
    "--to", required=True, metavar="DIR", help="Each file goes to its own path below DIR."
)
@options.as_json
def restore(to: str, as_json: bool) -> None:
    """Give back every ingested file, byte for byte."""
    done = open_memory().restore(to)
    line = f"Restored {count(len(done.files), 'file')} below {to}."
    render.emit(done if as_json else render.summary(line, done.problems))
    if done.problems:
        raise ArchiveDamaged(f"{count(len(done.problems), 'file')} could not be restored.")


@click.command()
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="[default: markdown, or what the name of a .jsonl or .html file says]",
)
@click.option(
    "--mask/--no-mask", default=None, help="Hide likely credentials. [default: only in HTML]"
)
@click.option("--out", "-o", type=Path, metavar="FILE", help="Write here, not to standard output.")
@options.filters
def export(format: str | None, out: Path | None, **choices: Any) -> None:
    """Write a session or a period as Markdown, JSONL or one HTML page."""
    format = format or _FORMAT_OF.get(out.suffix.lower() if out else "", "markdown")
    memory = open_memory()
    pieces = memory.export(format, **choices)
    options.warn_of_notices(memory)
    if out:
        out.touch(0o600)  # a new file is private, like the archive
        with out.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
    else:
        sys.stdout.writelines(map(harmless, pieces) if sys.stdout.isatty() else pieces)


@click.command()
@options.as_json
def rebuild(as_json: bool) -> None:
    """Recreate the index from the log."""
    with render.progress("Rebuilding") as progress:
        stats = open_memory().rebuild(progress=progress)
    line = f"Indexed {count(stats.records, 'record')}."
    render.emit(stats if as_json else render.summary(line, stats.notices))
