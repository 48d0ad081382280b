"""Commands that connect assistants and the browser to the memory."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from everlog import paths
from everlog.cli import curation, options, render
from everlog.cli.options import Settings, open_memory
from everlog.display import count, harmless
from everlog.errors import BadInput, Error, ModelUnavailable
from everlog.sources import registry

if TYPE_CHECKING:
    from everlog import Memory
    from everlog.install import Connection
    from everlog.install.doctor import Diagnosis

# Hooks embed a minute at a time. A whole history is waiting after setup.
_FIRST_EMBED_SECONDS = 6 * 3600
_STATES = {"ok": "green", "warning": "yellow", "problem": "red"}
_CONNECTABLE = [client for client in registry.clients() if client.wiring]

_clients = click.option(
    "--client",
    "clients",
    multiple=True,
    type=click.Choice([client.name for client in _CONNECTABLE]),
    help="Only this one. [default: all that are found]",
)


@click.command()
@options.yes
@_clients
@click.option(
    "--allow-tools/--no-allow-tools",
    default=None,
    help="Let them call Everlog's tools without a prompt. [default: ask; --yes allows it]",
)
@options.as_json
def setup(yes: bool, clients: tuple[str, ...], allow_tools: bool | None, as_json: bool) -> None:
    """Connect your assistants, and store their history. Safe to repeat."""
    from everlog import install
    from everlog.hooks import worker

    home = _home()
    plan = f"Their history goes into {home}, and the models for recall are fetched once."
    if not yes:
        _confirm(install.connect(home, clients, write=False), plan)
    if allow_tools is None:
        allow_tools = yes or _offer_to_allow_tools(home, clients)
    memory = open_memory()
    done = install.connect(home, clients, write=True, allow_tools=allow_tools)
    say: Callable[[render.Lines], None] = (lambda _: None) if as_json else render.emit
    say(_connections(done) if yes else _outcomes(done))

    with render.progress("Storing the history") as progress:
        report = memory.sync(progress=progress)
    # A first sync reads years of files, and its odd lines would bury the steps that follow.
    say(render.report(msgspec.structs.replace(report, problems=[])))
    try:
        with render.progress("Getting the model ready"):
            embedded = memory.embed(limit=0)
        notices = embedded.notices
        if embedded.waiting:
            turns = count(embedded.waiting, "turn")
            notices.append(f"Embedding {turns} in the background; recall by words works already.")
    except ModelUnavailable as error:
        notices = [f"{error} Recall goes by words until `everlog embed` has run."]
    else:
        notices += _fetch_reranker(memory)
    # `yes | everlog setup` must not send a history to a model.
    notices += curation.offer(memory, ask=not yes and sys.stdin.isatty())
    worker.start(home, _FIRST_EMBED_SECONDS)

    if any(connection.changes for connection in done):
        notices.append("Restart any assistant that is running.")
    notices += [notice for connection in done for notice in connection.notices]
    say(render.summary("`everlog doctor` checks all of this at any time.", notices))
    if as_json:
        render.emit({"home": str(home), "clients": done, "report": report, "notices": notices})
    _fail_if_refused(done)


@click.command()
@options.yes
@_clients
@options.as_json
def uninstall(yes: bool, clients: tuple[str, ...], as_json: bool) -> None:
    """Take Everlog's hooks and server out of your assistants. The archive stays."""
    from everlog import install

    home = _home()
    kept = f"The memory in {home} is kept."
    # Unasked where nobody can answer: `setup` puts all of it back.
    planned = (
        [] if yes or not sys.stdin.isatty() else install.disconnect(home, clients, write=False)
    )
    if plan := [one for one in planned if one.changes or one.refused]:
        _confirm(plan, kept)
        done = install.disconnect(home, clients, write=True)
        lines = _outcomes(done)
    else:
        done = install.disconnect(home, clients, write=True)
        edited = [one for one in done if one.changes or one.refused]
        nothing = [] if done else ["No assistant is connected."]
        lines = iter([*(_connections(edited) if edited else nothing), kept])
    notices = [notice for connection in done for notice in connection.notices]
    render.emit({"home": str(home), "clients": done} if as_json else iter([*lines, *notices]))
    _fail_if_refused(done)


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Check the assistants, the archive and the model, and say what to fix."""
    from everlog.install.doctor import examine

    found = examine(_home(), click.get_current_context().obj.timezone)
    render.emit(found if as_json else _diagnosis(found))
    if problems := sum(check.state == "problem" for check in found.checks):
        raise Error(f"Found {count(problems, 'problem')}.")


@click.command()
@click.option(
    "--plugin", metavar="CLIENT", help="Offer no tools if `setup` has given this client a server."
)
def mcp(plugin: str | None) -> None:
    """Serve the memory to an assistant over standard input and output."""
    from everlog.hooks import beside_setup, worker
    from everlog.mcp import handshake

    home, zone = _home(), click.get_current_context().obj.timezone
    idle = bool(plugin and beside_setup.has_server(plugin))
    # The worker embeds what the server has captured, also for a client that runs no hooks.
    handshake.serve(home, zone, lambda: worker.start(home), idle=idle)


def _home() -> Path:
    return paths.find_home(click.get_current_context().obj.home)


def _confirm(plan: "list[Connection]", more: str) -> None:
    for line in (*_connections(plan), harmless(more)):
        click.echo(line, err=True)
    if not options.confirmed("Go ahead?", default=sys.stdin.isatty()):
        raise BadInput("Nothing was changed; --yes goes ahead without asking.")


def _offer_to_allow_tools(home: Path, clients: tuple[str, ...]) -> bool:
    from everlog import install
    from everlog.install.entries import ALLOW

    plan = install.connect(home, clients, write=False, allow_tools=True)
    titles = [one.title for one in plan if any(ALLOW in change.steps for change in one.changes)]
    question = (
        "Everlog's tools read your history, and add notes and facts to it. "
        f"May {', '.join(titles)} call them without asking each time?"
    )
    return bool(titles) and options.confirmed(question, default=sys.stdin.isatty())


def _fetch_reranker(memory: "Memory") -> list[str]:
    try:
        with render.progress("Getting the reranker ready"):
            memory.embed(limit=0, reranker=True)
    except ModelUnavailable as error:
        return [f"{error} Recall does without it until `everlog embed --reranker` has run."]
    return []


def _fail_if_refused(done: "list[Connection]") -> None:
    if refused := [connection.refused for connection in done if connection.refused]:
        raise Error(f"{refused[0]} Correct that, then run this again.")


def _connections(done: "list[Connection]") -> render.Lines:
    if not done:
        *titles, last = (client.title for client in _CONNECTABLE)
        yield f"Found none of {', '.join(titles)} and {last}; --client names one anyway."
    for connection in done:
        title = click.style(connection.title, bold=True)
        yield title if connection.changes or connection.refused else f"{title}: connected already"
        for change in connection.changes:
            yield f"  {harmless(change.file)}"
            yield from (f"    {step}" for step in change.steps)
        if connection.refused:
            yield click.style(f"  {harmless(connection.refused)}", fg="red")


def _outcomes(done: "list[Connection]") -> render.Lines:
    """The short form, for a user who has just seen the plan."""
    if changed := [connection.title for connection in done if connection.changes]:
        yield f"Changed the settings of {', '.join(changed)}."


def _diagnosis(found: "Diagnosis") -> render.Lines:
    for check in found.checks:
        state = click.style(f"{check.state:8}", fg=_STATES[check.state])
        yield f"{state} {check.name:12} {harmless(check.detail)}"
        if check.mend:
            yield f"{'':21} {harmless(check.mend)}"


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("client", default="")
@click.argument("event", default="")
@click.option("--plugin", is_flag=True, help="Do nothing if `setup` has a hook on this event.")
@click.pass_obj
def hook(settings: Settings, client: str, event: str, plugin: bool) -> None:
    """Answer a client's hook event, given as JSON on standard input.

    CLIENT is one that `setup` connects, such as claude-code. EVENT names the event where the JSON
    does not. The exit status is always 0.
    """
    from everlog.hooks import entry

    entry.main(settings.home, client, "" if event.startswith("-") else event, plugin=plugin)


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="0 is any free one. [default: 7341, or any free one if that is taken]",
)
@click.option("--no-open", is_flag=True, help="Only print the address; start no browser.")
@click.pass_obj
def serve(settings: Settings, port: int | None, no_open: bool) -> None:
    """Look through your memory in a browser, until you press Ctrl-C."""
    from everlog.viewer.server import Server

    with Server(*settings, port=port) as server:
        click.echo(server.url)
        click.echo("The address is private, and works until you press Ctrl-C.", err=True)
        if not no_open:
            server.open_browser()
        server.run()
