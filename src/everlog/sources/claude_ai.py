"""Claude.ai's export. An entry is a whole conversation, with all its branches in one list."""

from typing import Any

import msgspec

from everlog.records import Record, make_id
from everlog.sources import tree
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import block_text, dig, listed, moment, spell_out, string
from everlog.sources.scribe import Scribe

CLIENT = "claude-ai"
_SILENT = ("text", "thinking", "image", "token_budget", "flag")


class State(msgspec.Struct):
    pass


def recognises(entry: Json) -> bool:
    return isinstance(entry.get("chat_messages"), list)


def parse(entry: Json, state: State, source: Source) -> Parsed:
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
    turnovers = tree.turnovers(parents, list(messages) if branches else [], leaf)

    times = [moment(message.get("created_at"), source.zone) for message in messages.values()]
    ts = moment(entry.get("created_at"), source.zone) or next(filter(None, times), None)
    if title := string(entry.get("name")):
        yield Scribe(CLIENT, session, ts).meta(make_id(CLIENT, session, title), "title", title)
    model = string(entry.get("model"))
    for (name, message), stamp in zip(messages.items(), times, strict=True):
        ts = stamp or ts
        scribe = Scribe(CLIENT, session, ts, model=model, ts_inferred=stamp is None)
        for item in _message(make_id(CLIENT, session, name), message, scribe):
            yield tree.placed(item, turnovers[name]) if isinstance(item, Record) else item


def _parents(messages: dict[str, Json]) -> tree.Parents:
    parents, previous = {}, None
    for name, message in messages.items():
        parents[name], previous = string(message.get("parent_message_uuid")) or previous, name
    return parents


def _message(id: str, message: Json, scribe: Scribe) -> Parsed:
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
        yield scribe.prompt(id, text)

    call = None
    for number, block in enumerate(blocks):
        own = make_id(id, number)
        match block:
            case {"type": "text" | "voice_note", "text": str(text)}:
                if text.strip() and not human:
                    yield scribe.reply(own, text)
            case {"type": "thinking", "thinking": str(text)} if text.strip():
                yield scribe.thinking(own, text)
            case {"type": "tool_use"}:
                tool, call = string(block.get("name")) or "tool", string(block.get("id")) or own
                yield scribe.action(own, tool, call, spell_out(block.get("input"), tool)[0])
            case {"type": "tool_result"}:
                tool, text = string(block.get("name")) or "tool", block_text(block.get("content"))
                answers = string(block.get("tool_use_id")) or call
                yield scribe.result(own, tool, answers, text, error=bool(block.get("is_error")))
            case {"type": str(kind)} if "/" in kind:  # an artifact, named by its media type
                yield scribe.meta(own, "artifact", spell_out(block)[0])
            case _ if dig(block, "type") not in _SILENT:
                yield Problem("an unknown kind of content block")
    for number, attachment in enumerate(listed(message.get("attachments"))):
        if content := string(dig(attachment, "extracted_content")):
            path = string(attachment.get("file_name"))
            yield scribe.meta(make_id(id, "file", number), "file", content, path=path)


ADAPTER = Adapter(CLIENT, version=1, recognises=recognises, state=State, parse=parse, repeats=True)
