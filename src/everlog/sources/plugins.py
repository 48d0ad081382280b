"""Builds the JavaScript plugin for a client that has plugins in place of hooks."""

import json
from pathlib import Path

from everlog.sources.declaration import Dialect
from everlog.sources.wiring import MARK, HookCommand, OwnFile

# Such a plugin sends Claude Code's events and takes plain text back. It can add to the context
# only beside a prompt or a tool's output.
DIALECT = Dialect(reply=lambda _, context: context, loses_start_context=True)


def plugin(path: Path, source: Path) -> OwnFile:
    """The file to write at `path`: the hook's command, the code that runs it, and `source`."""

    def content(command: HookCommand) -> str:
        prelude = Path(__file__).with_name("plugin_prelude.js").read_text("utf-8")
        head = f"// {MARK}\nconst COMMAND = {json.dumps(command.words())}\n"
        return "\n".join([head, prelude, source.read_text("utf-8")])

    return OwnFile(path, content)
