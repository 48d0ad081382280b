"""What a statement is about: whose attribute it gives, and which.

Two statements are rivals only if they differ in nothing but the value. A wrong yes marks a true
statement as outdated, so a sentence of any other shape is about nothing.
"""

import re
from typing import NamedTuple

from everlog.index import fts
from everlog.recall.question import Question
from everlog.text import cues, sentences, vocabulary, words
from everlog.text.cues import pattern

_READ = 2000  # characters of a turn
_CLAUSES = r", (?:and |but |so )?| (?:but|because|since) |[;:] |、"
# These say when a statement holds, and are no part of what it is about.
_WHEN = r"""\b(?:(?:right )?now(?:adays)?|current(?:ly)?|latest|still|actually|just|recently
    |these days|at the moment|at present|(?:last|this) (?:week|month|year))\b
    | (?:今|いま)は | 現在[はの]? | 最新の? | 今の"""
# A change, worded as the state that it leads to.
_CHANGES = (
    (rf"{cues.MOVED_TO}(?=[A-Z])", " live in "),
    (rf"(?:'ve| have| has)? (?:{cues.NEW_JOB}|{cues.STARTED_WORK}) at ", " work at "),
    (r"(?:'m| am| is| are) (?:living|based) in ", " live in "),
    (r"(?:'m| am| is| are) working (?:at|for) | works? for (?=[A-Z])", " work at "),
    (
        r"""^(?:(?:I|[Ww]e)(?:'ve| have)? )?(?i:changed|switched|set|raised|lowered|bumped)
            \s(.+?) (?:from \S+ )?to """,
        r"\1 is ",
    ),
    (r"^(?:I|i) use (.+) as (my .+)", r"\2 is \1"),
    (rf"{cues.JAPANESE_MOVE}(?:てき)?(?:ました|た)", "に住んでいる"),
    (r"に(?:転職し(?:ました|た)|勤めてい(?:ます|る))", "で働いている"),
)
_IS = r"(?P<head>.+?) (?:is|are) (?P<value>.+)"
_JAPANESE = r"""(?:(?P<head>.+?)[はが])?(?P<value>[^はが]+?)
    (?:です|だ|に(?:し|変え|なり)(?:た|ました)
    |(?P<verb>[にでを][一-鿿][ぁ-ん]?[てで]い)(?:ます|る))\W*$"""
_LINKS = frozenset("as at by for from in of on out to when with".split())
_SELF = frozenset("i my me 私 僕 俺".split())
_NOBODY = frozenset("a an the that which we our use uses using do does の".split())
_UNCLEAR = frozenset("he she it they this his her its their there you your".split())


class Topic(NamedTuple):
    subject: frozenset[str]  # with "i" for the speaker
    verb: str  # with its preposition; empty for "is"
    value: str  # its sort: "name", "number" or "word"
    limits: frozenset[str]  # the "for billing" of "we use MySQL for billing"

    @property
    def is_own(self) -> bool:
        """Whether it tells what the speaker does, as against someone else."""
        return bool(self.verb) and self.subject <= {"i"}


def topic(question: Question, text: str) -> Topic | None:
    """What a turn says of the thing that the question asks about, if that is clear."""
    timeless = _timeless(question.text).lower()
    # Hiragana is mostly grammar, in which a question differs from its answer.
    terms = [t for t in question.terms if t.word in timeless and not "ぁ" <= t.word[0] <= "ん"]
    wanted = [term for term in terms if term.word not in vocabulary.LIGHT] or terms
    found = set()
    for sentence in sentences.split(sentences.without_code_blocks(text[:_READ])):
        if sentences.is_question(sentence) or pattern(r"(?i)\b(?:if|unless)\b").search(sentence):
            continue
        for clause in pattern(_CLAUSES).split(sentence.replace("’", "'")):
            clause = _timeless(clause)
            for change, state in _CHANGES:
                clause = pattern(change).sub(state, clause)
            stems = fts.stems(words.split(clause))
            if wanted and all(any(n in stems for n in term.needles) for term in wanted):
                verbs = {needle.strip() for term in terms for needle in term.needles}
                found.add(_of_clause(clause, verbs))
    return found.pop() if len(found) == 1 else None


def asks_own(question: Question) -> bool:
    """Whether the one who asks is the question's subject."""
    return bool(pattern(r"(?i)\b(?:do|am) i\b | (?:私|僕|俺)は").search(question.text))


def _timeless(text: str) -> str:
    return " ".join(pattern(_WHEN, re.IGNORECASE).sub(" ", text).split())


def _of_clause(clause: str, asked: set[str]) -> Topic | None:
    if said := pattern(_JAPANESE).match(clause):
        return _topic(said["head"] or "私", said["verb"] or "", said["value"].strip())
    if said := pattern(_IS).match(clause):
        about_it = asked.intersection(map(fts.stem, words.split(said["head"])))
        return _topic(said["head"], "", said["value"]) if about_it else None
    parts = clause.split()
    for at in range(len(parts) - 2, 0, -1):
        verb = parts[at].lower()
        if parts[at - 1].lower() in ("a", "an", "my", "our", "the"):
            continue
        present = vocabulary.forms(verb)[0] == verb and not verb.endswith(("ed", "ing"))
        if verb.isalpha() and present and fts.stem(verb) in asked:
            link = [word for word in parts[at + 1 : at + 2] if word in _LINKS]
            value = " ".join(parts[at + 1 + len(link) :])
            return _topic(" ".join(parts[:at]), " ".join([fts.stem(verb), *link]), value)
    return None


def _topic(head: str, verb: str, value: str) -> Topic | None:
    named = [word for word in words.split(head) if word not in _NOBODY]
    said = words.split(value)
    if _UNCLEAR.intersection(named) or not said or {"not", "no", "also", "too"}.intersection(said):
        return None
    subject = frozenset("i" if word in _SELF else fts.stem(word) for word in named)
    if pattern(r"(?:an? |about |v)?\d").match(value):
        sort = "number"
    elif pattern(r"(?:an? )?[A-Z`ァ-ヶ一-鿿]").match(value):
        sort = "name"
    elif len(said) == 1 and ("favo" in head or pattern(r"(?i)\bi use$").search(head)):
        sort = "word"
    else:
        return None  # "the editor is slow" gives another attribute than "the editor is Vim"
    limit = next((at for at, word in enumerate(said) if word in ("for", "on", "in", "when")), None)
    return Topic(subject, verb, sort, frozenset(() if limit is None else said[limit:]))
