"""The options that several commands share, and the memory that they open."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from everlog import config
from everlog.cli import render
from everlog.display import harmless
from everlog.origin import Origin
from everlog.sources import registry

if TYPE_CHECKING:
    from everlog import Memory

Decorator = Callable[[Any], Any]


class Settings(NamedTuple):
    home: str | None
    timezone: str | None


def open_memory() -> "Memory":
    """The chosen home, open until the command ends."""
    from everlog import Memory

    ctx = click.get_current_context()
    memory = ctx.with_resource(Memory(*ctx.obj))
    for warning in config.warnings(memory.home, registry.names):
        click.echo(f"everlog: {harmless(warning)}", err=True)
    return memory


def warn_of_notices(memory: "Memory") -> None:
    """Print, on standard error, the notices that the result had no place for."""
    for line in render.warnings(memory.take_notices()):
        click.echo(line, err=True)


def prints(lines: Callable[..., render.Lines]) -> Decorator:
    """For a command that takes the open memory and returns a result. It adds `--json`.

    `lines` is given the result, the user's time zone and, if the command has it, `full`.
    """

    def decorate(ask: Callable[..., object]) -> Any:
        @wraps(ask)
        def command(as_json: bool, **choices: Any) -> None:
            style = {"full": choices.pop("full")} if "full" in choices else {}
            memory = open_memory()
            found = ask(memory, **choices)
            render.emit(found if as_json else lines(found, memory.zone, **style))
            warn_of_notices(memory)

        return as_json(command)

    return decorate


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
full = click.option("--full", is_flag=True, help="Print whole records, not excerpts.")
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
now = click.option("--now", metavar="TIME", help="Answer as if it were this time.")
session_filters = together(
    click.option("--since", metavar="TIME", help="From this date, time or phrase on."),
    click.option("--until", metavar="TIME", help="Up to this time, or through this period."),
    click.option("--project", metavar="NAME", help="A project's name or folder."),
    click.option("--client", metavar="NAME", help="Such as claude-code, codex or chatgpt."),
    click.option("--session", metavar="ID", help="A session's id, or the start of it."),
)
filters = together(
    session_filters,
    click.option("--actor", metavar="NAME", help="Who spoke: user, assistant, a tool's name."),
    click.option("--type", metavar="TYPE", help="Such as text, thinking, action, result or note."),
    click.option("--origin", metavar="WHO", help=f"{', '.join(Origin)}."),
)


def number(*names: str, help: str, default: int | None = None) -> Decorator:
    """An option that takes a whole number from 0 on."""
    return click.option(*names, type=click.IntRange(min=0), default=default, metavar="N", help=help)


def paged(limit: int) -> Decorator:
    return together(
        number("--limit", default=limit, help=f"List at most N. [default: {limit}]"),
        number("--offset", default=0, help="Skip the first N."),
    )


def words(name: str, *, required: bool = False) -> Decorator:
    """An argument of several words, which need no quotes around them."""

    def join(ctx: click.Context, _: click.Parameter, parts: tuple[str, ...]) -> str:
        # A command that takes any text must still not take a mistyped option for a word.
        mistyped = [part for part in parts if part.startswith("--")]
        if ctx.ignore_unknown_options and mistyped and len(parts) > 1:
            raise click.NoSuchOption(mistyped[0], ctx=ctx)
        return " ".join(parts)

    return click.argument(name, nargs=-1, required=required, callback=join)


def confirmed(question: str, *, default: bool = False) -> bool:
    """Ask the user. Ctrl-C and the end of the input count as no."""
    try:
        return click.confirm(question, default=default, err=True)
    except click.Abort:
        click.echo(err=True)
        return False
