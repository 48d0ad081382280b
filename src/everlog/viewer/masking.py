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

_covered: dict[str, str] = {}


def cover(text: str, start: int = 0, end: int | None = None, *, known: Iterable[str] = ()) -> str:
    """A slice of `text` with its secrets covered, those that the slice cuts through too.

    `known` are strings to cover whether or not they look like secrets here.
    """
    return secrets.mask_slice(text, start, end, known=known, marker=_stand_in)


def cover_lines(text: str, source: str) -> str:
    """Lines that were picked out of `source`, and perhaps cut, covered as they stand there."""
    return secrets.mask_excerpt(source, text, marker=_stand_in)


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


def _stand_in(secret: str) -> str:
    if re.fullmatch(STAND_IN, secret):  # beside "password =", it passes for a secret itself
        return secret
    handle = hashlib.blake2b(secret.encode(), key=_KEY, digest_size=12).hexdigest()
    _covered[handle] = secret
    return _PREFIX + handle
