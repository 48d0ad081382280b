"""Tell a credential from the names, code and placeholders that stand in the same places."""

import re
from itertools import pairwise

_PLACEHOLDERS = ("xxxx", "****", "...", "…", "example", "your_", "your-", "changeme", "redacted")
_SAMPLE = 200  # characters, which are enough to judge by


def issued(value: str) -> bool:
    """A vendor's prefix says nearly all, but `ghp_the_token_from_above` is no key."""
    return not _placeholder(value) and (_mixed(value) or _restless(value) or value.isupper())


def random(value: str) -> bool:
    """Made by a machine, and not a name, a path or a date."""
    parts = re.split(r"[_./-]", value[:_SAMPLE])
    return (
        not _placeholder(value)
        and _restless(value)
        and any(len(part) >= 8 and (_mixed(part) or _restless(part)) for part in parts)
    )


def chosen(value: str) -> bool:
    """Made up by a person. One of letters alone cannot be told from a word, unless it is random."""
    if _placeholder(value) or value[0] in "$%{<[/~" or "${" in value or not value.isascii():
        return False
    word = value.rstrip(".:!?")
    if re.fullmatch(r"[A-Za-z_][\w?]*(?:(?:\.|::|->)[A-Za-z_][\w?]*)+", word):
        return False  # an attribute in code
    return _mixed(word) or bool(re.search(r"[A-Za-z][!@#$%^*]", value)) or random(value)


def _placeholder(value: str) -> bool:
    # The start only: a long enough key holds any four letters by chance.
    start = value[:40].lower()
    return any(mark in start for mark in _PLACEHOLDERS)


def _mixed(value: str) -> bool:
    sample = value[:_SAMPLE]
    return any(map(str.isdigit, sample)) and any(map(str.isalpha, sample))


def _restless(value: str) -> bool:
    """Whether digits, capitals and small letters take turns more often than in any wording."""
    classes = [(c.isdigit(), c.isupper()) for c in value[:_SAMPLE] if c.isalnum()]
    # A capital followed by a small letter is how every word of a name starts.
    turns = sum(a != b and (a, b) != ((False, True), (False, False)) for a, b in pairwise(classes))
    return len(classes) >= 12 and turns >= len(classes) / 5
