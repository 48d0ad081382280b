"""Keep secrets out of a page until one is clicked.

`cover` swaps each for a stand-in: one plain word, which Markdown, escaping and colouring leave
alone. `finish` turns the stand-ins of a whole page into buttons, which fetch the secret by handle.
"""

import hashlib
import os
import re
from collections.abc import Iterable

from everlog import secrets
from everlog.errors import NotFound

# New in each process, so stored text cannot forge a stand-in and a handle gives nothing away.
_KEY = os.urandom(32)
_PREFIX = f"z{os.urandom(8).hex()}"
STAND_IN = f"{_PREFIX}[0-9a-f]{{24}}"
_TAG_OR_STAND_IN = re.compile(f"<[^>]*{STAND_IN}[^>]*>|{STAND_IN}")
_BUTTON = (
    '<button type="button" class="secret" data-secret="{}" title="Show this secret">masked</button>'
)
_SHORTEST_LINE = 8  # of a secret, to be looked for by itself
_LOOK_AROUND = 10_000  # characters; no rule reaches further

_covered: dict[str, str] = {}


def cover(text: str, start: int = 0, end: int | None = None, *, known: Iterable[str] = ()) -> str:
    """A slice of `text` with its secrets covered, those that the slice cuts through too.

    `known` are strings to cover whether or not they look like secrets here.
    """
    first = max(start - _LOOK_AROUND, 0)
    end = len(text) if end is None else end
    text, start, end = text[first : end + _LOOK_AROUND], start - first, end - first
    spans = secrets.spans(text)
    spans += [m.span() for one in known for m in re.finditer(re.escape(one), text)]
    parts, at = [], start
    for left, right in sorted(spans):
        left, right = max(left, at), min(right, end)
        # A stand-in beside "password =" would pass for a secret itself.
        if left < right and not re.fullmatch(STAND_IN, text[left:right]):
            # One for each line, so that listings keep their line numbers.
            parts += [text[at:left], re.sub(r"[^\r\n]+", _stand_in, text[left:right])]
            at = right
    return "".join(parts) + text[at:end]


def cover_lines(text: str, source: str) -> str:
    """Lines that were picked out of `source`, and perhaps cut, covered as they stand there."""
    return "\n".join(
        cover(source, at, at + len(line)) if (at := source.find(line)) >= 0 else cover(line)
        for line in text.split("\n")
    )


def lines_in(*texts: str | None) -> set[str]:
    """The lines of these texts' secrets: a diff may show one without what gives it away."""
    found = (text[a:b] for text in texts if text for a, b in secrets.spans(text))
    return {line for one in found for line in one.splitlines() if len(line) >= _SHORTEST_LINE}


def finish(html: str) -> str:
    def replace(found: re.Match[str]) -> str:
        if found[0].startswith("<"):
            return re.sub(STAND_IN, secrets.MASK, found[0])
        return _BUTTON.format(found[0].removeprefix(_PREFIX))

    return _TAG_OR_STAND_IN.sub(replace, html) if _PREFIX in html else html


def reveal(handle: str) -> str:
    if handle not in _covered:
        raise NotFound("That secret is no longer at hand; reload the page.")
    return re.sub(STAND_IN, lambda inner: reveal(inner[0].removeprefix(_PREFIX)), _covered[handle])


def clear() -> None:
    _covered.clear()


def _stand_in(secret: re.Match[str]) -> str:
    handle = hashlib.blake2b(secret[0].encode(), key=_KEY, digest_size=12).hexdigest()
    _covered[handle] = secret[0]
    return _PREFIX + handle
