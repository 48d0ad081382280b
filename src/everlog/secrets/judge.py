"""Tell a credential from the names, code and placeholders that stand in the same places."""

import re

from everlog.secrets import names

_PLACEHOLDERS = (
    *("xxxx", "****", "...", "…", "example", "your_", "your-", "changeme", "change_me"),
    *("change-me", "redacted", "placeholder", "replace", "_here", "-here", "[masked]"),
)
_SAMPLE = 200  # characters, which are enough to judge by
# Each ASCII digit, capital and small letter as one sign for its class, and all else as a space.
_CLASSES = (b" " * 48 + b"9" * 10 + b" " * 7 + b"A" * 26 + b" " * 6 + b"a" * 26).ljust(256)
# A variable or template, a path, an address, a flag or a file's name.
_REFERENCE = (
    r"^(?:[<\[{(]|\$[A-Za-z_]+\d?$|\$[A-Z_][A-Z\d_]*$|\$\w+[:$.-]|%[\w(]+[%)]|@\w+@$|--?[a-z]+\b"
    r"|[.~]+/|/(?:[a-z._-]+\d?|Users|Library|Volumes)(?:/|$)"
    r"|[A-Z]:\\|(?:\w+:)?//|\+[\w.]+\+$|\d{4}-\d\d-\d\d|(?:[a-z\d_-]+/){2}"
    r"|[a-z]+\|[a-z]|arn:|#[\da-fA-F]{6}$)|[$#]\{|\$\(|\{\{|\{\w*\}|\.\.\w|^[\w.+-]+@[a-z.-]+\.[a-z]+$"
    r"|\.(?:[jt]sx?|json|ya?ml|toml|txt|md|py|go|rs|rb|sh|pem|key|crt|p12|png|jpg|html|com)(?::|$)"
)
# Terms whose digits say nothing: algorithms, encodings, types and versions.
_TERMS = (
    r"(?:(?<![a-z])|(?=[A-Z]))(?i:argon2(?:id|i|d)?|pbkdf2|md5|oauth2|auth0|ed25519|x509|chacha20"
    r"|(?:sha|aes|rsa|utf|pkcs|base|u?int|float|bytes|[hre]s)[_-]?\d+|fido2|2fa|e2e|i18n|k8s|b64"
    r"|(?:s3|ec2|v\d+)(?![a-z]))"
)
_IDENTIFIER = (
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-|^(?:0x)?[\da-fA-F]{40}$|^[\da-f]{7,12}$|^(?i:sha)\d+[:-]"
    r"|^(?:[a-z][a-z\d]{1,9}[_-]){3}"
)
# A passphrase has none of these, and a message or a label nearly always has one.
_GRAMMAR = frozenset(
    """a an and are at be cannot do does enter for from in invalid is least must new no not of or
    please required should the this to too was with wrong you your""".split()
)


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


def generated(value: str) -> bool:
    """Random, and written as keys are: in hexadecimal, base64 or the like."""
    return (
        len(value) >= 12
        and re.fullmatch(r"[\w+/~.:|%-]+=*", value, re.ASCII) is not None
        and random(value)
        and not _worded(value)
        and not re.search(_REFERENCE, value)
    )


def chosen(value: str, *, literal: bool = False) -> bool:
    """Made up by a person, with a digit or a symbol. A `literal` is known not to be code."""
    if len(value) < 6 or " " in value or _placeholder(value):
        return False
    symbol = re.search(r"[A-Za-z][!@#$%^*&+~]+(?:\w|$)", value)
    if not (symbol or _mixed(value) or _restless(value)) or re.search(_REFERENCE, value):
        return False
    word = value.rstrip(".:!?")
    if re.fullmatch(r"[A-Z]+\d?(?:_[A-Z]*\d?)+|[\d.-]+[a-zA-Z]{0,3}", word):
        return False  # a constant, or a quantity
    if re.fullmatch(r"[a-z]+\d?(?:_[a-z]*\d?)+", word):  # a variable, unless it cannot be one
        return literal and word[-1].isdigit() and not _names_a_credential(word)
    attribute = re.fullmatch(r"[&*]?[A-Za-z_][\w?!]*(?:(?:\.|::|->)[A-Za-z_][\w?]*)+", word)
    variable = not literal and re.fullmatch(r"[A-Za-z_]+(?:\d[A-Za-z_]*)?", word)
    if (attribute and not literal) or ((attribute or variable) and _names_a_credential(word)):
        return False  # such as form.field2, or newPassword2
    return _mixed(re.sub(_TERMS, "", word)) or bool(symbol) or generated(value)


def given(value: str, shortest: int = 9) -> bool:
    """Fit for a password, in a place where nothing else but a placeholder can stand."""
    phrase = _GRAMMAR.isdisjoint(value.lower().split())
    joined = value.replace(" ", "") if phrase else value
    return chosen(joined, literal=True) or plain_words(value, shortest)


def strong(value: str) -> bool:
    """Chosen, and with a symbol or an inner digit, which names such as Windows11 lack."""
    inner = re.search(r"[a-z](?:\d+[A-Za-z][a-z]{2}|[!#-&*@^~])", value)
    return len(value) >= 8 and bool(inner) and "/" not in value and _mixed(value) and chosen(value)


def plain_words(value: str, shortest: int) -> bool:
    """A password of letters alone, or a passphrase. A short word may be a setting."""
    if len(value) < shortest or not re.fullmatch(r"[A-Za-z][a-z](?:[ .-]?[A-Za-z])*+", value):
        return False
    words = names.words(value)
    if _placeholder(value) or _names_a_credential(value) or re.search(_REFERENCE, value):
        return False
    if " " in value:
        return len(words) >= 3 and value.islower() and _GRAMMAR.isdisjoint(words)
    return not value.endswith(("ed", "ing", "ion", "al", "able", "ive", "ory", "ent"))


def identifier(value: str) -> bool:
    """A commit, a checksum, or what holds a UUID: random, and yet seldom secret."""
    return re.search(_IDENTIFIER, value) is not None


def _names_a_credential(value: str) -> bool:
    lowered = value.lower()
    return any(map(names.meaning, names.words(value))) or any(
        n in lowered for n in names.BY_SPELLING
    )


def _worded(value: str) -> bool:
    """Whether most of it is words, as in `getOAuth2TokenV2`."""
    sample = value[:_SAMPLE]
    words = re.findall(r"[A-Z]?[a-z]{3,}", re.sub(_TERMS, "term", sample))
    spoken = [w for w in words if not re.search(r"(?i)[^aeiouy]{4}|^[a-f]+$|^[^aeiouy]+$", w)]
    return sum(map(len, spoken)) > 0.65 * len(sample)


def _placeholder(value: str) -> bool:
    # The start only: a long enough key holds any four letters by chance.
    start = value[:40].lower()
    return any(mark in start for mark in _PLACEHOLDERS)


def _mixed(value: str) -> bool:
    sample = value[:_SAMPLE]
    return any(map(str.isdigit, sample)) and any(map(str.isalpha, sample))


def _restless(value: str) -> bool:
    """Whether digits, capitals and small letters take turns more often than in any wording."""
    classes = value[:_SAMPLE].encode("ascii", "ignore").translate(_CLASSES).replace(b" ", b"")
    # A capital followed by a small letter is how every word of a name starts.
    turns = sum(map(classes.count, (b"aA", b"a9", b"A9", b"9a", b"9A")))
    return len(classes) >= 12 and turns >= len(classes) / 5
