"""What a statement is about and what it says of that, in terms that can be compared."""

import re
from collections.abc import Iterable

import msgspec

from everlog.facts import changes
from everlog.facts.english.words import MONTH, WEEKDAY, spelled
from everlog.index import fts
from everlog.text import sentences
from everlog.text.cues import pattern
from everlog.text.vocabulary import LIGHT, STOP_WORDS, forms


class Subject(msgspec.Struct, array_like=True):
    """A value is a term with a sign for its sort in front: `#3`, `/src/auth`, `@friday`."""

    terms: frozenset[str]  # words and values
    names: frozenset[str]  # those words that are written as names
    units: frozenset[str]  # what its numbers count
    predicate: frozenset[str]  # the terms after its "is"
    dropped: frozenset[str]  # what it says no longer holds: the X of "instead of X"
    slots: frozenset[str]  # things of which one has just one, such as a home
    corrects: bool
    negated: bool
    event: bool  # it happened once, so that nothing later makes it untrue
    dated: bool
    intended: bool
    permits: bool


_CARDINALS = "two three four five six seven eight nine ten eleven twelve".split()
_NUMBERS = {word: str(number) for number, word in enumerate(_CARDINALS, 2)}
_NUMBERS |= {"once": "1", "twice": "2", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_NUMBERS |= {"fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50"}
_SIGNS = "#/@"
_CURRENCIES = "$€£¥"
_TOKEN = pattern(
    rf"""(?P<path>(?a:[\w.~-]*/[\w./-]*[\w/]|\w+/|\w[\w-]+\.[a-z]{{2,4}}\b))
    | (?P<day>(?i:\b{WEEKDAY})|[月火水木金土日]曜)s? | (?P<pause>[,;(])
    | (?P<number>(?a:\bv|[$€£¥])?\d+(?:[.,:]\d+)*%?)(?:st|nd|rd|th)?
    | (?P<one>(?i:\b(?:one(?= (?!of\b|thing\b)\w)|(?:for an?|every)(?= (?:day|week|month|year)\b))))
    | (?P<two>(?i:\bevery other\b))
    | (?P<word>[ァ-ヶー]{{2,}}|[一-鿿々]+|[^\W\d_ぁ-鿿][^\W_ぁ-鿿]*)"""
)
_COPULA = re.compile(" (?:is|are) ")
_PERIOD = re.compile("(minute|hour|day|week|weekend|month|year|time)s?")
_DATE = pattern(
    rf"""\b(?:(?:\d+(?:st|nd|rd|th)? (?:of )?)?{MONTH}(?: \d{{1,2}}(?:st|nd|rd|th)?)?(?:,? \d{{4}})?
    | (?<=on )\d+/\d+(?:/\d+)? | (?:\w+ ){{2}}ago | yesterday | today | last \w+)\b""",
    re.IGNORECASE,
)
_FAMILY = {
    fts.stem(name) if name.isascii() else name: family
    for family, names in changes.RIVALS.items()
    for name in names.split()
}


def of(text: str, opener: str) -> Subject:
    lower = spelled(sentences.unquoted(text).lower())
    # When something happened is no value that a later statement could put right.
    undated, dates = _DATE.subn(",", text)
    terms, names, units = _terms(undated)
    correction = corrects(text, opener)
    gone = changes.DROPPED.finditer(text.replace("’", "'")) if correction else ()
    slots = [found.lastgroup or "" for found in changes.ONE_EACH.finditer(lower)]
    slots += [f"place of {thing}" for thing in changes.KEPT.findall(lower)]
    return Subject(
        terms=frozenset(terms),
        names=frozenset(names),
        units=frozenset(units),
        predicate=frozenset(_terms("".join(_COPULA.split(lower, maxsplit=1)[1:]))[0]),
        dropped=frozenset(_terms(" ".join(found[found.lastgroup or 0] for found in gone))[0]),
        slots=frozenset(slots),
        corrects=correction,
        negated=bool(changes.NEGATED.search(lower)),
        event=bool(changes.EVENT.search(lower)),
        dated=bool(dates),
        intended=bool(changes.INTENDED.search(lower)),
        permits=bool(changes.PERMITS.search(lower)),
    )


def corrects(text: str, opener: str) -> bool:
    said = sentences.unquoted(text).lower()
    return bool(changes.CORRECTING_OPENER.search(opener) or changes.CORRECTS.search(said))


def topic(terms: Iterable[str]) -> set[str]:
    return {term for term in terms if term[0] not in _SIGNS}


def sorts(terms: Iterable[str]) -> set[str]:
    return {term[0] for term in terms if term[0] in _SIGNS}


def families(terms: Iterable[str]) -> set[str]:
    return {_FAMILY[term] for term in terms if term in _FAMILY}


def _terms(text: str) -> tuple[set[str], set[str], set[str]]:
    """All terms, the names among them, and the units."""
    terms: set[str] = set()
    names: set[str] = set()
    units: set[str] = set()
    counting = 0  # how many more words may say what the last number counts
    for token in _TOKEN.finditer(text):
        sort = token.lastgroup or ""
        written = token[sort]
        word = written.lower()
        if sort in ("one", "two"):  # "for a month", "every other week"
            terms.add("#1" if sort == "one" else "#2")
            counting = 3
        elif sort == "number" or word in _NUMBERS:
            terms.add(f"#{_NUMBERS.get(word, word).replace(',', '').lstrip('v' + _CURRENCIES)}")
            units |= {"time"} if word in ("once", "twice") else set(word) & {*_CURRENCIES, *"%:"}
            counting = 0 if word[0] in "v" + _CURRENCIES else 3
        elif sort == "path":
            terms.add(f"/{word.strip('./')}")
        elif sort == "day":
            terms.add(f"@{word}")
        elif sort == "pause" or (word in STOP_WORDS and word not in ("of", "a", "my", "the")):
            counting = 0
        elif period := _PERIOD.fullmatch(word):
            if counting:
                units.add("time" if period[1] == "time" else "period")
            counting = 0
        elif word not in LIGHT and (len(word) > 1 or not word.isascii()):
            term = fts.stem(forms(word)[0]) if word.isascii() else word
            terms.add(term)
            if written[1:] != word[1:] or (token.start() and written != word):
                names.add(term)
            if counting and (word.endswith("s") or not word.isascii()):
                units.add(term)  # the plural is what is counted in "12 rare stamps"
                counting = 0
            elif counting:
                counting -= 1
    if (days := sum(term[0] == "@" for term in terms)) > 1:  # as good as "three times a week"
        terms.add(f"#{days}")
        units.add("time")
    return terms, names, units
