"""What several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from everlog import config
from everlog.cli import render

if TYPE_CHECKING:
    from everlog.memory import Memory

Command = TypeVar("Command", bound=Callable[..., Any])


class Settings(NamedTuple):
    home: str | None
    timezone: str | None


def open_memory() -> "Memory":
    """The chosen home, open until the command ends."""
    from everlog.memory import Memory

    ctx = click.get_current_context()
    memory = ctx.with_resource(Memory(*ctx.obj))
    for warning in config.warnings(memory.home):
        click.echo(f"everlog: {render.harmless(warning)}", err=True)
    return memory


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def as_json(command: Command) -> Command:
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def filters(command: Command) -> Command:
    decorate: Callable[[Command], Command] = _together(
        click.option("--since", metavar="TIME", help="From this date, time or phrase on."),
        click.option("--until", metavar="TIME", help="Up to this time, or through this period."),
        click.option("--project", metavar="NAME", help="A project's name or folder."),
        click.option("--client", metavar="NAME", help="Such as claude-code, codex or chatgpt."),
        click.option("--session", metavar="ID", help="A session's id, or the start of it."),
        click.option("--actor", metavar="NAME", help="Who spoke: user, assistant, a tool's name."),
        click.option("--type", metavar="TYPE", help="text, thinking, action, result or meta."),
    )
    return decorate(command)


def paged(limit: int) -> Callable[[Command], Command]:
    count = click.IntRange(min=0)
    return _together(
        click.option(
            "--limit",
            type=count,
            default=limit,
            metavar="N",
            help=f"At most so many. [default: {limit}]",
        ),
        click.option("--offset", type=count, default=0, metavar="N", help="Skip so many."),
    )
