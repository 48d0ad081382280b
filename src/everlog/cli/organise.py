"""Commands that keep sessions in order, and count what they used."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from everlog import display
from everlog.cli import options, render

if TYPE_CHECKING:
    from everlog import Memory, TokenUse

_COUNTS = ("input", "cached", "output")
_GROUPS = ("day", "project", "model", "client")
_MISSING = {"day": "(undated)", "project": "(no project)"}


@click.command()
@click.argument("session")
@click.option("--name", metavar="TEXT", help='Its new title; "" brings its own back.')
@click.option("--star/--unstar", default=None, help="Give it a star, or take that away.")
@click.option("--tag", multiple=True, metavar="TAG", help="Add this tag.")
@click.option("--untag", multiple=True, metavar="TAG", help="Remove this tag.")
@options.prints(lambda found, zone: render.sessions([found], zone))
def label(memory: Memory, session: str, **changes: Any) -> object:
    """Rename, star or tag a session, given by its id or the start of it.

    \b
      everlog label 3f2a9c --name "Webhook retries" --star --tag payments
      everlog sessions --starred --tag payments
    """
    return memory.label(session, **changes)


@click.command()
@click.option(
    "--by",
    multiple=True,
    type=click.Choice(_GROUPS),
    default=_GROUPS[:3],
    help="What to group by; give it once for each. [default: day, project and model]",
)
@options.session_filters
@options.as_json
def tokens(by: tuple[str, ...], as_json: bool, **filters: Any) -> None:
    """Count the tokens used, by day, project and model.

    \b
      everlog tokens --since "last week"
      everlog tokens --by model
    """
    memory = options.open_memory()
    found = memory.tokens(by, **filters)
    render.emit(found if as_json else _table(found, list(dict.fromkeys(by))))
    options.warn_of_notices(memory)


def _table(found: list[TokenUse], by: list[str]) -> render.Lines:
    if not found:
        yield "No token counts. Not every client writes them into its transcripts."
        return
    rows = [[name.capitalize() for name in (*by, *_COUNTS)]]
    for use in found:
        counts = (f"{getattr(use, name):,}" for name in _COUNTS)
        rows.append([*(_cell(use, group) for group in by), *counts])
    sums = (f"{sum(getattr(use, name) for use in found):,}" for name in _COUNTS)
    rows.append(["Total", *[""] * (len(by) - 1), *sums])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for n, row in enumerate(rows):
        cells = (
            cell.ljust(width) if column < len(by) else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield click.style("  ".join(cells), bold=n in (0, len(rows) - 1))
    yield render.dim("Cached tokens are part of the input.")


def _cell(use: TokenUse, group: str) -> str:
    value = getattr(use, group) or _MISSING.get(group, "(unknown)")
    return display.harmless(" ".join(str(value).split()))
