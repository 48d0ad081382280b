"""Reads ChatGPT's export. An entry is a whole conversation, whose messages form a tree."""

import re
from datetime import datetime
from pathlib import PurePath
from typing import Any

from everlog.records import Step, make_id
from everlog.sources import citations, formats, tree
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import UNDATED, Adapter, Json, NoState, Parsed, Problem, Source
from everlog.sources.fields import dig, flatten, listed, moment, part_text, string

CLIENT = "chatgpt"
_SETTINGS = ("user_editable_context", "model_editable_context")
_NOT_CONTENT = ("content_type", "language", "response_format_name", "tether_id", "assets")
_EXPORT = re.compile(r"conversations(?:-\d+)?\.json")
_ATTACHED = re.compile(r"file[-_]\w")
_FILE_ID = re.compile(r"file-[A-Za-z0-9]{20,}|file_[0-9a-f]{32}|file[-_]\w+\.dat\Z")


def recognises(entry: Json) -> bool:
    return isinstance(entry.get("mapping"), dict) and any(
        name in entry for name in ("current_node", "create_time", "conversation_id")
    )


def attachments(paths: list[str]) -> set[str]:
    """Pick the files that were attached to a conversation, by their names beside an export."""
    exports = {path.parent for path in map(PurePath, paths) if _EXPORT.fullmatch(path.name)}
    return {
        path
        for folder in exports
        for path in paths
        if path.startswith(str(folder))
        and PurePath(path).is_relative_to(folder)
        and any(map(_ATTACHED.match, PurePath(path).relative_to(folder).parts))
    }


def has_attachment_name(path: str) -> bool:
    """Whether a file is named with the id that ChatGPT gives to an upload."""
    return bool(_FILE_ID.match(PurePath(path).name))


def parse(entry: Json, state: NoState, source: Source) -> Parsed:
    if not isinstance(entry.get("mapping"), dict):
        yield Problem("a conversation without messages")
        return
    nodes = {name: node for name, node in entry["mapping"].items() if isinstance(node, dict)}
    session = string(entry.get("conversation_id")) or string(entry.get("id"))
    session = session or make_id(entry.get("create_time"), next(iter(nodes), None))
    parents = {name: string(node.get("parent")) for name, node in nodes.items()}
    stamps = {
        name: moment(dig(node, "message", "create_time"), source.zone)
        for name, node in nodes.items()
    }
    begun = moment(entry.get("create_time"), source.zone) or min(
        filter(None, stamps.values()), default=moment(entry.get("update_time"), source.zone)
    )
    times = _times(parents, stamps, begun or UNDATED)
    written = sorted(times, key=times.__getitem__)
    switches = tree.switches(parents, written, string(entry.get("current_node")))

    if title := string(entry.get("title")):
        yield RecordBuilder(CLIENT, session, begun).title(title)
    for name in written:
        message, parent = nodes[name].get("message"), parents[name]
        if not isinstance(message, dict):
            continue
        builder = RecordBuilder(
            CLIENT,
            session,
            stamps[name] or times[name],
            model=string(dig(message, "metadata", "model_slug")),
            ts_inferred=stamps[name] is None,
        )
        answers = dig(nodes.get(parent or ""), "message", "recipient") not in (None, "all")
        # "Branch in new chat" copies messages with their ids, which only a UUID can vouch for.
        id = make_id(CLIENT, None if len(name) == 36 else session, name, stamps[name])
        if dig(message, "author", "role") not in ("user", "assistant", "tool", "system"):
            yield Problem("a message without a known author")
            continue
        records = _message(id, name, parent if answers else None, message, builder)
        yield from tree.mark_branch(records, switches[name])
        yield from tree.mark_branch(_beside(id, message, builder), switches[name])


def _times(
    parents: tree.Parents, stamps: dict[str, datetime | None], begun: datetime
) -> dict[str, datetime]:
    """Give each message a time no earlier than its parent's, and list parents first."""
    times: dict[str, datetime] = {}
    for start in parents:
        unplaced, node = tree.ancestry(parents, start, times)
        latest = times.get(node or "", begun)
        for name in reversed(unplaced):
            times[name] = latest = max(latest, stamps[name] or latest)
    return times


def _message(
    id: str, name: str, asked: str | None, message: Json, builder: RecordBuilder
) -> Parsed:
    role, content = message["author"]["role"], message.get("content")
    kind, text = dig(content, "content_type"), _text(content)
    recipient = string(message.get("recipient")) or "all"
    if role == "tool" and (text.strip() or asked):
        failed = kind == "system_error" or "fail" in str(
            dig(message, "metadata", "aggregate_result", "status")
        )
        tool = string(message["author"].get("name")) or "tool"
        yield builder.result(id, tool, asked, text, error=failed)
    elif not text.strip():
        return
    elif kind in _SETTINGS or role == "system":
        yield builder.meta(id, "instructions", text)
    elif dig(message, "metadata", "is_visually_hidden_from_conversation") and role == "user":
        yield builder.meta(id, "notice", text)
    elif role == "user":
        yield builder.prompt(id, text)
    elif kind in ("thoughts", "reasoning_recap"):
        yield builder.thinking(id, text)
    elif recipient != "all":
        step = Step("command", text=(len(recipient) + 1, len(recipient) + 1 + len(text)))
        steps = [step] if recipient == "container.exec" else []
        yield builder.action(id, recipient, name, f"{recipient}\n{text}", steps)
    else:
        reply = builder.reply(id, citations.readable(text, message.get("metadata")))
        yield from builder.cut(id, text, [reply])


def _beside(id: str, message: Json, builder: RecordBuilder) -> Parsed:
    """Record what a message has besides its text: attached files' names and pages found."""
    files = listed(dig(message, "metadata", "attachments"))
    if names := "\n".join(filter(None, (string(dig(file, "name")) for file in files))):
        yield builder.meta(make_id(id, "attachment"), "attachment", names)
    groups = listed(dig(message, "metadata", "search_result_groups"))
    pages = [page for group in groups for page in listed(dig(group, "entries"))]
    if found := "\n\n".join(filter(None, (_page(page, "snippet") for page in pages))):
        yield builder.meta(make_id(id, "sources"), "sources", found)
    for part in listed(dig(message, "content", "parts")):
        media = "asset_pointer" in str(dig(part, "content_type"))
        if isinstance(part, dict) and not (media or "text" in part):
            yield Problem("an unknown kind of content block")


def _page(fields: Any, body: str) -> str:
    return "\n".join(filter(None, (string(dig(fields, name)) for name in ("title", "url", body))))


def _text(content: Any) -> str:
    """Return a message's text, including transcribed speech but no pictures or sound."""
    match content:
        case {"parts": parts}:
            return "\n".join(filter(None, map(part_text, listed(parts))))
        case {"thoughts": list(thoughts)}:
            texts = (string(dig(t, name)) for t in thoughts for name in ("summary", "content"))
            return "\n".join(filter(None, texts))
        case {"text": str(), "url": str()}:
            return _page(content, "text")
        case {"text": str(text)} | {"content": str(text)} | {"result": str(text)}:
            return text
        case dict():
            return flatten({k: v for k, v in content.items() if v and k not in _NOT_CONTENT})[0]
    return string(content) or ""


ADAPTER = Adapter(
    CLIENT,
    version=formats.CHATGPT.version,
    recognises=recognises,
    state=NoState,
    parse=parse,
    repeats=True,
)
