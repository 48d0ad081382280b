"""Keep secrets out of a page until one is clicked.

`mask` swaps each for a placeholder: one plain word, which Markdown, escaping and colouring leave
alone. `finish` turns the placeholders of a page into buttons, which fetch the secret by handle.
"""

import hashlib
import os
import re
from collections.abc import Iterable

from everlog import secrets
from everlog.errors import NotFound

# New in each process, so stored text cannot forge a placeholder and a handle gives nothing away.
_KEY = os.urandom(32)
_PREFIX = f"z{os.urandom(8).hex()}"
PLACEHOLDER = f"{_PREFIX}[0-9a-f]{{24}}"
_TAG_OR_PLACEHOLDER = re.compile(f"<[^>]*{PLACEHOLDER}[^>]*>|{PLACEHOLDER}")
_BUTTON = (
    '<button type="button" class="secret" data-secret="{}" title="Show this secret">masked</button>'
)

_secrets: dict[str, str] = {}


def mask(text: str, start: int = 0, end: int | None = None, *, known: Iterable[str] = ()) -> str:
    """A slice of `text` with its secrets masked, those that the slice cuts through too.

    `known` are strings to mask whether or not they look like secrets here.
    """
    return secrets.mask_slice(text, start, end, known=known, marker=_placeholder)


def mask_lines(text: str, source: str) -> str:
    """Lines that were picked out of `source`, and perhaps cut, masked as they stand there."""
    return secrets.mask_excerpt(source, text, marker=_placeholder)


def finish(html: str) -> str:
    def replace(found: re.Match[str]) -> str:
        if found[0].startswith("<"):
            return re.sub(PLACEHOLDER, secrets.MASK, found[0])
        return _BUTTON.format(found[0].removeprefix(_PREFIX))

    return _TAG_OR_PLACEHOLDER.sub(replace, html) if _PREFIX in html else html


def reveal(handle: str) -> str:
    if handle not in _secrets:
        raise NotFound("That secret is no longer available; reload the page.")
    return re.sub(
        PLACEHOLDER, lambda inner: reveal(inner[0].removeprefix(_PREFIX)), _secrets[handle]
    )


def clear() -> None:
    _secrets.clear()


def _placeholder(secret: str) -> str:
    if re.fullmatch(PLACEHOLDER, secret):  # beside "password =", it passes for a secret itself
        return secret
    handle = hashlib.blake2b(secret.encode(), key=_KEY, digest_size=12).hexdigest()
    _secrets[handle] = secret
    return _PREFIX + handle
