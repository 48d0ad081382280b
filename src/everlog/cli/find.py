"""Commands that find and browse."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from everlog.cli import findings, options, render
from everlog.cli.options import open_memory
from everlog.recall import MODES

if TYPE_CHECKING:
    from everlog import Answer, Memory

# Any string is a valid query, `--force` too.
_ANY_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _caught_up(memory: "Memory", ask: Callable[[], "Answer"]) -> "Answer":
    behind = memory.catch_up()
    answer = ask()
    if behind:
        answer.stale = True
        answer.notices.append(behind)
    return answer


@click.command(context_settings=_ANY_TEXT)
@options.words("question", required=True)
@options.now
@options.filters
@options.paged(10)
@click.option("--mode", type=click.Choice(MODES), default="hybrid", show_default=True)
@click.option("--order", type=click.Choice(["time", "rank"]), default="time", show_default=True)
@click.option(
    "--also", multiple=True, metavar="TEXT", help="Another phrasing, or a guessed answer."
)
@click.option("--explain", is_flag=True, help="Show what each score is made of.")
@options.full
@options.as_json
def recall(question: str, as_json: bool, full: bool, **choices: Any) -> None:
    """Find the lines that answer a question, by time, words and meaning.

    \b
      everlog recall "that webhook fix from last Tuesday night"
      everlog recall "what did we do yesterday"
    """
    memory = open_memory()
    answer = _caught_up(memory, lambda: memory.recall(question, cwd=".", **choices))
    render.emit(answer if as_json else render.answer(answer, memory.zone, full))
    if answer.episodes and not as_json:
        click.secho("\nThe episode behind these hits:", bold=True)
        render.emit(findings.episodes(answer.episodes[:1], memory.zone, full))


@click.command(context_settings=_ANY_TEXT)
@options.words("text", required=True)
@click.option(
    "--regex",
    is_flag=True,
    help="TEXT is a Python regular expression. Scans the log; a slow one stops after 10 seconds.",
)
@options.filters
@options.paged(10)
@options.full
@options.prints(render.answer)
def search(memory: "Memory", text: str, **choices: Any) -> object:
    """Find the records that hold a word, path, error or phrase."""
    return _caught_up(memory, lambda: memory.search(text, **choices))


@click.command(context_settings=_ANY_TEXT)
@options.words("query")
@click.option("--looks", is_flag=True, help="Also commands that only read, such as cat and grep.")
@options.now
@options.session_filters
@options.paged(5)
@options.prints(render.commands)
def commands(memory: "Memory", query: str, **choices: Any) -> object:
    """Find how something was run before, and the last form that worked.

    \b
      everlog commands integration tests
    """
    for line in render.warnings(filter(None, [memory.catch_up()])):
        click.echo(line, err=True)
    return memory.commands(query, cwd=".", **choices)


@click.command()
@click.argument("id")
@options.number("--context", "-C", default=2, help="Records on each side. [default: 2]")
@options.prints(render.context)
def show(memory: "Memory", id: str, context: int) -> object:
    """Print a whole record with its surroundings."""
    return memory.show(id, context=context)


@click.command()
@click.option("--starred", is_flag=True, help="Only those with a star.")
@click.option("--tag", multiple=True, metavar="TAG", help="Only those with this tag.")
@options.filters
@options.paged(20)
@options.prints(render.sessions)
def sessions(memory: "Memory", **choices: Any) -> object:
    """List sessions, the most recently active first."""
    return memory.sessions(**choices)


@click.command()
@options.filters
@options.paged(50)
@click.option("--everything", is_flag=True, help="Thinking, tools and notices too.")
@options.full
@options.prints(render.answer)
def timeline(memory: "Memory", **choices: Any) -> object:
    """Read a session or a period in order."""
    return memory.timeline(**choices)


@click.command()
@options.prints(render.stats)
def stats(memory: "Memory") -> object:
    """Count the records, sessions and projects that are stored."""
    return memory.stats()
