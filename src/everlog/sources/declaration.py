"""`Client`: all that Everlog knows about one client. See "Adding a client" in docs/sources.md.

Every hook imports this and its own client's declaration, so both need only light modules of the
standard library.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from everlog.sources.wiring import Wiring

Json = dict[str, Any]

# What Claude Code calls its events. Several clients have copied these names.
CLAUDE_CODE_KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreCompact": "compacting",
    "SessionEnd": "end",
    "PostToolUseFailure": "failure",
}


def hook_specific_output(name: str, context: str) -> Json:
    """A hook's reply in Claude Code's form."""
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}


class Usage(NamedTuple):
    tokens: int
    window: int
    stated: bool  # the transcript names the window; otherwise it is the client's usual one


class UsageLines(NamedTuple):
    """How a hook finds in a live transcript of JSON lines how full the context is.

    Quotes inside a JSON string are escaped, so a mark with quotes matches no message's text.
    """

    mark: bytes  # stands in a line with token counts
    compaction: bytes  # stands in a line after which they no longer hold
    read: Callable[[Any], Usage | None]  # given such a line, decoded


class Dialect(NamedTuple):
    """How a client's hooks speak. The defaults are Claude Code's."""

    # The kind of each event, by the client's name for it: "start", "prompt", "compacting", "end",
    # "failure" (a tool call may have failed) or "request" (nothing to do). Any other event only
    # starts a capture. A payload that names no event gets the name in `everlog hook CLIENT EVENT`.
    kinds: Mapping[str, str] = CLAUDE_CODE_KINDS
    # The payload under Claude Code's names, or None for an event that only starts a capture. All
    # are optional: `hook_event_name`, `session_id`, `cwd`, `transcript_path`, `prompt`, `source`
    # ("resume"), `agent_id` (of a subagent), and for a failure `tool_input.command` and `error`.
    read: Callable[[Json], Json | None] = lambda payload: payload
    # The reply that adds context, given the event's name and the text. A string is printed as is.
    reply: Callable[[str, str], Json | str] = hook_specific_output
    usage: UsageLines | None = None
    loses_start_context: bool = False  # so the briefing goes with the first prompt
    compacts_silently: bool = False  # no event tells of it, so `usage.compaction` is looked for
    repeats_prompt_event: bool = False  # within a turn, with an empty prompt


class Resume(NamedTuple):
    """How to get back into a session. Each command is run in the working folder."""

    # The command that continues a session, given its id and the working folder.
    command: Callable[[str, Path], list[str]]
    # The command that starts a new session, given its first prompt and the working folder.
    start: Callable[[str, Path], list[str]] | None = None
    # Where a restored transcript or sidecar must lie, given its original path, the client's folder
    # on this machine and the working folder. None if that path has no place there.
    place: Callable[[PurePath, Path, Path], Path | None] | None = None
    # For a client whose sessions are not files: what it can import, given the archived bytes, and
    # the command that imports a file with that content.
    export: Callable[[bytes], bytes] = lambda archived: archived
    import_command: Callable[[Path], list[str]] | None = None
    # For a transcript that was captured from elsewhere, such as a backup: a path that `place`
    # understands, given the session's id and start, the original path and the working folder.
    usual_path: Callable[[str, datetime, PurePath, Path], str] | None = None
    # Whether it finds a transcript by its name, under whichever project or day that lies.
    finds_anywhere: bool = False
    # The sessions that these bytes of a transcript were forked from. They are put back too.
    parents: Callable[[bytes], Iterable[str]] = lambda _: ()
    # For a client that cleans up by the times inside a file: after how many days, by default.
    expires_after: int | None = None
    # For a file that names its own place: its bytes, given the archived ones and where it will lie.
    moved: Callable[[Iterable[bytes], Path], Iterable[bytes]] = lambda archived, _: archived
    # Whether it may refuse a session whose transcript names another working folder.
    needs_its_folder: bool = False


class Client(NamedTuple):
    """An entry point in the group `everlog.clients` names one of these, under its `name`."""

    name: str  # in lower case, with digits and hyphens
    title: str
    adapter: str  # "module:NAME" of its `Adapter`, which is imported only to read transcripts
    version: int = 1  # of that adapter
    # The adapters are asked in rising order whether they recognise a file. A client whose lines
    # resemble another's goes below it. Claude Code has 50, and the generic format 90.
    order: int = 50
    programs: tuple[str, ...] = ()  # one of these on PATH shows that it is installed
    # Where it keeps its files, given this process's variables. The first is the usual one.
    folders: Callable[[], Sequence[Path]] | None = None
    variables: tuple[str, ...] = ()  # those that move its folders
    # A regular expression for what follows such a folder in the path of a transcript.
    transcript_pattern: str | None = None
    wiring: Callable[[], Wiring] | None = None  # what `setup` writes
    dialect: Dialect | None = None
    resume: Resume | None = None
    # How the name starts that it gives an MCP server as its own, if not with `name`.
    mcp_name: str | None = None
    beside: str | None = None  # the client in whose folders its files lie, if it has none itself
    # "module:NAME" of a `Finder`, which spares a question the import of the adapter. Only for
    # Everlog's own clients, and not for one that keeps a database.
    finder: str | None = None


def folder(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else the default, such as `~/.codex`."""
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def below(original: PurePath, names: Iterable[str]) -> Path | None:
    """The end of a path, from the last folder that has one of these names. It never leads up."""
    parts, wanted = str(original).replace("\\", "/").split("/"), set(names)
    starts = [n for n, part in enumerate(parts[:-1]) if part in wanted]
    return Path(*parts[starts[-1] :]) if starts and ".." not in parts[starts[-1] :] else None
