"""The OpenCode adapter, which turns a session's rows, or its export, into records.

A fork copies messages under new ids but with their times, so the times name a record.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from everlog.records import Record, Standing, make_id
from everlog.sources import tree
from everlog.sources.builder import RecordBuilder, with_tokens
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import dig, listed, local_path, moment, string, token_counts
from everlog.sources.opencode import client, database, tools

CLIENT = client.CLIENT.name
_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "agent", "compaction")
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
_USER_SHELL = "The following tool was executed by the user"
_FILE_READ = "Called the Read tool with the following input"
_QUOTED = re.compile(r'"((?:[^"\\]++|\\"|\\)*+)"')


class State(msgspec.Struct):
    session: str | None = None
    agent: str | None = None
    cwd: str | None = None
    created: int = 0  # what is older was copied from another session
    headless: bool = False  # `opencode run` began it
    undone_from: str | None = None  # the id of the first message that the user has undone
    undone: bool = False  # that message has been reached
    user_shell: bool = False  # the latest user message only announces a command of the user's


def recognises(entry: Json) -> bool:
    match entry:
        case {"info": {"id": str(id), "directory": str()}}:
            return id.startswith("ses")
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    match entry:
        case {"info": {"directory": str()} as info}:
            yield from _session(info, string(entry.get("rootID")), state, source)
            for message in listed(entry.get("messages")):  # an export is a single entry
                yield from _message(message, state, source)
        case _:
            yield from _message(entry, state, source)


def _session(info: Json, root: str | None, state: State, source: Source) -> Iterator[Record]:
    id, parent = string(info.get("id")), root or string(info.get("parentID"))
    state.session, state.agent = (parent, id) if parent else (id, None)
    # Forgetting a title blanks the rest of this line too.
    state.cwd = info["directory"] if info["directory"].strip("*") else source.cwd
    state.created = _created(info)
    state.headless = any(
        (dig(rule, "permission"), dig(rule, "action")) == ("question", "deny")
        for rule in listed(info.get("permission"))
    )
    state.undone_from, state.undone = string(dig(info, "revert", "messageID")), False
    title = string(info.get("title"))
    if title and not parent and not _UNTITLED.match(title):
        ts = moment(state.created, source.zone)
        yield RecordBuilder(CLIENT, id, ts, cwd=state.cwd).title(title)


def _message(entry: Any, state: State, source: Source) -> Parsed:
    info, parts = dig(entry, "info"), listed(dig(entry, "parts"))
    if dig(info, "role") not in ("user", "assistant"):
        yield Problem("an unknown kind of message")
        return
    message = _Message(info, state, source)
    items = list(message.of_user(parts) if info["role"] == "user" else message.of_assistant(parts))
    tokens = _tokens(info.get("tokens"))
    if tokens and not items:
        items.append(message.builder().meta(message.id("usage"), "usage", ""))
    state.undone |= state.undone_from is not None and info.get("id") == state.undone_from
    yield from tree.mark_branch(with_tokens(iter(items), tokens), 1 if state.undone else 0)


class _Message:
    def __init__(self, info: Json, state: State, source: Source) -> None:
        self._info, self._state, self._zone = info, state, source.zone
        self._created = _created(info)
        self._seen: Counter[object] = Counter()
        if info["role"] == "user":
            state.user_shell = False

    def id(self, kind: str, detail: object = None) -> str:
        """`detail` tells apart what parallel sessions did in one millisecond.

        No other message has a part in it, since a resumed session lacks those that were forgotten.
        """
        self._seen[kind, detail] += 1
        when = self._created or self._info.get("id")
        return make_id(CLIENT, self._state.agent, when, kind, detail, self._seen[kind, detail])

    def builder(self, stamp: object = None) -> RecordBuilder:
        state = self._state
        return RecordBuilder(
            CLIENT,
            state.session,
            moment(stamp, self._zone) or moment(self._created, self._zone),
            model=string(self._info.get("modelID")),
            standing=Standing.COPY if self._created < state.created else Standing.FIRST_HAND,
            cwd=state.cwd,
            agent=state.agent,
        )

    def of_user(self, parts: list[Any]) -> Parsed:
        builder, before = self.builder(), ""
        typed = any(dig(part, "type") == "text" and not part.get("synthetic") for part in parts)
        for part in parts:
            match part:
                case {"type": "text", "text": str(text)} if text.strip():
                    if text == _USER_SHELL and part.get("synthetic"):
                        self._state.user_shell = True
                    elif part.get("synthetic") or part.get("ignored"):
                        kind = _kind(part, before, beside_prompt=typed)
                        yield builder.meta(self.id(kind), kind, text)
                    else:
                        yield from self._prompt(part, builder)
                    before = text
                case {"type": "subtask", "prompt": str(text)}:
                    yield builder.meta(self.id("task"), "task", text)
                case {"type": "text", "text": str()}:
                    pass
                case _:
                    yield from self._other(part)

    def _prompt(self, part: Json, builder: RecordBuilder) -> Iterator[Record]:
        text: str = part["text"]
        id = self.id("prompt", text)
        headless = self._state.headless or dig(part, "metadata", "everlogRun")
        # OpenCode keeps only a slash command's template. The plugin notes what was typed.
        if command := string(dig(part, "metadata", "everlogCommand")):
            yield builder.prompt(id, command)
            yield builder.meta(make_id(id, "template"), "context", text)
        elif headless and " " in text and (quoted := _QUOTED.fullmatch(text)):
            yield builder.prompt(id, quoted[1].replace('\\"', '"'))  # `opencode run` added them
        else:
            yield builder.prompt(id, text)

    def of_assistant(self, parts: list[Any]) -> Parsed:
        for part in parts:
            match part:
                case {"type": "text" | "reasoning" as type, "text": str(text)}:
                    id, builder = self.id(type), self.builder(dig(part, "time", "start"))
                    if not text.strip():
                        continue
                    if type == "reasoning":
                        yield builder.thinking(id, text)
                    elif self._info.get("summary") is True:
                        yield builder.meta(id, "summary", text)
                    else:
                        yield builder.reply(id, text)
                case {"type": "tool", "tool": str(tool), "state": dict(call)}:
                    yield from self._call(tool, string(part.get("callID")), call)
                case _:
                    yield from self._other(part)
        yield from self._error(self._info, dig(self._info, "time", "completed"))

    def _call(self, tool: str, name: str | None, call: Json) -> Iterator[Record]:
        id = self.id("call", name)
        if call.get("status") == "pending":  # its arguments have not arrived yet
            return
        text, steps = tools.describe(tool, call.get("input"), self._state.cwd)
        role = "user" if self._state.user_shell else "assistant"
        builder = self.builder(dig(call, "time", "start"))
        action = builder.action(id, tool, name or id, text, steps, role)
        yield action
        if call.get("status") != "running":
            yield from tools.outcome(call, action, self.builder(dig(call, "time", "end")))

    def _other(self, part: Any) -> Parsed:
        match part:
            case {"type": "file"}:
                address = string(part.get("url")) or ""
                name = local_path(address) if address.startswith("file:") else part.get("filename")
                yield self.builder().meta(self.id("file"), "attachment", string(name) or "[file]")
            case {"type": "retry"}:
                yield from self._error(part, dig(part, "time", "created"))
            case _ if dig(part, "type") not in _BOOKKEEPING:
                yield Problem("an unknown kind of part")

    def _error(self, holder: Json, stamp: object) -> Iterator[Record]:
        if text := string(dig(holder, "error", "data", "message")):
            yield self.builder(stamp).meta(self.id("error"), "notice", text)


def _kind(part: Json, before: str, *, beside_prompt: bool) -> str:
    """The kind of a text that OpenCode or a plugin has put into a user's message."""
    if dig(part, "metadata", "everlog"):
        return "injected"
    if part["text"].startswith(_FILE_READ) or before.startswith(_FILE_READ):
        return "attachment"
    return "injected" if beside_prompt else "notice"


def _created(info: Json) -> int:
    stamp = dig(info, "time", "created")
    return int(stamp) if isinstance(stamp, int | float) else 0


def _tokens(counts: object) -> tuple[int, int, int] | None:
    """OpenCode counts the cache apart from the other input, and reasoning apart from the output."""
    fresh, output, reasoning = (dig(counts, name) or 0 for name in ("input", "output", "reasoning"))
    read, written = (dig(counts, "cache", name) or 0 for name in ("read", "write"))
    return token_counts(fresh + read + written, output + reasoning, read)


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=database.transcripts,
    folders=database.folders,
    database=database.conversations,
)
