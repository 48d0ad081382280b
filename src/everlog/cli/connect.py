"""Commands that wire Everlog into clients."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from everlog import config
from everlog.cli import options, render
from everlog.cli.options import open_memory
from everlog.errors import BadInput, Error, ModelUnavailable

if TYPE_CHECKING:
    from everlog.install import Wiring
    from everlog.install.doctor import Diagnosis

# Hooks embed a minute at a time. A whole history is waiting after setup.
_FIRST_EMBED_SECONDS = 6 * 3600
_STATES = {"ok": "green", "warning": "yellow", "problem": "red"}

_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
_clients = click.option(
    "--client",
    "clients",
    multiple=True,
    type=click.Choice(["claude-code", "codex", "gemini-cli", "cursor"]),
    help="Only this one. [default: all that are found]",
)


@click.command()
@_yes
@_clients
@options.as_json
def setup(yes: bool, clients: tuple[str, ...], as_json: bool) -> None:
    """Connect your assistants, and store their history. Safe to repeat."""
    from everlog import install
    from everlog.hooks import worker

    home = _home()
    plan = f"Their history goes into {home}, and the model for recall by meaning is fetched once."
    if not yes:
        _confirm(install.connect(home, clients, write=False), plan)
    memory = open_memory()
    wired = install.connect(home, clients, write=True)
    say: Callable[[render.Lines], None] = (lambda _: None) if as_json else render.emit
    say(_wirings(wired) if yes else _outcomes(wired))

    with render.progress("Storing the history") as progress:
        report = memory.sync(progress=progress)
    # A first sync reads years of files, and its odd lines would bury the steps that follow.
    say(render.report(msgspec.structs.replace(report, problems=[])))
    try:
        with render.progress("Getting the model ready"):
            embedded = memory.embed(limit=0)
        notices = embedded.notices
        if embedded.waiting:
            turns = render.count(embedded.waiting, "turn")
            notices.append(f"Embedding {turns} in the background; recall by words works already.")
    except ModelUnavailable as error:
        notices = [f"{error} Recall goes by words until `everlog embed` has run."]
    worker.start(home, _FIRST_EMBED_SECONDS)

    if any(wiring.changes for wiring in wired):
        notices.append("Restart any assistant that is running.")
    notices += [notice for wiring in wired for notice in wiring.notices]
    say(render.summary("`everlog doctor` checks all of this at any time.", notices))
    if as_json:
        render.emit({"home": str(home), "clients": wired, "report": report, "notices": notices})
    _fail_if_refused(wired)


@click.command()
@_yes
@_clients
@options.as_json
def uninstall(yes: bool, clients: tuple[str, ...], as_json: bool) -> None:
    """Take Everlog's hooks and server out of your assistants. The archive stays."""
    from everlog import install

    home = _home()
    kept = f"The memory in {home} is kept."
    # Unasked where nobody can answer: `setup` puts all of it back.
    if not yes and sys.stdin.isatty() and (plan := install.disconnect(home, clients, write=False)):
        _confirm(plan, kept)
        wired = install.disconnect(home, clients, write=True)
        lines = _outcomes(wired)
    else:
        wired = install.disconnect(home, clients, write=True)
        lines = iter([*(_wirings(wired) if wired else ["No assistant is connected."]), kept])
    render.emit({"home": str(home), "clients": wired} if as_json else lines)
    _fail_if_refused(wired)


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Check the wiring, the archive and the model, and name any mend."""
    from everlog.install.doctor import examine

    found = examine(_home(), click.get_current_context().obj.timezone)
    render.emit(found if as_json else _diagnosis(found))
    if problems := sum(check.state == "problem" for check in found.checks):
        raise Error(f"Found {render.count(problems, 'problem')}.")


@click.command()
def mcp() -> None:
    """Serve the memory to an assistant over standard input and output."""
    from everlog.hooks import worker
    from everlog.mcp import serve

    home = _home()
    # The worker embeds what the server has captured, also for a client that runs no hooks.
    serve(home, click.get_current_context().obj.timezone, lambda: worker.start(home))


def _home() -> Path:
    return config.find_home(click.get_current_context().obj.home)


def _confirm(plan: "list[Wiring]", more: str) -> None:
    for line in (*_wirings(plan), render.harmless(more)):
        click.echo(line, err=True)
    try:
        agreed = click.confirm("Go ahead?", default=sys.stdin.isatty(), err=True)
    except click.Abort:
        agreed = False
        click.echo(err=True)
    if not agreed:
        raise BadInput("Nothing was changed; --yes goes ahead without asking.")


def _fail_if_refused(wired: "list[Wiring]") -> None:
    if refused := [wiring.refused for wiring in wired if wiring.refused]:
        raise Error(f"{refused[0]} Correct that, then run this again.")


def _wirings(wired: "list[Wiring]") -> render.Lines:
    if not wired:
        yield "Found none of Claude Code, Codex, Gemini CLI and Cursor; --client names one anyway."
    for wiring in wired:
        idle = not wiring.changes and not wiring.refused
        yield click.style(wiring.title, bold=True) + ": connected already" * idle
        for change in wiring.changes:
            yield f"  {render.harmless(change.file)}"
            yield from (f"    {step}" for step in change.steps)
        if wiring.refused:
            yield click.style(f"  {render.harmless(wiring.refused)}", fg="red")


def _outcomes(wired: "list[Wiring]") -> render.Lines:
    """After the plan has been shown."""
    if changed := [wiring.title for wiring in wired if wiring.changes]:
        yield f"Changed the settings of {', '.join(changed)}."


def _diagnosis(found: "Diagnosis") -> render.Lines:
    for check in found.checks:
        state = click.style(f"{check.state:8}", fg=_STATES[check.state])
        yield f"{state} {check.name:12} {render.harmless(check.detail)}"
        if check.mend:
            yield f"{'':21} {render.harmless(check.mend)}"
