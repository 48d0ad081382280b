"""Divides a user's message into what they typed and what Cursor put around it."""

import re
from collections.abc import Iterator
from typing import Any

from everlog.sources.contract import Json
from everlog.sources.fields import dig, embedded, listed, string

_QUERY = re.compile(r"<user_query>\s*(.*)</user_query>", re.DOTALL)
_BLOCK = re.compile(r"\s*<(?!user_query)(\w+_\w+)\b[^<>]*>.*?</\1>", re.DOTALL)
_CLIENT_TEXT = re.compile(
    r"\s*<(?:system_\w+|user_info|attached_files|git_status|rules|\w+_context)>"
)
# What Cursor sends as the user's query when a background task ends.
_FOLLOW_UP = re.compile(
    r"Briefly inform the user about the task result|Perform any necessary follow-up actions"
)
_BUILD = re.compile(
    r"^(Implement the plan as specified, it is attached for your reference\.) Do NOT edit",
    re.MULTILINE,
)
_SELECTIONS = ("fileSelections", "folderSelections", "selections", "terminalSelections")


def divide(words: str) -> tuple[str, str]:
    """Return the query in a transcript's message, and the context around it."""
    start = 0
    while block := _BLOCK.match(words, start):  # an attached file may quote the query's tags
        start = block.end()
    if query := _QUERY.search(words, start) or _QUERY.search(words):
        return query[1].strip(), words[: query.start()] + words[query.end() :]
    return ("", words) if _CLIENT_TEXT.match(words) else (words.strip(), "")


def is_follow_up(query: str) -> bool:
    return bool(_FOLLOW_UP.match(query))


def approval(query: str) -> tuple[str, str] | None:
    """If the query came from a plan's Build button, return the approval and the plan's title."""
    found = _BUILD.search(query)
    return (found[1], query[: found.start()].strip("# \n")) if found else None


def attached(bubble: Json) -> str:
    """Return the names and the selected text that came with a message in the database."""
    items = (item for name in _SELECTIONS for item in listed(dig(bubble, "context", name)))
    texts = (
        string(value)
        for item in items
        for value in (dig(item, "uri", "path") or dig(item, "relativePath"), dig(item, "text"))
    )
    return "\n".join(filter(None, texts))


def answers(arguments: Any, call: Json) -> Iterator[tuple[str, str]]:
    """Yield each answer that a call in the database got from the user, with its question."""
    questions = {str(dig(asked, "id")): asked for asked in listed(dig(arguments, "questions"))}
    for answer in listed(dig(embedded(call.get("result")), "answers")):
        question = questions.get(str(dig(answer, "questionId")))
        labels = {str(dig(o, "id")): dig(o, "label") for o in listed(dig(question, "options"))}
        chosen = [labels.get(str(id)) for id in listed(dig(answer, "selectedOptionIds"))]
        words = filter(None, map(string, [*chosen, dig(answer, "freeformText")]))
        if question and (text := "\n".join(words)):
            yield text, string(question.get("prompt")) or ""
