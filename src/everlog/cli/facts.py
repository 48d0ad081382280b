"""The command for standing facts."""

import click

from everlog.cli import options, render, render_facts
from everlog.cli.options import open_memory


@click.command()
@click.option("--project", metavar="NAME", help="A project's name or folder. [default: this one]")
@click.option("--global", "only_global", is_flag=True, help="Global facts only, or add one.")
@click.option("--all", "everything", is_flag=True, help="The facts of every project.")
@click.option("--now", metavar="TIME", help="As they stood at this time.")
@click.option("--dismissed", is_flag=True, help="List the facts that were dismissed.")
@click.option("--explain", is_flag=True, help="Show the gate's scores.")
@options.paged(50)
@click.option("--add", metavar="TEXT", help="State a fact.")
@click.option("--pin", metavar="ID", help="Put a fact first, and keep it standing.")
@click.option("--dismiss", metavar="ID", help="Stop showing a fact.")
@click.option("--reset", metavar="ID", help="Undo a pin or a dismissal.")
@options.as_json
def facts(
    project: str | None,
    only_global: bool,
    everything: bool,
    now: str | None,
    dismissed: bool,
    explain: bool,
    limit: int,
    offset: int,
    as_json: bool,
    **changes: str | None,
) -> None:
    """List, add, pin or dismiss the facts that every session should know.

    \b
      everlog facts
      everlog facts --add "Releases go out on Tuesdays"
      everlog facts --dismiss 3f9a1c0b7d2e:41
    """
    asked = [(change, value) for change, value in changes.items() if value is not None]
    if len(asked) > 1:
        raise click.UsageError("Give only one of --add, --pin, --dismiss and --reset.")
    if sum((bool(project), only_global, everything)) > 1:
        raise click.UsageError("Give only one of --project, --global and --all.")
    memory = open_memory()
    cwd = None if only_global or everything else "."
    if not asked:
        found = memory.facts(
            project,
            cwd,
            now,
            scope="global" if only_global else None,
            limit=limit,
            offset=offset,
            dismissed=dismissed,
            explain=explain,
        )
        render.emit(found if as_json else render_facts.listing(found, memory.zone, offset))
        return
    ((change, value),) = asked
    marks = {"pin": memory.pin_fact, "dismiss": memory.dismiss_fact, "reset": memory.reset_fact}
    fact = marks[change](value) if change in marks else memory.add_fact(value, project, cwd)
    render.emit(fact if as_json else render_facts.changed(change, fact, memory.zone))
