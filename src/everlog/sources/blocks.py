"""Divides a message's content blocks by who wrote them, in the shapes of the model vendors' APIs.

These APIs send a tool's output under the role `user`, and clients add text of their own there.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from everlog import quoting
from everlog.sources.fields import block_text, dig, embedded, flatten, string

# A client's text in the user's message, and the tags in which it wraps what the user typed.
_CONTEXT = re.compile(
    r"\s*(?:<(?P<injected>hook_context)\b|<(?P<attachment>(?:file|folder|url)_content)\b"
    r"|<(?:environment_details|system[-_]reminder|explicit_instructions|ide_\w+)\b"
    r"|\[(?:TASK RESUMPTION|ERROR)\] |# (?:TODO LIST|task_progress) [A-Z]{4})"
)
_TYPED = re.compile(r"<(task|user_input|user_message)(?: [^<>]*)?>\s*(.*)</\1>", re.DOTALL)
# Without native tool calls, Cline and its forks give a result as text under this heading.
_HEADING = re.compile(r"\[(\w+)(?: [^\n]*)?\] Result:\s*")
_RESPONSES = {
    "refusal": re.compile(
        r"The user denied this operation[^<]{0,200}<feedback>(.*)</feedback>"
        r"|The user doesn't want to proceed with this tool use\.[^:]{0,300} the user said:(.*)",
        re.DOTALL,
    ),
    "answer": re.compile(
        r"(?:The user (?:has )?(?:provided|approved)[^<]{0,300})<feedback>(.*)</feedback>",
        re.DOTALL,
    ),
}
_ANSWER = re.compile(r"<(?:answer|user_message)>(.*)</(?:answer|user_message)>", re.DOTALL)
_ASKING_TOOLS = ("ask_followup_question", "plan_mode_respond", "attempt_completion")


class Part(NamedTuple):
    type: str  # of the record that it becomes
    text: str
    kind: str | None = None
    tool: str | None = None
    call: str | None = None
    error: bool = False


def divide(role: str, blocks: list[Any]) -> list[Part]:
    """Return a message's parts in order, with all the speaker's own words joined in one."""
    parts: list[Part] = []
    for block in blocks:
        if part := _structured(block):
            parts.append(part)
        elif role == "user":
            _add_user_text(block_text(block), parts)
        else:
            parts.append(Part("text", block_text(block)))
    words = [part.text for part in parts if part.type == "text"]
    first = next((n for n, part in enumerate(parts) if part.type == "text"), None)
    return [
        Part("text", "\n".join(words)) if n == first else part
        for n, part in enumerate(parts)
        if n == first or part.type != "text"
    ]


def response(tool: str, result: str) -> tuple[str, str] | None:
    """Return the kind and the words of what the user typed into a tool's result, if anything."""
    result = _HEADING.sub("", result, count=1) if _HEADING.match(result) else result
    patterns = [*_RESPONSES.items(), *([("answer", _ANSWER)] if tool in _ASKING_TOOLS else [])]
    for kind, pattern in patterns:
        if (found := pattern.match(result)) and (words := found[found.lastindex or 0].strip()):
            return kind, words
    return None


def _structured(block: Any) -> Part | None:
    """Read a block that is not the speaker's own words."""
    if not isinstance(block, dict):
        return None
    kind = str(block.get("type")).replace("-", "_")
    call = block.get("functionCall") or block.get("function_call") or block.get("toolUse")
    result = (
        block.get("functionResponse") or block.get("function_response") or block.get("toolResult")
    )
    if call or kind.endswith(("tool_use", "tool_call")) or kind in ("toolCall", "function_call"):
        call = call or block
        tool = _name(call) or "tool"
        arguments = embedded(_value(call, "input", "args", "arguments"))
        return Part("action", flatten(arguments, title=tool)[0], tool=tool, call=_call_id(call))
    if result or kind.endswith(("tool_result", "call_output")):
        result = result or block
        text = block_text(_value(result, "content", "response", "output", "result"))
        failed = bool(dig(result, "is_error") or dig(result, "response", "error"))
        return Part("result", text, tool=_name(result), call=_call_id(result), error=failed)
    if kind.endswith(("thinking", "reasoning")) or block.get("thought") is True:
        return Part("thinking", block_text(_value(block, "thinking", "text", "summary")))
    if kind in ("document", "search_result"):
        plain = dig(block, "source", "type") == "text"
        content = block["source"].get("data") if plain else block.get("content")
        texts = (string(block.get("title")), block_text(content))
        return Part("meta", "\n".join(filter(None, texts)) or f"[{kind}]", "attachment")
    if block.keys() & {"inlineData", "inline_data"}:
        return Part("meta", "[file]", "attachment")  # binary payloads stay in the originals
    return None


def _add_user_text(text: str, parts: list[Part]) -> None:
    last = parts[-1] if parts else None
    if heading := _HEADING.match(text):
        parts.append(Part("result", text, tool=heading[1]))
    elif text.startswith(quoting.OPEN) and text.endswith(quoting.CLOSE):
        parts.append(Part("meta", text, "injected"))
    elif last and last.type == "result" and _HEADING.fullmatch(last.text):
        parts[-1] = last._replace(text=f"{last.text}\n{text}")
    else:
        parts.extend(_unwrapped(text))


def _unwrapped(text: str) -> Iterator[Part]:
    context = _CONTEXT.match(text)
    resumed = text.startswith("[TASK RESUMPTION]")
    typed = _TYPED.search(text) if resumed else _TYPED.match(text.lstrip())
    if typed:
        before, after = typed.string[: typed.start()].strip(), typed.string[typed.end() :].strip()
        if before:
            yield Part("meta", before, "context")
        yield Part("text", typed[2].rstrip())
        if after:
            added = _CONTEXT.match(after)
            yield (
                Part("meta", after, added.lastgroup or "context") if added else Part("text", after)
            )
    elif context:
        yield Part("meta", text, context.lastgroup or "context")
    else:
        yield Part("text", text)


def _value(fields: Any, *names: str) -> Any:
    return next((value for name in names if (value := dig(fields, name)) is not None), None)


def _name(fields: Any) -> str | None:
    return string(_value(fields, "name", "toolName"))


def _call_id(fields: Any) -> str | None:
    return string(_value(fields, "tool_use_id", "call_id", "toolCallId", "toolUseId", "id"))
