"""Reads Aider's Markdown history, in which `#### ` starts the user's lines and `> ` Aider's own."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from everlog.records import Record, Step, make_id
from everlog.sources import formats
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import Adapter, Json, Parsed, Source
from everlog.sources.fields import absolute, flatten, moment, token_counts

CLIENT = "aider"
_OPENING = "# aider chat started at "
_MARKS = {"user": "#### ", "tool": "> "}
_OWN_OUTPUT = re.compile(
    r"^(?:> (?:Applied edit to |Added .* to the chat|Aider v\d|\$ aider)"
    r'|<div class="chat-transcript")',
    re.MULTILINE,
)
_MODEL = re.compile(r"^(?:Main model|Model): (\S+) with ", re.MULTILINE)
_APPLIED = re.compile(r"^Applied edit to (.+)", re.MULTILINE)
_RUN = re.compile(r"(?:!|/run\s|/test\s|/(?=git\s))\s*(?=\S)")
# Every other slash command only addresses Aider.
_REQUEST = re.compile(r"/(?:ask|code|architect|context|help|ok)\s+(?=\S)")
_COMMAND = re.compile(r"/[\w-]+(?:\s|\Z)|<blank>\Z")
_THINKING = re.compile(r"<(thinking-content-\w+)>\s*(.*?)</\1>\s*", re.DOTALL)
_PAGE_MARKUP = re.compile(r'(?:\s*(?:</div>|<div class="chat-transcript"[^>]*>))+')
_TOKENS = re.compile(r"^Tokens: (.+ received)", re.MULTILINE)
_COUNT = re.compile(r"(\d{1,9}(?:\.\d+)?)(k?) (sent|received|cache hit)")
_EDIT = re.compile(
    r"^<{5,9} (?:SEARCH|ORIGINAL)\n(.*?)^={5,9}\n(.*?)^>{5,9} (?:REPLACE|UPDATED)$",
    re.MULTILINE | re.DOTALL,
)


class State(msgspec.Struct):
    session: str | None = None
    started: datetime | None = None
    model: str | None = None
    id: str = ""  # of the open message: a hash of all that was said before it in the session
    speaker: str = "preface"
    lines: list[str] = []  # of the open message
    reply: str = ""  # the latest, whose edits Aider goes on to apply
    request: str = ""  # of the latest message, if that was a command such as `/ask`
    line_end: str = ""  # of the file's first line
    started_line: str = ""  # up to a CR, in a file whose lines end in LF
    fenced: bool = False
    strict: bool = False  # marked lines end in two spaces, which tells them from the model's


def recognises_text(head: str) -> bool:
    """Whether text starts with a session, or has both user lines and Aider's own output."""
    head = head.replace("\r", "\n")
    excerpt = (
        "#### " in head and re.search("^#### ", head, re.MULTILINE) and _OWN_OUTPUT.search(head)
    )
    return head.lstrip().startswith(_OPENING) or bool(excerpt)


def parse(entry: Json, state: State, source: Source) -> Parsed:
    line, state.started_line = state.started_line + entry["line"], ""
    state.line_end = state.line_end or line[-1:]
    if line.endswith("\r") and state.line_end != "\r":  # as in a progress bar
        state.started_line = line
        return
    whole, line = line.endswith(("\r", "\n")), line.rstrip("\r\n")
    if not whole:
        # Still being written, perhaps: a part of a mark must not pass for the model's words.
        line = line.rstrip("\ufffd")
        marks = (_OPENING, *_MARKS.values())
        if any(mark.startswith(line) for mark in marks) or line.startswith(_OPENING):
            return
    if line.startswith(_OPENING) and (started := moment(line[len(_OPENING) :], source.zone)):
        yield from _close(state, source, "preface")
        state.session = f"aider-{re.sub('[^0-9]', '', line)}"
        state.id, state.started, state.fenced, state.strict = state.session, started, False, False
        return

    speaker = _speaker(line, state)
    if speaker is None and not whole and line.startswith(tuple(_MARKS.values())):
        return
    if speaker:
        state.strict |= bool(state.started) and line.endswith("  ")
        state.fenced, line = False, line[len(_MARKS[speaker]) :].removesuffix("  ")
    elif not line.strip() and state.speaker in _MARKS:
        yield from _close(state, source, "assistant")
        return
    else:
        state.fenced ^= line.lstrip().startswith("```")
        speaker = "preface" if state.speaker == "preface" else "assistant"
    if speaker != state.speaker:
        yield from _close(state, source, speaker)
    state.lines.append(line)


def _speaker(line: str, state: State) -> str | None:
    """Tell a line's author by its prefix, which the model's headings and quotes can also have."""
    sure = line.endswith("  ")
    if (state.strict and not sure) or (state.fenced and not (sure and state.strict)):
        return None
    return next((name for name, mark in _MARKS.items() if f"{line} ".startswith(mark)), None)


