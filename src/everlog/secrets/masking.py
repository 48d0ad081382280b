"""Replace credentials in a text, or in a part of one.

Half a credential is no longer recognised, and neither is one without its name. So whatever shows
a part of a text gives the whole of it to `mask_slice` or `mask_excerpt`.
"""

import re
from collections.abc import Callable, Iterable

from everlog.secrets.scan import spans

MASK = "[masked]"

_LINE = "[^\r\n\ud800\ud801]+"  # the two surrogates stand for a replayed file's unknown lines
_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
_SHORTEST_KNOWN = 6  # characters; a shorter line of a credential may be ordinary text elsewhere

Marker = Callable[[str], str]


def mask(text: str) -> str:
    """The text with one marker for each credential, however many lines that has."""
    kept, position = [], 0
    for start, end in spans(text):
        kept.append(text[position:start])
        position = end
    return MASK.join([*kept, text[position:]])


def mask_slice(
    text: str,
    start: int = 0,
    end: int | None = None,
    *,
    known: Iterable[str] = (),
    marker: Marker = lambda _: MASK,
) -> str:
    """`text[start:end]`, without any part of a credential that the whole text shows to be one.

    Each line of a credential is replaced by what `marker` returns for it, so line numbers hold.
    `known` are strings to mask whether or not they look like credentials here.
    """
    end = len(text) if end is None else end
    found = spans(text, start, end)
    found += [match.span() for one in known for match in re.finditer(re.escape(one), text)]
    parts = []
    for first, last in sorted(found):
        first, last = max(first, start), min(last, end)
        if first < last:
            parts += [text[start:first], re.sub(_LINE, lambda m: marker(m[0]), text[first:last])]
            start = last
    return "".join(parts) + text[start:end]


def mask_excerpt(text: str, excerpt: str, *, marker: Marker = lambda _: MASK) -> str:
    """An excerpt of `text`, masked as it stands there.

    It is a slice, with "…" where it was cut, or else some of the text's lines, each perhaps cut
    and without terminal colours.
    """
    inner = excerpt.strip("…")
    if "\x1b" in text and inner not in text:
        text = re.sub(_COLOUR, "", text)
    if (start := text.find(inner)) >= 0:
        return excerpt.replace(inner, mask_slice(text, start, start + len(inner), marker=marker), 1)
    if "\n" in excerpt:
        return "\n".join(mask_excerpt(text, line, marker=marker) for line in excerpt.split("\n"))
    return mask_slice(excerpt, known=secret_lines(text), marker=marker)


def secret_lines(*texts: str | None) -> set[str]:
    """The lines of these texts' credentials: an edit may show one without what gives it away."""
    found = (text[start:end] for text in texts if text for start, end in spans(text))
    lines = (line.strip() for one in found for line in re.findall(_LINE, one))
    return {line for line in lines if len(line) >= _SHORTEST_KNOWN}
