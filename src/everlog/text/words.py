"""Split text into folded words. Stored text and questions go through the same steps.

Folding works character by character, so if one text holds another, its folded form holds the
other's too. Literal search depends on that.
"""

import re
import unicodedata
from functools import lru_cache

from everlog.text.regex import Regex

# Scripts that do not set words apart, or glue particles on. Each character is indexed as a word.
UNSPACED = (
    "\u0e00-\u0eff\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)

_FEW = 24
_CHUNK = 1 << 18
_ASCII = bytes(range(128))
_NON_ASCII = Regex(r"[^\x00-\x7f]+")
_SEPARATE = bytes(
    ord(chr(byte).lower()) if chr(byte).isalnum() else 32 for byte in range(128)
) + bytes(range(128, 256))
_LOOK_ALIKES = {
    alike: plain
    for plain, alikes in {
        "'": "\u2018\u2019\u201a\u201b\u2032\u02bc\u00b4",
        '"': "\u201c\u201d\u201e\u201f\u2033",
        "-": "\u2010\u2011\u2212",
        " ": "\u00a0\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
    }.items()
    for alike in alikes
}
_LOOK_ALIKE = Regex(f"[{''.join(_LOOK_ALIKES)}]")


def comparable(text: str) -> str:
    """One form for texts that look the same: lower case, plain quotes and spaces, whole accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _plain(text).casefold())


def spellings(text: str) -> list[str]:
    """Forms of a text that look the same, but may fold to different words."""
    plain = _plain(text)
    # Unicode counts this apostrophe as a letter, and kana and Hangul decompose into other words.
    forms = [text, plain.replace("'", "\u02bc")]
    forms += (unicodedata.normalize(way, plain) for way in ("NFC", "NFD"))
    return list({fold(form): form for form in forms}.values())


def _plain(text: str) -> str:
    return _LOOK_ALIKE.sub(lambda found: _LOOK_ALIKES[found[0]], text)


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