def _close(state: State, source: Source, following: str) -> Iterator[Record]:
    yield from unfinished(state, source)
    if text := _text(state):
        state.id, state.session = make_id(state.id, text), state.session or _excerpt_session(text)
        if state.speaker == "tool":
            state.model = next(reversed(_MODEL.findall(text)), state.model)
        else:
            state.reply = text if state.speaker == "assistant" else ""
            asked = _REQUEST.match(text) if state.speaker == "user" else None
            state.request = text[asked.end() :] if asked else ""
    state.speaker, state.lines = following, []


def unfinished(state: State, source: Source) -> Iterator[Record]:
    text, id = _text(state), make_id(CLIENT, state.id, state.speaker)
    if not text:
        return
    if not state.id:  # the first words of an excerpt, which has no session line to go by
        id = make_id(id, text)
    session = state.session or _excerpt_session(text)
    # Only a session's start is dated.
    builder = RecordBuilder(
        CLIENT, session, state.started, model=state.model, cwd=source.cwd, ts_inferred=True
    )
    if state.speaker == "assistant":
        yield from builder.cut(id, text, _reply(id, text, builder))
    elif state.speaker != "user":
        tokens = _tokens(text)
        yield builder.meta(id, "notice", text, tokens=tokens, model=state.model if tokens else None)
        yield from _applied(id, text, state.reply, builder, source.cwd)
    elif run := _RUN.match(text):
        yield builder.action(
            id, "run", None, text, [Step("command", text=(run.end(), len(text)))], "user"
        )
    elif text == state.request or (_COMMAND.match(text) and not _REQUEST.match(text)):
        # Aider logs the request of a command such as `/ask` once more as it passes it on.
        yield builder.meta(id, "command", text)
    elif text == state.reply:  # the architect's reply, as it is handed to the editor model
        yield builder.meta(id, "task", text)
    else:
        yield builder.prompt(id, text)


def _reply(id: str, text: str, builder: RecordBuilder) -> Iterator[Record]:
    if _PAGE_MARKUP.fullmatch(text):  # of a transcript that was published as a web page
        yield builder.meta(id, "notice", text)
    elif (thought := _THINKING.match(text)) and (answer := text[thought.end() :]):
        yield builder.thinking(make_id(id, "thinking"), thought[2].rstrip())
        yield builder.reply(id, answer)
    else:
        yield builder.reply(id, text)


def _tokens(notice: str) -> tuple[int, int, int] | None:
    """Add up the counts in a notice, which Aider has rounded."""
    counts = dict.fromkeys(("sent", "received", "cache hit"), 0)
    for number, thousands, name in _COUNT.findall(" ".join(_TOKENS.findall(notice))):
        counts[name] += round(float(number) * (1000 if thousands else 1))
    return token_counts(*counts.values())


def _applied(
    id: str, notice: str, reply: str, builder: RecordBuilder, cwd: str | None
) -> Iterator[Record]:
    """Make records of the model's edits, once Aider says that it has applied them."""
    for number, applied in enumerate(_APPLIED.finditer(notice)):
        name = applied[1].strip()
        edits = list(_edits(reply, name))
        if not edits:
            continue
        call, path = make_id(id, number), absolute(name, cwd)
        text, spans = flatten({"path": name, "edits": edits}, title="edit")
        # A block that searches for nothing creates its file, or adds to the end of one.
        whole = edits[0]["old"] is None or "Creat" in notice
        steps = [
            Step("edit", path, spans[f"edits.{n}.new"], spans[f"edits.{n}.old"])
            if edit["old"] or n or not whole
            else Step("write", path, spans[f"edits.{n}.new"])
            for n, edit in enumerate(edits)
        ]
        yield builder.action(call, "edit", call, text, steps)
        yield builder.result(make_id(call), "edit", call, applied[0], path=path)


def _edits(reply: str, name: str) -> Iterator[dict[str, str | None]]:
    """Yield a reply's edits to one file, whose name stands on a line just above each block."""
    start, current = 0, None
    for block in _EDIT.finditer(reply):
        before = [line.strip("`*#: ") for line in reply[start : block.start()].splitlines()[-3:]]
        names = [line for line in before if line == name or re.fullmatch(r"\S+\.\w+", line)]
        start, current = block.end(), names[-1] if names else current
        if current == name:
            yield {"old": block[1], "new": block[2]}
    whole = rf"^[`*#: ]*{re.escape(name)}[`*: ]*\n(`{{3,}})[\w+-]*\n(.*?)^\1$"
    if not start and (found := re.search(whole, reply, re.MULTILINE | re.DOTALL)):
        yield {"old": None, "new": found[2]}


def _excerpt_session(opening: str) -> str:
    return f"aider-{make_id(opening)}"


def _text(state: State) -> str:
    return "\n".join(state.lines).strip("\n").rstrip()


def workspace(history: Path) -> str | None:
    """Return the repository's root, where Aider keeps its history. A renamed copy has none."""
    return str(history.parent) if history.name == ".aider.chat.history.md" else None


ADAPTER = Adapter(
    CLIENT,
    version=formats.AIDER.version,
    recognises=lambda _: False,
    recognises_text=recognises_text,
    state=State,
    parse=parse,
    unfinished=unfinished,
    workspace=workspace,
)
