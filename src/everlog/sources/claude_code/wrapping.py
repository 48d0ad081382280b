"""Finds the user's own words in the text of a `user` message."""

import re
from typing import NamedTuple

from everlog.records import Span
from everlog.sources.client_syntax import CLIENT_COMMANDS, PLAN_TRAILER
from everlog.sources.fields import embedded

# Text with role `user` that the client or another agent wrote, by how it starts.
_CLIENT_TEXT = re.compile(
    r"""\s*(?:
        (?P<notification><[a-z]+-notification[\s>]|<(?:tick|scheduled-task|channel\ source)\b)
      | (?P<message><(?:teammate|cross-session|agent)-message\b
          | Another\ Claude\ session\ sent\ a\ message)
      | (?P<command_output><local-command-)
      | (?P<injected><[a-z-]+-hook>|\w+\ hook\ feedback:\n)
      | (?P<interruption>\[Request\ interrupted\ by\ user)
      | (?P<summary>This\ session\ is\ being\ continued\ from\ a\ previous\ conversation)
      | (?P<notice>Caveat:\ The\ messages\ below\ were\ generated|Operation\ stopped\ by\ hook
          | Unknown\ (?:slash\ command|skill):\ \S+\Z|\[Image:\ (?:source:|original\ \d)[^\n]*\]\Z)
    )""",
    re.VERBOSE,
)
_WRAPPER = re.compile(r"\s*(<(system-reminder|ide_\w+)>.*?</\2>)\s*", re.DOTALL)
_OPENING = re.compile(r"^<(?:system-reminder|ide_\w+)>|(?<=\s)<system-reminder>", re.MULTILINE)
_COMMAND_NAME = re.compile(r"<command-name>([^<]*)</command-name>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
_MEMORY = re.compile(r"<user-memory-input>(.*)</user-memory-input>\s*", re.DOTALL)
_PLAN = "Implement the following plan:"
_PLAN_FEEDBACK = "\nUser feedback on this plan: "
TYPED_COMMAND = re.compile(r"(/[\w:-]+)(?:\s+|\Z)")


class Piece(NamedTuple):
    kind: str | None  # None for a prompt, "approval" for the user's words on a plan, else meta
    spans: list[Span]


def pieces(text: str, *, is_plan: bool = False) -> list[Piece]:
    """Divide a message into what the user typed and what the client wrote, in order."""
    start, found = 0, []
    while wrapper := _WRAPPER.match(text, start):
        found.append(_wrapper(wrapper))
        start = wrapper.end()
    if start == len(text):
        return [Piece(found[0].kind, [(0, len(text))])]
    if kind := _client_kind(text[start:]):
        return [Piece(kind, [(0, len(text))])]
    end, after = _trailing(text, start)
    return [*found, *_request(text, start, end, is_plan), *after]


def command_kind(typed: str) -> str | None:
    """Return "command" if a line, as it was typed, only addresses the client."""
    command = TYPED_COMMAND.match(typed)
    if command and (command.end() == len(typed) or command[1] in CLIENT_COMMANDS):
        return "command"
    return None


def _client_kind(text: str) -> str | None:
    if (opening := _CLIENT_TEXT.match(text)) and opening.lastgroup:
        return opening.lastgroup.replace("_", "-")
    match embedded(text):
        case {"task_id": _, "task_type": _} | {"task_id": _, "tool_use_id": _}:
            return "notification"
    return None


def _wrapper(found: re.Match[str]) -> Piece:
    return Piece("injected" if found[2] == "system-reminder" else "context", [found.span(1)])


def _trailing(text: str, start: int) -> tuple[int, list[Piece]]:
    """Find the wrappers that end a message, and where the text before them ends."""
    end, position, run = len(text), start, list[Piece]()
    while text.rstrip().endswith(">") and (opening := _OPENING.search(text, position)):
        if not (wrapper := _WRAPPER.match(text, opening.start())):
            break
        if opening.start() > position:
            end, run = len(text[: opening.start()].rstrip()), []
        run.append(_wrapper(wrapper))
        position = wrapper.end()
    return (end, run) if position == len(text) else (len(text), [])


def _request(text: str, start: int, end: int, is_plan: bool) -> list[Piece]:
    if text.startswith("<command-", start) and (name := _COMMAND_NAME.search(text, start, end)):
        arguments = _COMMAND_ARGUMENTS.search(text, name.end(), end)
        spans = [name.span(1), *([arguments.span(1)] if arguments and arguments[1].strip() else [])]
        # The client starts with the message tag when it expands a command into a prompt.
        asks = len(spans) > 1 or text.startswith("<command-message>", start)
        return [Piece(None if asks and name[1] not in CLIENT_COMMANDS else "command", spans)]
    if memory := _MEMORY.fullmatch(text, start, end):
        return [Piece(None, [memory.span(1)])]
    trailer = text.rfind(f"\n{PLAN_TRAILER}", start, end)
    if not (text.startswith(_PLAN, start) and (is_plan or trailer >= 0)):
        return [Piece(None, [(start, end)])]
    feedback = text.find(_PLAN_FEEDBACK, max(trailer, start), end)
    last = end if feedback < 0 else feedback + len(_PLAN_FEEDBACK)
    found = [Piece("plan", [(start, last if trailer < 0 else len(text[:trailer].rstrip()))])]
    if trailer >= 0:
        found.append(Piece("notice", [(trailer + 1, last)]))
    return [*found, Piece("approval", [(last, end)])] if last < end else found
