"""Select the most informative clause of a message, without rewording it."""

import re
from typing import NamedTuple

from everlog import secrets
from everlog.sources import client_syntax
from everlog.text import cues
from everlog.text.excerpts import shorten
from everlog.text.sentences import is_output, split, without_code_blocks
from everlog.text.vocabulary import FILLER

LENGTH = 110
# Under this weight a clause names no subject: "yes, do it", "commit and push".
MIN_WEIGHT = 2.5

_MASKED = 50_000  # characters; of a longer message only the start is read
_HEAD, _TAIL = 2500, 500
_MOST_SENTENCES = 30
_SATURATION = 9

_CODE_MARKS = '{}[]<>|=\\/"$' + client_syntax.TERMINAL_GLYPHS
_CLAUSES = re.compile(r"[,;:]\s+|\s+(?:--?|—)\s+|\.\.\.\s+|、")
_WORD = re.compile(r"\w[\w./-]*\w|\w")


class Headline(NamedTuple):
    text: str  # masked, and empty if the message holds no prose
    weight: float
    kind: str | None = None  # "decision", "promise" or "correction"


def of(message: str) -> tuple[Headline, Headline | None]:
    """The best clause, and the best of those that decide, promise or correct something."""
    found = every(message)
    best = max(found, key=lambda h: h.weight, default=Headline("", 0))
    cued = [h for h in found if h.kind and h.weight >= 1]
    return best, max(cued, key=lambda h: h.weight, default=None)


def every(message: str) -> list[Headline]:
    """The best clause of each sentence. The earlier ones weigh more, and a title most."""
    found = [_headline(sentence, number) for number, sentence in enumerate(sentences(message))]
    for number, title in enumerate(found[:2]):
        if f"\n# {title.text[:30]}" in f"\n{message[:300]}":
            found[number] = title._replace(weight=title.weight * 3)
    return found


def sentences(message: str) -> list[str]:
    """The masked prose at a message's start and end, which is where people put their point."""
    if client_syntax.is_setting(message):
        return []
    text = secrets.mask_slice(message, 0, _MASKED)
    if len(message) > _MASKED:
        text = text[:_HEAD]
    text = client_syntax.without_reminders(without_code_blocks(client_syntax.as_typed(text)))
    head, tail = text[:_HEAD], text[_HEAD:][-_TAIL:].partition("\n")[2]
    found = split(f"{head}\n{tail}")
    return found if len(found) <= _MOST_SENTENCES else found[: _MOST_SENTENCES - 5] + found[-5:]


def weigh(text: str) -> float:
    """Roughly how many things a clause names. Logs and code count for little."""
    weight = 0.0
    for word in subjects(text):
        if not word.isascii() and max(word) >= "\u3040":
            # Unspaced script: kanji and katakana carry the subject, hiragana the grammar.
            weight += sum(0.5 if c >= "\u4e00" else 0.25 if c >= "\u30a0" else 0.05 for c in word)
        else:
            weight += 1 if len(word) < 30 else 0.3
    marks = sum(map(text.count, _CODE_MARKS)) + sum(map(str.isdigit, text)) / 2
    return min(weight, _SATURATION) * max(1 - 5 * marks / max(len(text), 40), 0.1)


def subjects(text: str) -> set[str]:
    """The words of a text that could name its subject."""
    return {w for w in _WORD.findall(text.lower()) if len(w) > 2 or not w.isascii()} - FILLER


def _headline(sentence: str, number: int) -> Headline:
    kind, cue = cues.kind(sentence)
    if len(sentence) > LENGTH:
        starts = [0, *(found.end() for found in _CLAUSES.finditer(sentence, 0, 600))]
        if kind:
            start = 0 if cue < LENGTH // 3 else max(at for at in starts if at <= cue)
        else:
            # A later clause must be clearly better, since it comes without its lead-in.
            start = max(starts, key=lambda at: weigh(sentence[at:][:LENGTH]) - (2 if at else 0))
        sentence = shorten(f"…{sentence[start:]}" if start else sentence, LENGTH)
    weight = weigh(sentence) / (1 + 0.15 * number)
    if sentence.endswith(":"):  # it only announces what follows
        weight *= 0.7
    if is_output(sentence):
        weight *= 0.3
    return Headline(sentence, round(weight, 2), kind)
