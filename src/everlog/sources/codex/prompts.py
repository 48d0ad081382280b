"""Divides a user's message into what they typed and what Codex or an editor put around it."""

import re
from typing import NamedTuple

import msgspec

from everlog.sources.fields import dig, listed, string

_REQUEST = re.compile(r"^## My request(?: for \w+)?:[ \r]*$", re.MULTILINE)
_PREAMBLE = re.compile(r"\s*(?:#{1,2} [^\n]+:\s|<[\w-]+[ >])")
_COMMENT = re.compile(r"^Comment:\n(.+?)(?=^#{1,2} |\Z)", re.MULTILINE | re.DOTALL)
_REPLIES = re.compile(r"\s*<(send_user_message_question_reply)>(.*)</\1>\s*", re.DOTALL)
_APPROVED = re.compile(r"(PLEASE IMPLEMENT THIS PLAN:)\s*(.+)", re.DOTALL)
_HANDED_ON = re.compile(r"(A previous agent produced the plan below[^\n]*)\s*(.+)", re.DOTALL)
_APPROVAL = "Implement the plan."
# What Codex sends as the user's message for a slash command, a schedule or another agent.
_GENERATED = re.compile(
    r"""\s*(?:
        (?P<command>Generate\ a\ file\ named\ AGENTS\.md\ that\ serves\ as\ a\ contributor\ guide
          | Review\ the\ [^\n]+\ [Pp]rovide\ prioritized(?:,\ actionable)?\ findings\.\s*\Z)
      | (?P<task>The\ following\ is\ the\ Codex\ agent\ history\b
          | Automation:\ [^\n]*\nAutomation\ ID:)
      | (?P<notification><heartbeat>)
    )""",
    re.VERBOSE,
)


class Piece(NamedTuple):
    kind: str  # "prompt", "answer", "approval", or the kind of a `meta` record
    text: str
    about: str = ""


def divide(text: str, plan: str | None) -> list[Piece]:
    """Return a message's pieces, the main one first. `plan` is the title of the proposed plan."""
    if marker := _request_marker(text):
        preamble, request = text[: marker.end()].strip(), text[marker.end() :].strip()
        comments = _COMMENT.findall(text[: marker.start()]) if " comments:\n" in preamble else []
        typed = _request(request, plan) if request else []
        return [*typed, *(Piece("prompt", c.strip()) for c in comments), Piece("context", preamble)]
    return _request(text, plan)


def title(plan: str) -> str:
    return plan.strip().partition("\n")[0].strip("# ")


def _request_marker(text: str) -> re.Match[str] | None:
    markers = list(_REQUEST.finditer(text)) if _PREAMBLE.match(text) else []
    if not markers:
        return None
    # Selected text is quoted as it is, and may hold a marker of its own.
    return markers[-1 if "## Active selection" in text[: markers[0].start()] else 0]


def _request(text: str, plan: str | None) -> list[Piece]:
    if found := _APPROVED.match(text):
        return [Piece("approval", found[1], title(found[2])), Piece("context", found[2])]
    if found := _HANDED_ON.match(text):
        return [Piece("task", found[2]), Piece("context", found[1])]
    if plan and text.strip() == _APPROVAL:
        return [Piece("approval", text, plan)]
    if found := _REPLIES.fullmatch(text):
        return _answers(found[2]) or [Piece("context", text)]
    generated = _GENERATED.match(text)
    return [Piece((generated and generated.lastgroup) or "prompt", text)]


def _answers(body: str) -> list[Piece]:
    """Read the answers to questions that the assistant asked without waiting."""
    try:
        replies = msgspec.json.decode(body)
    except msgspec.DecodeError:
        return []
    return [
        Piece("answer", answer, string(reply.get("question")) or "")
        for reply in listed(replies) or [replies]
        if (answer := string(dig(reply, "answer")))
    ]
