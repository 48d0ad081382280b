"""Turn the values that clients write into a record's fields."""

import json
import posixpath
import re
from datetime import UTC, datetime, tzinfo
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import unquote

import msgspec

from everlog.text.regex import Regex

UUID = Regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# A session's id that is sure never to name another conversation: a UUID, OpenCode's or Cline's.
UNIQUE_ID = Regex(rf"{UUID.pattern}|ses_[0-9a-f]{{12}}[0-9A-Za-z]{{14}}|\d{{13}}_[0-9a-z]{{5}}")
# Outside these years a stamp is a placeholder or a mistake, and zone arithmetic can overflow.
_YEARS = range(1970, 3000)
_YEAR_FIRST = Regex(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_EPOCH_TIME = Regex(r"\d{9,19}(\.\d+)?")
_REMOTE = Regex(
    r"(?:[\w+]+://)?(?:.*@)?(?P<host>[^/:]*)(?::\d+(?=/))?[:/]+(?P<path>.+?)(?:\.git)?/*"
)
_ROOTED = Regex(r"(?:\w:)?[/\\]")
_OWN_TOOL = Regex(r"(?:mcp_+(?:plugin_)?)?everlog[_-]")
_OWN_COMMAND = Regex(
    r"(?:^|[\s;&|(/])everlog\s+(?:\S+\s+){0,4}?(?:recall|search|show|timeline|sessions|export"
    r"|replay|history|commits|episodes|status|now|brief|facts|remember|secrets)\b"
)


def is_everlog(tool: str, command: str = "") -> bool:
    """Whether a call asks Everlog itself, so that its result must never rank as new memory."""
    return bool(_OWN_TOOL.match(tool) or ("everlog" in command and _OWN_COMMAND.search(command)))


def moment(value: object, zone: tzinfo) -> datetime | None:
    """Parse ISO 8601 or an epoch count into UTC, assuming `zone` if the time has none."""
    text = str(value).strip()
    try:
        if len(text) == 24 and text[10] == "T" and text[-1] == "Z":  # as most clients write it
            found = datetime.fromisoformat(text)
        elif _EPOCH_TIME.fullmatch(text):
            seconds = float(text)
            while seconds > 1e11:  # milli-, micro- or nanoseconds
                seconds /= 1000
            found = datetime.fromtimestamp(seconds, UTC)
        else:
            found = datetime.fromisoformat(_YEAR_FIRST.sub(_padded, text.upper()))
        found = found.replace(tzinfo=found.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return found if found.year in _YEARS else None


def _padded(date: re.Match[str]) -> str:
    return f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}"


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def dig(value: Any, *names: str) -> Any:
    """A value inside nested objects, or None."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def token_counts(sent: object, received: object, cached: object = 0) -> tuple[int, int, int] | None:
    """Make a record's `tokens` from a client's counts, or None if it gives none."""
    a, b, c = (n if type(n) is int and 0 < n < 2**40 else 0 for n in (sent, received, cached))
    return (a, b, c) if a or b else None


def embedded(value: Any) -> Any:
    """Decode a string that holds a JSON object, as tool arguments do; return others as is."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError):
            pass
    return value


def remote(url: object) -> str | None:
    """A git URL's host and path, so that clones over SSH and HTTPS agree and no token is kept."""
    found = _REMOTE.fullmatch(url) if isinstance(url, str) and len(url) < 1000 else None
    return f"{found['host']}/{found['path']}" if found else None


def local_path(uri: str) -> str:
    """The path in a `file://` address. Anything else is a path already."""
    if not uri.startswith("file://"):
        return uri
    return re.sub(r"^/(?=\w:)", "", unquote(uri.removeprefix("file://")))


def absolute(path: str, cwd: str | None) -> str:
    """Make a path absolute, by the rules of the system that wrote the transcript."""
    if not cwd or _ROOTED.match(path):
        return path
    if cwd.startswith("/"):
        return posixpath.normpath(f"{cwd.rstrip('/')}/{path}")
    return str(PureWindowsPath(cwd, path))


def path_field(name: bytes) -> re.Pattern[bytes]:
    """The pattern for `json_strings` that finds a path under this key in raw JSON."""
    return re.compile(rb'"%b": ?"((?:[^"\\\x00-\x1f]|\\["\\/]|\\u[0-9a-fA-F]{4}){1,4096})"' % name)


_CWD = path_field(b"cwd")


def json_strings(pattern: re.Pattern[bytes], data: bytes) -> list[str]:
    """Decode the distinct JSON strings that a pattern captures without their quotes, in order."""
    found = dict.fromkeys(pattern.findall(data))
    return [json.loads(f'"{text.decode("utf-8", "replace")}"') for text in found]


def cwds(data: bytes) -> list[str]:
    """Return the values of all `cwd` keys in raw JSON, in order."""
    found: list[bytes] = []
    at = -1
    while (at := data.find(b'"cwd"', at + 1)) >= 0:  # far quicker than the pattern's own search
        repeated = found and data.startswith(found[-1], at)
        if not repeated and (match := _CWD.match(data, at)):
            found.append(match[0])
    return json_strings(_CWD, b"\n".join(found))


def part_text(part: object) -> str:
    """Return the text of one part of a message, which is a string or an object with `text`."""
    return string(part) or string(dig(part, "text")) or ""


def block_text(content: Any) -> str:
    """Return the text of a message's content, which is a string or a list of blocks."""
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case list(blocks):
            return "\n".join(map(block_text, blocks))
        case {"type": str(kind)} if re.search("image|audio|file|document", kind):
            return f"[{kind}]"  # binary payloads stay in the originals
    return flatten(content)[0]


def flatten(value: Any, title: str = "") -> tuple[str, dict[str, tuple[int, int]]]:
    """Write nested JSON as `name: value` lines, and return the span of each value too.

    Strings stand unescaped, so search finds them as typed and replay cuts them out exactly.
    """
    parts = [title] if title else []
    size = len(title)
    spans = {}
    waiting = [("", value)]
    while waiting:
        name, item = waiting.pop()
        if isinstance(item, dict | list):
            children = item.items() if isinstance(item, dict) else enumerate(item)
            waiting += [(f"{name}.{k}" if name else str(k), v) for k, v in children][::-1]
        elif item is not None:
            text = str(item).lower() if isinstance(item, bool) else str(item)
            label = ("\n" if parts else "") + (f"{name}: " if name else "")
            parts += [label, text]
            size += len(label) + len(text)
            spans[name] = (size - len(text), size)
    return "".join(parts), spans
