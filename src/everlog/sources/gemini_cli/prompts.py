"""Tells what the user typed from what Gemini CLI, or a fork of it, sent as the prompt."""

import re
from collections.abc import Iterator

from everlog.records import Record, make_id
from everlog.sources.builder import RecordBuilder

# Older versions join the files that a prompt names with `@` to the prompt itself.
_FILES = re.compile(r"^(?=--- Content from referenced files ---)", re.MULTILINE)
_COMMAND = re.compile(r"/[\w:.-]+(?:\s|\Z)")
_STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>", re.DOTALL)


def records(id: str, sent: str, shown: str, builder: RecordBuilder) -> Iterator[Record]:
    """Make records of what was sent as the prompt. What the user typed takes `id`."""
    text, *attached = _FILES.split(sent, maxsplit=1)
    command = _COMMAND.match(shown)
    if command:
        typed, context = shown, text
    elif steering := _STEERING.match(text):
        typed, context = steering[1], text
    elif shown and text.startswith(shown) and (added := text[len(shown) :].strip()):
        typed, context = shown, added
    else:
        typed, context = text.rstrip() if attached else text, ""
    if command and len(shown.split()) == 1:
        yield builder.meta(id, "command", shown)
    else:
        yield builder.prompt(id, typed)
    if context.strip() not in ("", typed.strip()):
        yield builder.meta(make_id(id, "context"), "context", context)
    if attached:
        yield builder.meta(make_id(id, "attachment"), "attachment", attached[0])
