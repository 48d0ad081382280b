"""Commands for what the next session is told: the briefing, marks, notes and facts."""

import sys
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from everlog.briefing.now import PRIORITIES
from everlog.cli import options, render, render_facts
from everlog.cli.options import open_memory
from everlog.cli.remember import remember as remember
from everlog.display import harmless, moment, short_id

if TYPE_CHECKING:
    from everlog import Decision, Mark, Memory


_place_and_time = options.together(
    click.option("--project", metavar="NAME", help="[default: the one in this folder]"),
    click.option("--all", "everything", is_flag=True, help="Cover every project."),
    options.now,
)


def _here(elsewhere: bool) -> Path | None:
    return None if elsewhere else Path.cwd()


@click.command()
@_place_and_time
@options.as_json
def now(project: str | None, everything: bool, now: str | None, as_json: bool) -> None:
    """Show the time, your marks and the latest topics."""
    found = open_memory().now(project=project, cwd=_here(everything), now=now)
    render.emit(found if as_json else render.summary(found.text, found.notices))


@click.command()
@options.words("topic")
@click.option("--priority", "-p", type=click.Choice(PRIORITIES, case_sensitive=False))
@click.option("--flag/--unflag", default=None, help="Draw attention to it, or stop that.")
@click.option("--done/--reopen", default=None, help="Finish it. With no topic, list those too.")
@click.option("--global", "everywhere", is_flag=True, help="Show a new mark in every project.")
@options.as_json
def mark(
    topic: str,
    priority: str | None,
    flag: bool | None,
    done: bool | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Add or change a topic mark, by its words or id; or list the marks."""
    memory = open_memory()
    if topic:
        one = memory.mark(topic, priority=priority, flag=flag, done=done, cwd=_here(everywhere))
        render.emit(one if as_json else _marks([one], memory.zone))
    elif priority or flag is not None or done is False:
        raise click.UsageError("Name the topic, or the id, of the mark.")
    else:
        found = memory.marks(done=bool(done))
        render.emit(found if as_json else _marks(found, memory.zone))


@click.command()
@options.words("text")
@click.option("--actor", metavar="NAME", help="Who writes it. [default: the role]")
@click.option("--role", type=click.Choice(["user", "assistant"]), default="user")
@click.option("--project", metavar="NAME", help="A project's name or folder. [default: this one]")
@click.option("--global", "everywhere", is_flag=True, help="Tie it to no project.")
@options.as_json
def note(
    text: str, actor: str | None, role: str, project: str | None, everywhere: bool, as_json: bool
) -> None:
    """Leave a handoff note for the next session. Without TEXT, reads standard input."""
    if project and everywhere:
        raise click.UsageError("Give only one of --project and --global.")
    if text == "-" or not (text or sys.stdin.isatty()):
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip()
    record = open_memory().note(
        text, actor=actor, role=role, project=project, cwd=_here(everywhere)
    )
    render.emit(record if as_json else render.summary(f"Noted as {short_id(record.id)}."))


@click.command()
@_place_and_time
@click.option("--bytes", type=int, metavar="N", help="At most so long. [default: 6000]")
@options.as_json
def brief(
    project: str | None, everything: bool, now: str | None, bytes: int | None, as_json: bool
) -> None:
    """Show what a fresh session is told: how things stand, and the past."""
    found = open_memory().brief(project=project, cwd=_here(everything), now=now, bytes=bytes)
    text = found.text or "There is nothing to brief on yet."
    render.emit(found if as_json else render.summary(text, found.notices))


def _decisions(found: list["Decision"], zone: tzinfo) -> render.Lines:
    if not found:
        yield "No decisions."
    for one in found:
        where = render.dim(f"{harmless(one.project or 'no project')}  {short_id(one.id)}")
        yield f"{moment(one.ts, zone)}  {where}"
        yield f"  {harmless(one.sentence())}"


@click.command()
@options.words("query")
@options.session_filters
@options.paged(20)
@options.prints(_decisions)
def decisions(memory: "Memory", query: str, **choices: Any) -> object:
    """List what you answered, refused, approved and accepted.

    QUERY is words that a decision must hold.
    """
    return memory.decisions(query, **choices)


def _marks(marks: list["Mark"], zone: tzinfo) -> render.Lines:
    if not marks:
        yield "No marks."
    for one in marks:
        state = "done" if one.done else one.priority
        colour = {"critical": "red", "high": "yellow"}.get(state)
        where = f"  ({one.project_name})" if one.project else ""
        yield (
            f"{click.style(one.id[:8], dim=True)}  {one.ts.astimezone(zone):%Y-%m-%d %H:%M}  "
            f"{click.style(f'{state:8}', fg=colour)}  {'⚑ ' if one.flagged else ''}"
            f"{harmless(one.topic + where)}"
        )


@click.command()
@click.argument("question", nargs=-1)
@click.option("--project", metavar="NAME", help="A project's name or folder. [default: this one]")
@click.option("--global", "only_global", is_flag=True, help="Global facts only, or add one.")
@click.option("--all", "everything", is_flag=True, help="The facts of every project.")
@options.now
@click.option("--dismissed", is_flag=True, help="List the facts that were dismissed.")
@click.option("--explain", is_flag=True, help="Show the cue that made each a fact.")
@options.paged(50)
@click.option("--add", metavar="TEXT", help="State a fact.")
@click.option("--pin", metavar="ID", help="Put a fact first, and keep it standing.")
@click.option("--dismiss", metavar="ID", help="Stop showing a fact.")
@click.option("--reset", metavar="ID", help="Undo a pin or a dismissal.")
@options.as_json
def facts(
    question: tuple[str, ...],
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
      everlog facts "how do we release"
      everlog facts --add "Releases go out on Tuesdays"
      everlog facts --dismiss 3f9a1c0b7d2e:41
    """
    asked = [(change, value) for change, value in changes.items() if value is not None]
    if len(asked) > 1:
        raise click.UsageError("Give only one of --add, --pin, --dismiss and --reset.")
    if asked and question:
        raise click.UsageError("A question only lists facts. Put a text to add in quotes.")
    if sum((bool(project), only_global, everything)) > 1:
        raise click.UsageError("Give only one of --project, --global and --all.")
    memory = open_memory()
    cwd = None if only_global or everything else "."
    if not asked:
        found = memory.facts(
            project,
            cwd,
            now,
            question=" ".join(question),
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
