"""Reads `history.jsonl`, where Claude Code and Codex list the prompts of all their sessions.

Most of its lines repeat a transcript. `ingest.repeats` withdraws those, by `pairs`.
"""

import re
from collections.abc import Iterable

from everlog.records import Part, Record, Step, command_of, make_id
from everlog.sources.builder import RecordBuilder
from everlog.sources.claude_code import client as claude_code
from everlog.sources.claude_code.wrapping import command_kind
from everlog.sources.codex import client as codex
from everlog.sources.contract import Adapter, Json, NoState, Parsed, Problem, Source
from everlog.sources.fields import dig, is_everlog, json_strings, moment, path_field, string
from everlog.sources.finder import prompt_history

KIND = "history"
_PROJECT = path_field(b"project")
# What the history has in place of a paste or a picture.
_PLACEHOLDER = re.compile(r"\[(?:Pasted (?:text|Content) |Image #|\.\.\.Truncated text )[^\]\n]*\]")
_BLANKS = re.compile(r"\*+")


def place(entry: Json) -> tuple[str | None, str | None]:
    """The session and the folder of a line, as far as it names them."""
    session = entry.get("sessionId") or entry.get("session_id") or entry.get("conversation_id")
    return string(session), string(entry.get("project"))


def pairs(listed: list[Record], said: list[Record]) -> list[tuple[Record, Record]]:
    """Pair each line of a history with every record of a transcript that has the same words."""
    by_words: dict[str, list[Record]] = {}
    for record in said:
        by_words.setdefault(_normal(_typed(record)), []).append(record)
    found = []
    for line in listed:
        pieces = [_normal(piece) for piece in _PLACEHOLDER.split(_typed(line))]
        fitting = pieces if len(pieces) == 1 else [w for w in by_words if _fills(pieces, w)]
        found += [(line, record) for words in fitting for record in by_words.get(words, ())]
    return found


def same_place(listed: Record, said: Record) -> bool:
    """Whether a record is the same client's, and in the line's project if that is known."""
    return listed.client == said.client and (said.cwd or "").startswith(listed.cwd or "")


def blanked_form(listed: Record, said: Record) -> bool:
    """Whether a transcript's record is what a `forget` has left of a line of the history."""
    typed, left = _normal(_typed(listed)), _normal(_typed(said))
    return typed != left and _fills([piece.strip() for piece in left.split("*")], typed)


def _typed(record: Record) -> str:
    command = command_of(record).strip()
    return f"!{command}" if command else record.text


def _normal(text: str) -> str:
    """Blanks differ in length with the way that a client escapes its text."""
    return _BLANKS.sub("*", " ".join(text.split()))


def _fills(pieces: list[str], text: str) -> bool:
    """Whether the text consists of these pieces, with anything between them."""
    if len(pieces) == 1:
        return pieces[0] == text
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return text.startswith(pieces[0]) and text[position:].endswith(pieces[-1])


def _claude_code(entry: Json, state: NoState, source: Source) -> Parsed:
    pasted = entry.get("pastedContents")
    pastes = pasted.values() if isinstance(pasted, dict) else ()
    texts = [dig(paste, "content") for paste in pastes if dig(paste, "type") != "image"]
    return _records("claude-code", entry, "display", "timestamp", source, texts)


def _codex(entry: Json, state: NoState, source: Source) -> Parsed:
    return _records("codex", entry, "text", "ts", source, ())


def _records(
    client: str, entry: Json, words: str, time: str, source: Source, pastes: Iterable[object]
) -> Parsed:
    text, ts = entry.get(words), moment(entry.get(time), source.zone)
    if not isinstance(text, str) or ts is None:
        yield Problem("a line of the history without a prompt or its time")
        return
    if not text.strip():
        return
    session, cwd = place(entry)
    builder = RecordBuilder(client, session, ts, cwd=cwd, kind=KIND)
    key = make_id(client, KIND, session, ts, text)
    id = make_id(key, source.occurrence(key))
    if text.startswith("!") and text[1:].strip():
        steps, echo = [Step("command", text=(1, len(text)))], is_everlog("shell", text[1:])
        yield builder.record(id, "user", "action", text, tool="shell", steps=steps, echo=echo)
    elif command_kind(text):
        yield builder.meta(id, KIND, text)
    else:
        yield builder.prompt(id, text)
    if pasted := "\n\n".join(filter(None, map(string, pastes))):
        yield builder.meta(paste_id(id), "attachment", pasted, part=Part(id, len(text), []))


def is_listed(record: Record) -> bool:
    """Whether a record comes from a history: a line, or what was pasted into it."""
    return record.kind == KIND or bool(record.part and record.id == paste_id(record.part.id))


def paste_id(prompt: str) -> str:
    """The id of the record that holds what was pasted into a prompt of the history."""
    return make_id(prompt, "pasted")


def _is_claude_code(entry: Json) -> bool:
    match entry:
        case {"display": str(), "timestamp": int() | float()}:
            return "project" in entry or "pastedContents" in entry
    return False


def _is_codex(entry: Json) -> bool:
    dated = isinstance(entry.get("ts"), int) and isinstance(entry.get("text"), str)
    return dated and len(entry) == 3 and bool(place(entry)[0])


CLAUDE_CODE = Adapter(
    "claude-code-history",
    version=claude_code.HISTORY.version,
    recognises=_is_claude_code,
    state=NoState,
    parse=_claude_code,
    transcripts=prompt_history("claude-code").transcripts,
    folders=lambda data: json_strings(_PROJECT, data),
)
CODEX = Adapter(
    "codex-history",
    version=codex.HISTORY.version,
    recognises=_is_codex,
    state=NoState,
    parse=_codex,
    transcripts=prompt_history("codex").transcripts,
)
ADAPTERS = {adapter.client: adapter for adapter in (CLAUDE_CODE, CODEX)}
