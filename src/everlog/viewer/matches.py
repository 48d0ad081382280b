"""What was searched for, marked in the record that a hit leads to."""

import html
import re
from bisect import bisect_left
from typing import NamedTuple, Self

from markupsafe import Markup, escape

from everlog import Record
from everlog.recall import highlight
from everlog.text import excerpts
from everlog.viewer import markup, masking

_QUOTED = re.compile(r'["“「]([^"“”「」]+)["”」]')
_NOT_TEXT = re.compile(f"(<[^>]*>|{masking.PLACEHOLDER})")
_NEAR = 300  # characters
_MOST = 500  # marks in a record


class Sought(NamedTuple):
    text: str
    exact: bool

    @classmethod
    def of(cls, query: str, *, exact: bool) -> Self:
        quoted = _QUOTED.fullmatch(query)
        return cls(quoted[1] if quoted else query, exact or bool(quoted))

    @property
    def pattern(self) -> str:
        return re.escape(self.text) if self.exact else highlight.pattern(self.text)


def marked(body: str, record: Record, sought: Sought | None) -> Markup:
    """A record's HTML with its matches marked, also those that run across elements.

    A match in what the HTML leaves out, such as the end of a long output, is quoted before it.
    """
    if not (sought and (pattern := sought.pattern)):
        return Markup(body)
    parts = _NOT_TEXT.split(body)
    texts = [html.unescape(text) for text in parts[::2]]
    found, stored = _matches(pattern, "".join(texts)), _matches(pattern, record.text)
    (best, words), (hidden, more) = _densest(found), _densest(stored)
    if hidden and more > words and (not found or len(record.text) > sum(map(len, texts))):
        shown = excerpts.around(record.text, *hidden.span())
        quoted = markup.highlighted(masking.mask_lines(shown, record.text), pattern)
        return Markup('<pre class="output match">{}</pre>').format(quoted) + Markup(body)
    start = 0
    for n, text in enumerate(texts):
        pieces, at = [], 0
        for match in found[bisect_left(found, start + 1, key=re.Match.end) :]:
            first, last = max(match.start() - start, 0), match.end() - start
            if first >= len(text):
                break
            tag = '<mark class="best">{}</mark>' if match is best else "<mark>{}</mark>"
            pieces += [escape(text[at:first]), Markup(tag).format(text[first:last])]
            at = last
        parts[2 * n] = "".join([*pieces, escape(text[at:])])
        start += len(text)
    return Markup("".join(parts))


def _matches(pattern: str, text: str) -> list[re.Match[str]]:
    found = re.finditer(pattern, text, re.IGNORECASE)
    return [match for match, _ in zip(found, range(_MOST), strict=False)]


def _densest(found: list[re.Match[str]]) -> tuple[re.Match[str] | None, int]:
    """The first match that has the most different ones close behind it, and how many."""

    def words(n: int) -> int:
        end = bisect_left(found, found[n].end() + _NEAR, key=re.Match.start)
        return len({match[0].casefold()[:4] for match in found[n:end]})

    best = max(range(len(found)), key=words, default=None)
    return (None, 0) if best is None else (found[best], words(best))
