"""Reads Claude.ai's export. An entry is a whole conversation, with all its branches in one list."""

from typing import Any

from everlog.records import make_id
from everlog.sources import tree
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import Adapter, Json, NoState, Parsed, Problem, Source
from everlog.sources.fields import block_text, dig, flatten, listed, moment, string

CLIENT = "claude-ai"
_SILENT = ("text", "thinking", "image", "token_budget", "flag")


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
    model = string(entry.get("model"))
    for (name, message), stamp in zip(messages.items(), times, strict=True):
        ts = stamp or ts
        builder = RecordBuilder(CLIENT, session, ts, model=model, ts_inferred=stamp is None)
        records = _message(make_id(CLIENT, session, name), message, builder)
        yield from tree.mark_branch(records, switches[name])


def _parents(messages: dict[str, Json]) -> tree.Parents:
    parents, previous = {}, None
    for name, message in messages.items():
        parents[name], previous = string(message.get("parent_message_uuid")) or previous, name
    return parents


def _message(id: str, message: Json, builder: RecordBuilder) -> Parsed:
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
        yield builder.prompt(id, text)

    call = None
    for number, block in enumerate(blocks):
        own = make_id(id, number)
        match block:
            case {"type": "text" | "voice_note", "text": str(text)}:
                if text.strip() and not human:
                    yield builder.reply(own, text)
            case {"type": "thinking", "thinking": str(text)} if text.strip():
                yield builder.thinking(own, text)
            case {"type": "tool_use"}:
                tool, call = string(block.get("name")) or "tool", string(block.get("id")) or own
                yield builder.action(own, tool, call, flatten(block.get("input"), tool)[0])
            case {"type": "tool_result"}:
                tool, text = string(block.get("name")) or "tool", block_text(block.get("content"))
                answers = string(block.get("tool_use_id")) or call
                yield builder.result(own, tool, answers, text, error=bool(block.get("is_error")))
            case {"type": str(kind)} if "/" in kind:  # an artifact, named by its media type
                yield builder.meta(own, "artifact", flatten(block)[0])
            case _ if dig(block, "type") not in _SILENT:
                yield Problem("an unknown kind of content block")
    for number, attachment in enumerate(listed(message.get("attachments"))):
        if content := string(dig(attachment, "extracted_content")):
            path = string(attachment.get("file_name"))
            yield builder.meta(make_id(id, "file", number), "file", content, path=path)


ADAPTER = Adapter(
    CLIENT, version=1, recognises=recognises, state=NoState, parse=parse, repeats=True
)
