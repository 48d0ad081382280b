"""Claude.ai's artifacts: documents and programs that stand inside a reply or a tool call."""

import re
from typing import Literal, NamedTuple

from everlog.records import Record
from everlog.sources.claude_ai import CLIENT

# A reply that was cut short leaves its last tag open.
_TAGGED = re.compile(r"<(antArtifact|antThinking)\b([^<>]*)>\n?(.*?)(?:</\1>|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(r'\b(\w{1,20})="([^"]*)"')
_NAMES = "id|identifier|type|title|command|language|version_uuid|source"
_FIELD = re.compile(rf"^({_NAMES}): (.*)", re.MULTILINE)
_LANGUAGES = {"text/markdown": "markdown", "text/plain": "text"}


class Piece(NamedTuple):
    kind: Literal["text", "thinking", "artifact"]
    text: str
    title: str = ""
    language: str = ""


def pieces(record: Record, text: str) -> list[Piece]:
    """A reply's `text`, which may be masked or cut, split at its artifacts and thoughts."""
    if record.client != CLIENT:
        return [Piece("text", text)]
    found, at = [], 0
    for tag in _TAGGED.finditer(text):
        found.append(Piece("text", text[at : tag.start()]))
        if tag[1] == "antThinking":
            found.append(Piece("thinking", tag[3]))
        else:
            found.append(_artifact(tag[3], dict(_ATTRIBUTE.findall(tag[2]))))
        at = tag.end()
    return [piece for piece in (*found, Piece("text", text[at:])) if piece.text.strip()]


def written(record: Record, text: str) -> Piece | None:
    """The artifact that a record with this `text` holds whole, if it is such a record."""
    if record.client != CLIENT or (record.tool != "artifacts" and record.kind != "artifact"):
        return None
    head, holds, content = text.partition("\ncontent: ")
    if not holds or record.type == "result":
        return None
    fields = dict(_FIELD.findall(head))
    lines = content.split("\n")
    while len(lines) > 1 and (field := _FIELD.match(lines[-1])) and field[1] not in fields:
        fields[field[1]] = field[2]
        lines.pop()
    return _artifact("\n".join(lines), fields)


def _artifact(content: str, fields: dict[str, str]) -> Piece:
    language = fields.get("language") or _LANGUAGES.get(fields.get("type", ""), "code")
    return Piece("artifact", content, fields.get("title") or "Untitled", language)
