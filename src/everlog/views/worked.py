"""Write the commands that have worked in a session, for its briefing after a compaction."""

from datetime import timedelta

from everlog import display
from everlog.home import Home
from everlog.index import Index
from everlog.index.scope import Scope
from everlog.recall import commands
from everlog.views import files

_COMMANDS = 6
_LONGEST = 200  # characters; a command that was cut would be of no use
_LIVE = timedelta(days=7)  # an older session gets its view when it is taken up again


def prepare(home: Home, index: Index, session: int, name: str) -> None:
    if not name or not Scope().among("session", [session]).since(home.now() - _LIVE).exists(index):
        return
    lines = [
        f"- `{display.masked_line(run.command, 2 * _LONGEST)}` ({display.short_id(run.id)})"
        for run in commands.that_worked(index, session, 2 * _COMMANDS)
        if len(run.command) <= _LONGEST
    ]
    if lines:
        text = "\n".join(["Commands that worked in this session:", *lines[:_COMMANDS]])
        files.write(files.worked(home.path, name), {"text": text})
