"""`everlog resume`."""

import os
import shutil
import signal
import subprocess
import sys
from typing import NoReturn

import click
import msgspec

from everlog import display
from everlog.cli import options, render
from everlog.install import shells


@click.command()
@options.words("wanted")
@click.option("--in", "client", metavar="CLIENT", help="Continue there, with a handoff.")
@click.option(
    "--print", "only_print", is_flag=True, help="Start nothing: print the command or the handoff."
)
@options.as_json
def resume(wanted: str, client: str | None, only_print: bool, as_json: bool) -> None:
    """Continue a session, even one that its client has deleted.

    WANTED is a session's id, a record's id or a question. Without it, this project's last session
    is continued.
    """
    memory = options.open_memory()
    if client and only_print:
        behind = memory.catch_up()
        text = memory.handoff(wanted)
        notices = [*memory.take_notices(), *filter(None, [behind])]
        if as_json:
            render.emit({"handoff": text, "notices": notices})
        else:
            _tell(notices)
            click.echo(text)
        return
    found = memory.resume(wanted, client=client, must_run=not (only_print or as_json))
    line = shells.in_folder(found.command, found.folder)
    if as_json:
        render.emit(msgspec.to_builtins(found) | {"line": line})
        return
    if found.restored:
        *others, last = found.restored
        more = f", and {display.count(len(others), 'file')} with it" if others else ""
        found.notices.append(f"Put back {last}{more}.")
    _tell(found.notices)
    if only_print:
        click.echo(line)
    else:
        memory.close()
        _launch(found.command, found.folder)


def _tell(notices: list[str]) -> None:
    for notice in notices:
        click.echo(display.harmless(notice), err=True)


def _launch(command: list[str], folder: str) -> NoReturn:
    """Hand the terminal over to the client."""
    program = os.path.abspath(shutil.which(command[0]) or command[0])  # noqa: PTH100
    os.chdir(folder)
    os.environ["PWD"] = folder
    if not shells.WINDOWS:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited
        os.execv(program, command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the client
    sys.exit(subprocess.call([program, *command[1:]]))
