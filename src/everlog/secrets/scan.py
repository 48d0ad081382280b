"""Find the likely credentials in a text."""

from collections.abc import Iterator

from everlog.secrets import values
from everlog.secrets.rules import BY_CONTEXT, BY_PREFIX, Rule, compiled

# Characters. A credential is known by what stands this near it, and a record may have tens of
# megabytes. Only a private key can be longer.
_REACH = 20_000
_ARMOUR = ("PRIVATE KEY", "PRIVATE KEY BLOCK")

# Not inside a word, but an underscore, a diff's minus, an escape, or a colour code may come before.
_WORD_START = r"(?<![^\W_])(?<![\w-]-)|(?<=\\[nrt])|(?<=%[2-3][0-9A-F])|(?<=\[\dm)|(?<=[\[;]\d\dm)"


def find(text: str) -> list[tuple[int, int, str]]:
    """The start, end and kind of each likely credential, in order and without overlap."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    found = [hit for rule in BY_PREFIX for hit in _apply(rule, text, text, whole_word=True)]
    found += [hit for rule in BY_CONTEXT for hit in _apply(rule, text, lowered, whole_word=False)]
    found += values.find(text, lowered)
    merged: list[tuple[int, int, str]] = []
    for start, end, kind in sorted(found, key=lambda hit: hit[0]):  # the earlier rule names it
        if merged and start < merged[-1][1]:
            first, last, kind = merged.pop()
            start, end = first, max(last, end)
        merged.append((start, end, kind))
    return merged


def spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Where the likely credentials stand that `text[start:end]` touches, as places in `text`."""
    end = len(text) if end is None else end
    base = max(start - _REACH, 0)
    if (armour := text.rfind("-----", 0, base)) >= 0 and text.endswith(_ARMOUR, 0, armour):
        base = text.rfind("-----", 0, armour) + 1
    found = ((base + first, base + last) for first, last, _ in find(text[base : end + _REACH]))
    return [(first, last) for first, last in found if last > start and first < end]


def _apply(rule: Rule, text: str, cued: str, *, whole_word: bool) -> Iterator[tuple[int, int, str]]:
    for cue in rule.cues:
        at = cued.find(cue)
        while at >= 0:
            resume = at + len(cue)
            if (not whole_word or compiled(_WORD_START).match(text, at)) and (
                match := compiled(rule.rest).match(text, resume)
            ):
                start, resume = (
                    match.span(match.lastindex) if match.lastindex else (at, match.end())
                )
                if rule.plausible(text[start:resume]):
                    yield start, resume, rule.kind
            at = cued.find(cue, resume)
