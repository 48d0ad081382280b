"""The command that stores a curated fact."""

from collections.abc import Iterator
from datetime import tzinfo

import click

from everlog import Remembered
from everlog.cli import options, render, render_facts
from everlog.cli.options import open_memory


@click.command()
@click.argument("statement")
@click.option(
    "--kind",
    required=True,
    type=click.Choice(["rule", "decision", "preference", "personal", "to-do"]),
)
@click.option("--quote", required=True, metavar="TEXT", help="The user's words, copied exactly.")
@click.option(
    "--scope",
    type=click.Choice(["project", "global"]),
    help="[default: global for a personal fact, or else the project]",
)
@click.option("--replaces", multiple=True, metavar="ID", help="A fact that no longer holds.")
@click.option("--closes", multiple=True, metavar="ID", help="A to-do that is done.")
@click.option("--project", metavar="NAME", help="[default: that of the quoted conversation]")
@click.option("--session", metavar="ID", help="Look for the quotation in this session first.")
@options.as_json
def remember(
    statement: str,
    kind: str,
    quote: str,
    scope: str | None,
    replaces: tuple[str, ...],
    closes: tuple[str, ...],
    project: str | None,
    session: str | None,
    as_json: bool,
) -> None:
    """Store a one-line fact, if the user typed or accepted the quotation.

    \b
      everlog remember "Use pnpm, never npm" --kind rule --quote "we only use pnpm here"
    """
    memory = open_memory()
    done = memory.remember(
        statement,
        kind=kind,
        quote=quote,
        scope=scope,
        replaces=replaces,
        closes=closes,
        project=project,
        session=session,
    )
    render.emit(done if as_json else _lines(done, memory.zone))


def _lines(done: Remembered, zone: tzinfo) -> Iterator[str]:
    if done.fact:
        yield from render_facts.changed("remember", done.fact, zone)
    else:
        for fact in done.retired:
            yield from render_facts.changed("close", fact, zone)
    for fact in done.near:
        yield from render_facts.changed("near", fact, zone)
    yield from done.notices
