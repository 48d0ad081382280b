"""Commands that reconstruct files, commits and episodes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from everlog.cli import findings, options, render
from everlog.cli.options import open_memory
from everlog.display import harmless
from everlog.errors import BadInput, NotFound

if TYPE_CHECKING:
    from everlog import Memory

_MOMENT = "TIME|ID|HASH"
_of_a_file = options.together(
    click.argument("path"),
    click.option("--at", metavar=_MOMENT, help="A time, a record's id or a commit's hash."),
    click.option("--project", metavar="NAME", help="The project that PATH lies in."),
    click.option("--session", metavar="ID", help="As this session saw or changed it."),
)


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
        click.echo((harmless(text) if sys.stdout.isatty() else text).encode(), nl=False)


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
@options.prints(findings.history)
def history(memory: "Memory", path: str, **choices: Any) -> object:
    """List a file's changes, each with its diff and its prompt."""
    return memory.history(path, **choices)


@click.command()
@options.words("query")
@click.option("--everything", is_flag=True, help="Pushes, merges, checkouts and the like too.")
@options.session_filters
@options.paged(20)
@options.prints(findings.commits)
def commits(memory: "Memory", query: str, **choices: Any) -> object:
    """Find commits by hash, pull request or message, with their prompts."""
    return memory.commits(query, **choices)


@click.command()
@options.words("query")
@click.option("--status", type=click.Choice(["open", "resolved", "closed"]))
@click.option("--everything", is_flag=True, help="Routine slips and closed problems too.")
@click.option("--close", is_flag=True, help="Close the open episode with this id.")
@click.option("--reopen", is_flag=True, help="Open a closed one again.")
@click.option("--reason", metavar="TEXT", help="Why it is closed or opened again.")
@options.now
@options.session_filters
@options.paged(10)
@options.full
@options.prints(findings.episodes)
def episodes(
    memory: "Memory", query: str, close: bool, reopen: bool, reason: str | None, **choices: Any
) -> object:
    """List problems with their dead ends and fixes.

    QUERY is words that an episode must hold, or the id of one of its records.
    """
    if close and reopen:
        raise BadInput("--close and --reopen do not go together.")
    if close or reopen:
        return [memory.close_episode(query, reason or "", reopen=reopen)]
    if reason:
        raise BadInput("--reason goes with --close or --reopen.")
    return memory.episodes(query, **choices)


@click.command()
@options.words("project")
@options.now
@options.prints(findings.status)
def status(memory: "Memory", project: str, now: str | None) -> object:
    """Say where a project stands; by default, the one in this folder."""
    return memory.status(project, now=now)
