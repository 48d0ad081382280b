"""Reads Claude.ai's export. An entry is a whole conversation, with all its branches in one list."""

import re
from typing import Any

from everlog.records import make_id
from everlog.sources import formats, tree
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import Adapter, Json, NoState, Parsed, Problem, Source
from everlog.sources.fields import block_text, dig, flatten, listed, moment, string

CLIENT = "claude-ai"
_SILENT = ("text", "thinking", "image", "token_budget", "flag")
# Answers to the assistant's form arrive as a message that repeats each question.
_ANSWER = re.compile(r"^Q: (.+?)\nA: (.*?)\s*(?=^Q: |\Z)", re.MULTILINE | re.DOTALL)


def recognises(entry: Json) -> bool:
    return isinstance(entry.get("chat_messages"), list)


def parse(entry: Json, state: NoState, source: Source) -> Parsed:
    if not recognises(entry):
        yield Problem("a conversation without messages")
        return
    listing = entry["chat_messages"]
    session = string(entry.get("uuid")) or make_id(entry.get("created_at"), listing[:1])
    messages: dict[str, Json] = {}
    for number, message in enumerate(listing):
        if dig(message, "sender") in ("human", "assistant"):
            name = string(message.get("uuid")) or str(number)
            messages[f"{name} {number}" if name in messages else name] = message
        else:
            yield Problem("a message without a known sender")
    parents = _parents(messages)
    leaf = string(entry.get("current_leaf_message_uuid"))
    # Without parents, nothing tells one branch from another.
    branches = any("parent_message_uuid" in message for message in messages.values())
    switches = tree.switches(parents, list(messages) if branches else [], leaf)

    times = [moment(message.get("created_at"), source.zone) for message in messages.values()]
    ts = moment(entry.get("created_at"), source.zone) or next(filter(None, times), None)
    if title := string(entry.get("name")):
        yield RecordBuilder(CLIENT, session, ts).title(title)
    if summary := string(entry.get("summary")):
        id = make_id(CLIENT, session, "summary")
        yield RecordBuilder(CLIENT, session, ts).meta(id, "summary", summary)
    model = string(entry.get("model"))
    for (name, message), stamp in zip(messages.items(), times, strict=True):
        ts = stamp or ts
        builder = RecordBuilder(CLIENT, session, ts, model=model, ts_inferred=stamp is None)
        asked = _asks(messages.get(parents[name] or ""))
        records = _message(make_id(CLIENT, session, name), message, asked, builder)
        yield from tree.mark_branch(records, switches[name])


def _parents(messages: dict[str, Json]) -> tree.Parents:
    parents, previous = {}, None
    for name, message in messages.items():
        parents[name], previous = string(message.get("parent_message_uuid")) or previous, name
    return parents


def _asks(message: Json | None) -> bool:
    """Whether a message shows the user a form with questions."""
    names = (str(dig(block, "name")) for block in listed(dig(message, "content")))
    return any(name.startswith("ask_user_input") for name in names)


def _message(id: str, message: Json, asked: bool, builder: RecordBuilder) -> Parsed:
    human = message["sender"] == "human"
    blocks: list[Any] = listed(message.get("content"))
    spoken = [
        b for b in blocks if dig(b, "type") in ("text", "voice_note") and string(b.get("text"))
    ]
    # `text` repeats the blocks, with a placeholder for each that is not text.
    if not spoken and not any(dig(block, "type") in ("tool_use", "thinking") for block in blocks):
        spoken = [{"type": "text", "text": string(message.get("text")) or ""}]
        blocks = spoken + blocks
    if human and (text := "\n".join(block["text"] for block in spoken)).strip():
        answers = _ANSWER.findall(text) if asked and _ANSWER.match(text) else []
        for number, (question, answer) in enumerate(answers):
            own = make_id(id, "answer", number) if number else id
            turn = builder.response(own, "answer", answer, question, None)
            yield from builder.cut(id, text, [turn])
        if not answers:
            yield builder.prompt(id, text)

    call = None
    for number, block in enumerate(blocks):
        own = make_id(id, number)
        match block:
            case {"type": "text" | "voice_note", "text": str(text)}:
                if text.strip() and not human:
                    yield builder.reply(own, text)
                cited = (
                    dig(c, "details", "url") or dig(c, "url")
                    for c in listed(block.get("citations"))
                )
                if urls := "\n".join(dict.fromkeys(filter(string, cited))):
                    yield builder.meta(make_id(own, "sources"), "sources", urls)
            case {"type": "thinking", "thinking": str(text)} if text.strip():
                yield builder.thinking(own, text)
            case {"type": "tool_use"}:
                tool, call = string(block.get("name")) or "tool", string(block.get("id")) or own
                yield builder.action(own, tool, call, flatten(block.get("input"), tool)[0])
            case {"type": "tool_result"}:
                tool, text = string(block.get("name")) or "tool", _output(block.get("content"))
                answered = string(block.get("tool_use_id")) or call
                yield builder.result(own, tool, answered, text, error=bool(block.get("is_error")))
            case {"type": str(kind)} if "/" in kind:  # an artifact, named by its media type
                yield builder.meta(own, "artifact", flatten(block)[0])
            case _ if dig(block, "type") not in _SILENT:
                yield Problem("an unknown kind of content block")
    yield from _attachments(id, message, builder)


def _output(content: Any) -> str:
    """Return a tool's output, with the title and address of each page that it found."""
    texts = []
    for item in listed(content) or [content]:
        page = [string(dig(item, name)) for name in ("title", "url")] if dig(item, "text") else []
        texts.append("\n".join(filter(None, [*page, block_text(item)])))
    return "\n".join(texts)


def _attachments(id: str, message: Json, builder: RecordBuilder) -> Parsed:
    """Record the text of attached files, and the names of those whose text is not there."""
    read, names = set(), []
    for number, attachment in enumerate(listed(message.get("attachments"))):
        path = string(dig(attachment, "file_name"))
        names.append(path)
        if content := string(dig(attachment, "extracted_content")):
            read.add(path)
            yield builder.meta(make_id(id, "file", number), "attachment", content, path=path)
    files = listed(message.get("files")) + listed(message.get("files_v2"))
    names += [string(dig(file, "file_name")) for file in files]
    if unread := "\n".join(name for name in dict.fromkeys(names) if name and name not in read):
        yield builder.meta(make_id(id, "files"), "attachment", unread)


ADAPTER = Adapter(
    CLIENT,
    version=formats.CLAUDE_AI.version,
    recognises=recognises,
    state=NoState,
    parse=parse,
    repeats=True,
)
