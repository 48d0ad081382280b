"""The most informative clause of a message: selected, never reworded."""

import re
from typing import NamedTuple

from everlog import secrets

LENGTH = 110
# Under this weight a clause names no subject: "yes, do it", "commit and push".
TELLING = 2.5

_MASKED = 50_000  # characters; of a longer message only the start is read
_HEAD, _TAIL = 2500, 500
_MOST_SENTENCES = 30
_SATURATION = 9

_EMPTY = frozenset(
    """about actually after again ahead all already also and any anything are aren back bash been
    before being both but can cool commit continue could did didn does doesn doing don done else
    fine following for from get give going good got great had has have hello here hey hmm how
    implement into isn its just know let lets like look looks make maybe might more much need
    nice nope not now okay once one only other our out perfect please proceed push quick really
    right run see should some something sorry sounds still such sure take than thank thanks that
    the their them then there these they thing things think this those though too try use very
    want was way well were what when where which while who why will with wonder wondering would
    yea yeah yep yes yet you your""".split()
)
# What must survive thinning. Each cue is matched at the start of a word.
_CUES = {
    "correction": (
        "no, |nope, |no wait|wait, |actually, |correction|i meant|i said|i told you|scratch that|"
        "that's wrong|that is wrong|that's not |not what i|my mistake|i was wrong|"
        "いや、|違う、|違います、|それは違|そうではなく|そうじゃな|訂正|間違えました|やっぱりやめ"
    ),
    "decision": (
        "we decided|i decided|i've decided|we've decided|we have decided|decided to|decided on|"
        "decision:|we agreed|let's go with|we'll go with|i'll go with|we're going with|"
        "let's use|we'll use|we will use|let's stick|let's keep|let's switch|let's drop|"
        "let's not|we chose|settled on|from now on|"
        "決めた|決めました|決定|にしよう|にしましょう|ことにし|でいこう|で行こう"
    ),
    "promise": (
        "i'll |i will |i promise|remind me|don't forget|we'll do|deadline is|"
        "約束|までに|あとで|後で|やっておく"
    ),
}
# Courtesy that opens a sentence, and is the first thing to go when it is too long.
_LEAD_IN = re.compile(
    r"(?:(?:can|could|would) (?:you|we)|i (?:think|wonder if|feel)|please|also|maybe|hmm+|ok|okay"
    r"|yeah|yes|so|and|but|now)[,.]* "
)
# What Claude Code appends to an approved plan, in the user's name.
_APPENDED = "If you need specific details from before exiting plan mode"
_TERMINAL = tuple("⏺⎿❯•✓✗●$+@│├└")
_TRACE = re.compile(r'\w:\d+:|^File "|^at \S+ \(|^Traceback|^\[?\d[\d/:-]{7}')
_SETTINGS = ("/model ", "/effort ", "/config ", "/rename ", "/theme ", "/permissions ", "/add-dir ")
_CODE = re.compile(r"```.*?(?:```|\Z)|<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_SENTENCES = re.compile(r"\n|(?<=[^\d.][.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=。)|(?<=！)|(?<=？)")
_CLAUSES = re.compile(r"[,;:]\s+|\s+(?:--?|—)\s+|\.\.\.\s+|、")
_BULLET = re.compile(r"^(?:[-*>#]+|\d+[.)])\s+")
_WORD = re.compile(r"\w[\w./-]*\w|\w")


class Headline(NamedTuple):
    text: str  # masked, and empty if the message holds no prose
    weight: float
    kind: str | None = None  # "decision", "promise" or "correction"


def of(message: str) -> tuple[Headline, Headline | None]:
    """The best clause, and the best of those that decide, promise or correct something."""
    found = every(message)
    best = max(found, key=lambda h: h.weight, default=Headline("", 0))
    binding = [h for h in found if h.kind and h.weight >= 1]
    return best, max(binding, key=lambda h: h.weight, default=None)


def every(message: str) -> list[Headline]:
    """The best clause of each sentence. The earlier ones weigh more, and a title most."""
    found = [_headline(sentence, number) for number, sentence in enumerate(sentences(message))]
    for number, title in enumerate(found[:2]):
        if f"\n# {title.text[:30]}" in f"\n{message[:300]}":
            found[number] = title._replace(weight=title.weight * 3)
    return found


def sentences(message: str) -> list[str]:
    """The masked prose at a message's start and end, which is where people put their point."""
    if is_setting(message):
        return []
    text = secrets.mask_slice(message, 0, _MASKED)
    if len(message) > _MASKED:
        text = text[:_HEAD]
    text = _CODE.sub("\n", as_typed(text))
    head, tail = text[:_HEAD], text[_HEAD:][-_TAIL:].partition("\n")[2]
    parts = _SENTENCES.split(f"{head}\n{tail}")
    found = [_BULLET.sub("", " ".join(part.split())) for part in parts if part.strip()]
    return found if len(found) <= _MOST_SENTENCES else found[: _MOST_SENTENCES - 5] + found[-5:]


def as_typed(message: str) -> str:
    """Without what Claude Code adds to a slash command or to an approved plan."""
    if message.startswith("<command-"):
        name, arguments = (
            message.partition(f"<command-{tag}>")[2].partition(f"</command-{tag}>")[0]
            for tag in ("name", "args")
        )
        return f"{name} {arguments}"
    return message.partition(_APPENDED)[0]


def is_setting(message: str) -> bool:
    """A command to the client, which asks nothing of the assistant."""
    return as_typed(message[:500]).startswith(_SETTINGS)


def weigh(text: str) -> float:
    """Roughly how many things a clause names. Logs and code count for little."""
    weight = 0.0
    for word in subjects(text):
        if not word.isascii() and max(word) >= "\u3040":
            # Unspaced script: kanji and katakana carry the subject, hiragana the grammar.
            weight += sum(0.5 if c >= "\u4e00" else 0.25 if c >= "\u30a0" else 0.05 for c in word)
        else:
            weight += 1 if len(word) < 30 else 0.3
    marks = sum(map(text.count, '{}[]<>|=\\/"$│─⎿⏺')) + sum(map(str.isdigit, text)) / 2
    return min(weight, _SATURATION) * max(1 - 5 * marks / max(len(text), 40), 0.1)


def subjects(text: str) -> set[str]:
    return {w for w in _WORD.findall(text.lower()) if len(w) > 2 or not w.isascii()} - _EMPTY


def shorten(text: str, length: int) -> str:
    """Like `clip`, but an opening "can you" goes first."""
    while len(text) > length and (lead := _LEAD_IN.match(text.lower(), text.startswith("…"))):
        text = f"…{text[lead.end() :]}"
    return clip(text, length)


def clip(text: str, length: int) -> str:
    """The start of a text that is already masked, cut at a word."""
    if len(text) <= length:
        return text
    end = text.rfind(" ", length * 3 // 4, length)
    return text[: end if end > 0 else length - 1].rstrip(" ,;:") + "…"


def _headline(sentence: str, number: int) -> Headline:
    kind, cue = _kind(sentence)
    if len(sentence) > LENGTH:
        starts = [0, *(found.end() for found in _CLAUSES.finditer(sentence, 0, 600))]
        if kind:
            start = 0 if cue < LENGTH // 3 else max(at for at in starts if at <= cue)
        else:
            # A later clause must be clearly better, since it comes without its lead-in.
            start = max(starts, key=lambda at: weigh(sentence[at : at + LENGTH]) - 2 * (at > 0))
        sentence = shorten("…" * (start > 0) + sentence[start:], LENGTH)
    weight = weigh(sentence) / (1 + 0.15 * number)
    if sentence.endswith(":"):  # it only announces what follows
        weight *= 0.7
    if sentence.startswith(_TERMINAL) or _TRACE.search(sentence):
        weight *= 0.3
    return Headline(sentence, round(weight, 2), kind)


def _kind(sentence: str) -> tuple[str | None, int]:
    if sentence.endswith(("?", "？")):
        return None, 0
    spaced = " " + sentence.lower().replace("’", "'")
    for kind, cues in _CUES.items():
        for cue in cues.split("|"):
            if (at := spaced.find(f" {cue}" if cue.isascii() else cue)) >= 0:
                return kind, at
    return None, 0
