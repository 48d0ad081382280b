"""Edit JSON as text, so that comments, order and layout stay as their author left them."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?\*/|(/\*[\s\S]*)")
_LAST_COMMA = re.compile(rf"({_STRING}|[\[{{]\s*+,)|,(?=\s*+[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_decoder = json.JSONDecoder()


class _Item(NamedTuple):
    """A member of an object or an array."""

    key: str | int
    start: int  # of the key, if there is one
    value: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_blank(_LAST_COMMA, _blank(_COMMENT, text)))


def has_comments(text: str) -> bool:
    return _blank(_COMMENT, text) != text


def strict(text: str) -> Any:
    """As `loads`, but a trailing comma is an error."""
    return json.loads(_blank(_COMMENT, text))


def begun(text: str) -> str:
    """With an object to edit, where the text is empty or all comments."""
    return text if _blank(_COMMENT, text).strip() else f"{text.rstrip()}\n{{}}\n".lstrip()


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value, making what leads to it. An index past an array's end appends."""
    bare = _blank(_COMMENT, text)
    at = _skip(bare, 0)
    for depth, key in enumerate(keys):
        if bare.startswith("null", at):
            return put(text, keys[:depth], nested(keys[depth:], value))
        items, close = _items(bare, at)
        if key not in (found := {item.key: item for item in items}):
            return _append(text, bare, at, items, close, key, nested(keys[depth + 1 :], value))
        at, end = found[key].value, found[key].end
    return text[:at] + _dump(bare, value, _indent(text, at)) + text[end:]


def delete(text: str, keys: Keys) -> str:
    """Take out a member with its comma. This undoes an append to the byte."""
    bare = _blank(_COMMENT, text)
    opening = _locate(bare, keys[:-1])
    items, close = _items(bare, opening)
    item = {item.key: item for item in items}[keys[-1]]
    comma = bare.find(",", item.end, _skip(bare, item.end))
    if comma < 0 and len(items) > 1:
        comma = bare.find(",", items[-2].end)
    start = len(text[: item.start].rstrip())
    rest = text[item.end :].lstrip(" \t,")
    if "\n" in text[start : item.start] and not rest.startswith(("\n", "\r")):
        start = item.start  # the line break stays, or the rest could end up inside a comment
    for first, last in sorted([(start, item.end), (comma, comma + 1)], reverse=True):
        if first >= 0:
            text, close = text[:first] + text[last:], close - (last - first)
    return text if text[opening + 1 : close].strip() else text[: opening + 1] + text[close:]


def source(text: str, keys: Keys) -> str:
    """An object or array as it is written."""
    bare = _blank(_COMMENT, text)
    opening = _locate(bare, keys)
    return text[opening : _items(bare, opening)[1] + 1]


def nested(keys: Keys, value: Any) -> Any:
    """New objects and arrays in which `keys` lead to `value`."""
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _append(
    text: str, bare: str, at: int, items: list[_Item], close: int, key: str | int, value: Any
) -> str:
    outer = _indent(text, at)
    on_lines = not items or "\n" in text[at : items[0].start]
    indent = _indent(text, items[0].start) if items else outer + _step(bare)
    member = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    if on_lines:
        member = f"\n{indent}{member}{_dump(bare, value, indent)}"
    else:
        member += json.dumps(value, ensure_ascii=False)
    place = len(text[:close].rstrip())  # after any comment on the last member
    if not on_lines and "\n" in text[place:close]:
        member = f"\n{outer}{member}"
    if not items:
        return f"{text[:place]}{member}\n{outer}{text[close:]}"
    end = items[-1].end
    if "," in bare[end:close]:  # the author ends lists with a comma
        return f"{text[:place]}{member},{text[place:]}"
    return f"{text[:end]},{text[end:place]}{member}{text[place:]}"


def _locate(bare: str, keys: Keys) -> int:
    at = _skip(bare, 0)
    for key in keys:
        at = {item.key: item for item in _items(bare, at)[0]}[key].value
    return at


def _items(bare: str, at: int) -> tuple[list[_Item], int]:
    """The members of the container that opens at `at`, and where it closes."""
    plain = _blank(_LAST_COMMA, bare)
    keyed = plain[at] == "{"
    items: list[_Item] = []
    start = _skip(plain, at + 1)
    while plain[start] not in "]}":
        key, value = _decoder.raw_decode(plain, start) if keyed else (len(items), start)
        value = _skip(plain, value)
        items.append(_Item(key, start, value, _decoder.raw_decode(plain, value)[1]))
        start = _skip(plain, items[-1].end)
    return items, start


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces for what the pattern finds outside strings, so that every position still holds."""
    return pattern.sub(
        lambda found: found[0] if found.lastindex else re.sub(r"[^\n]", " ", found[0]), text
    )


def _skip(bare: str, at: int) -> int:
    between = _BETWEEN.match(bare, at)
    return between.end() if between else at


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(bare: str) -> str:
    first = re.search(r'\n([ \t]+)"', bare)
    return first[1] if first else "  "


def _dump(bare: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_step(bare), ensure_ascii=False).replace("\n", f"\n{indent}")
