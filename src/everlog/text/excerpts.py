"""Cut text to size. The result is always verbatim, with "…" where it was cut."""

import re

# Courtesy that opens a sentence, and is the first thing to go when it is too long.
_LEAD_IN = (
    r"(?:(?:can|could|would) (?:you|we)|i (?:think|wonder if|feel)|please|also|maybe|hmm+|ok|okay"
    r"|yeah|yes|so|and|but|now)[,.]* "
)


def shorten(text: str, length: int) -> str:
    """Like `clip`, but an opening "can you" goes first."""
    while len(text) > length and (lead := re.match(_LEAD_IN, text.lower())):
        text = f"…{text[lead.end() :]}"
    return clip(text, length)


def clip(text: str, length: int) -> str:
    """The start of a text that is already masked, cut at a word."""
    if len(text) <= length:
        return text
    end = text.rfind(" ", length * 3 // 4, length)
    return text[: end if end > 0 else length - 1].rstrip(" ,;:") + "…"
