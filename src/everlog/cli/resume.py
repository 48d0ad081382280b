"""Commands that say where things stand."""

import sys
from collections.abc import Iterable
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

import click

from everlog import folders
from everlog.briefing.now import PRIORITIES
from everlog.cli import options, render
from everlog.cli.options import Command, open_memory

if TYPE_CHECKING:
    from everlog.briefing.marks import Mark


def _place_and_time(command: Command) -> Command:
    for option in (
        click.option("--now", metavar="TIME", help="As it stood at this time."),
        click.option("--all", "everything", is_flag=True, help="Cover every project."),
        click.option("--project", metavar="NAME", help="[default: the one in this folder]"),
    ):
        command = option(command)
    return command


def _here(elsewhere: bool) -> Path | None:
    return None if elsewhere else Path.cwd()


@click.command()
@_place_and_time
@options.as_json
def now(project: str | None, everything: bool, now: str | None, as_json: bool) -> None:
    """Show where we are: the time, your marks and the latest topics."""
    found = open_memory().now(project=project, cwd=_here(everything), now=now)
    render.emit(found if as_json else render.summary(found.text, found.notices))


@click.command()
@click.argument("topic", nargs=-1)
@click.option("--priority", "-p", type=click.Choice(PRIORITIES, case_sensitive=False))
@click.option("--flag/--unflag", default=None, help="Draw attention to it, or stop that.")
@click.option("--done/--reopen", default=None, help="Finish it. With no topic, list those too.")
@click.option("--global", "everywhere", is_flag=True, help="Show a new mark in every project.")
@options.as_json
def mark(
    topic: tuple[str, ...],
    priority: str | None,
    flag: bool | None,
    done: bool | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Add or change a topic mark, by its words or id; or list the marks."""
    memory = open_memory()
    if topic:
        one = memory.mark(
            " ".join(topic), priority=priority, flag=flag, done=done, cwd=_here(everywhere)
        )
        render.emit(one if as_json else _marks([one], memory.zone))
    elif priority or flag is not None or done is False:
        raise click.UsageError("Name the topic, or the id, of the mark.")
    else:
        found = memory.marks(done=bool(done))
        render.emit(
            found if as_json else _marks(found, memory.zone) if found else iter(["No marks."])
        )


@click.command()
@click.argument("text", nargs=-1)
@click.option("--actor", metavar="NAME", help="Who writes it. [default: the role]")
@click.option("--role", type=click.Choice(["user", "assistant"]), default="user")
@click.option("--global", "everywhere", is_flag=True, help="Tie it to no project.")
@options.as_json
def note(
    text: tuple[str, ...], actor: str | None, role: str, everywhere: bool, as_json: bool
) -> None:
    """Leave a handoff note for the next session. Without TEXT, reads standard input."""
    written = " ".join(text)
    if written == "-" or not (text or sys.stdin.isatty()):
        written = sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip()
    record = open_memory().note(written, actor=actor, role=role, cwd=_here(everywhere))
    render.emit(record if as_json else render.summary(f"Noted as {record.id[:12]}."))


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


def _marks(marks: Iterable["Mark"], zone: tzinfo) -> render.Lines:
    for one in marks:
        state = "done" if one.done else one.priority
        colour = {"critical": "red", "high": "yellow"}.get(state)
        where = f"  ({folders.project_name(one.project)})" if one.project else ""
        yield (
            f"{click.style(one.id[:8], dim=True)}  {one.ts.astimezone(zone):%Y-%m-%d %H:%M}  "
            f"{click.style(f'{state:8}', fg=colour)}  {'⚑ ' * one.flagged}"
            f"{render.harmless(one.topic + where)}"
        )
