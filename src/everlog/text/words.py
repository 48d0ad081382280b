"""Split text into folded words. Stored text and questions go through the same steps.

Folding works character by character, so if one text holds another, its folded form holds the
other's too. Literal search depends on that.
"""

import re
import unicodedata
from functools import lru_cache

# Scripts that do not set words apart, or glue particles on. Each character is indexed as a word.
UNSPACED = (
    "\u0e00-\u0eff\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)

_FEW = 24
_CHUNK = 1 << 18
_ASCII = bytes(range(128))
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_SEPARATE = bytes(
    ord(chr(byte).lower()) if chr(byte).isalnum() else 32 for byte in range(128)
) + bytes(range(128, 256))


def fold(text: str) -> bytes:
    """UTF-8 in lower case, without accents, and with a space for all that is not in a word."""
    data = text.encode()
    if not text.isascii():
        beyond = set(data.translate(None, _ASCII).decode())
        # Mostly these are a few arrows and dashes, many times over.
        if len(beyond) <= _FEW and all(_fold_character(each).isascii() for each in beyond):
            for character in beyond:
                data = data.replace(character.encode(), _fold_character(character).encode())
        else:
            data = _NON_ASCII.sub(lambda run: "".join(map(_fold_character, run[0])), text).encode()
    return data.translate(_SEPARATE)


def distinct(folded: bytes) -> set[bytes]:
    """The set of its words, split in chunks, since one list takes ten times the text's size."""
    found: set[bytes] = set()
    start = 0
    while (end := folded.find(b" ", start + _CHUNK)) >= 0:
        found.update(folded[start:end].split())
        start = end
    return found.union(folded[start:].split())


def split(text: str) -> list[str]:
    return fold(text).decode().split()


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{UNSPACED}]", word) is not None


@lru_cache(maxsize=65536)
def _fold_character(character: str) -> str:
    folded = []
    for part in character.casefold():
        if unicodedata.category(part)[0] not in "LNM":
            folded.append(" ")
        elif is_unspaced(part):
            folded.append(f" {unicodedata.normalize('NFKC', part)} ")
        else:
            bare = re.sub("[\u0300-\u036f\ufe00-\ufe0f]", "", unicodedata.normalize("NFKD", part))
            folded.append(bare.casefold())
    return "".join(folded)
