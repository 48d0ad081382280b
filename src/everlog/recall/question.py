"""What a question asks for, once its time phrase is out."""

import math
import re
from itertools import groupby, pairwise
from typing import NamedTuple

from everlog.index import Index, fts, retrieval
from everlog.recall import english
from everlog.text import vocabulary, words
from everlog.text.regex import Regex

_MOST_TERMS = 32
_SHORTEST_IDENTIFIER = 5
# Japanese for asking about a conversation as such: "what did we talk about". Patterns that few
# questions need are left to compile on first use.
_JAPANESE_TALK = (
    "会話|内容|話題|作業|議論|相談|出来事|全部|一覧|表示|私達|自分|何|私|僕|話(?![\u4e00-\u9fff])"
    "|(?<![\u4e00-\u9fff])(?:[教見言聞覚喋]|思い出)(?=[\u3040-\u309f])|[、。？！「」]"
)
_JAPANESE_GRAMMAR = (
    "について|ください|でしょう|ました|でした|ですか|ますか|ている|ていた|てたっけ|だっけ|っけ"
    "|どんな|なに|なん|こと|とき|たち|して|した|やって|やった|あった|です|ます|から|まで"
    "|[はがをにのでともかてたえせっ]"
)
_CODE = Regex(
    r"""`([^`\n]+)`
    | ( (?<![\w./:-])  # a whole word that holds a separator, camel case, or a letter by a digit
        (?= [\w./:-]{0,200}? (?: \w[_./:]+\w | [a-z][A-Z] | [A-Za-z]\d | \d[A-Za-z]{3} ) )
        [\w./:-]+ )""",
    re.ASCII | re.VERBOSE,
)
_QUOTED = Regex(r'["“「]([^"”」\n]{8,})["”」]')
# What follows a label such as "fatal:" or "TypeError:" was most likely pasted.
_PASTED = Regex(
    r"(?<!\S)(?:\S{1,200}:|[A-Z]{4,}\S{0,200}|\w{0,50}Error|[Ff]ailed to|[Cc]annot)[ \t]+\S.*"
)
_ERROR = Regex(
    r"error|exception|panic|fatal|failed|traceback|denied|undefined|cannot|not found|\w: \S"
)


class Term(NamedTuple):
    word: str  # as it stands in text, for excerpts
    query: str  # for FTS5
    needles: tuple[str, ...]  # to count in a turn's stems
    turns: int  # how many turns hold it
    weight: float  # its inverse document frequency

    def is_in(self, stems: str) -> bool:
        return any(needle in stems for needle in self.needles)


class Question(NamedTuple):
    text: str
    gist: str  # without the speakers' names, which would draw what the others say to them
    terms: list[Term]
    speakers: list[str]  # those that it names, in that order
    identifiers: list[str]  # parts that look like code, or are quoted or pasted
    technical: bool  # as a whole it looks like an identifier or an error
    only_time: bool  # it asks what was said, and names no subject
    wants: int  # the traits of a turn that could answer it
    wants_types: list[str]  # of other records that could
    about: str | None  # the role whose words it asks for, if it says
    asks_current: bool
    mean_length: float  # of a turn, in words
    history: int  # how many turns there are


def looks_technical(text: str) -> bool:
    return bool(_CODE.fullmatch(text.strip()) or _ERROR.search(text.lower()))


def understand(index: Index, text: str, whole: str) -> Question:
    """Work out what a question asks for. `text` is `whole` without its time phrase."""
    speakers = retrieval.speakers(index)
    turns = sum(row[1] for row in speakers)
    meant = re.sub(english.REQUEST, "", text).strip() or text
    said = words.split(meant)
    names = {
        actor: words.split(actor) for actor, _, _ in speakers if actor not in ("user", "assistant")
    }
    named = {actor for actor, parts in names.items() if parts and _is_named(said, parts)}
    # A speaker's name is in what the others say to them, so it is no search word.
    name_words = {word for actor in named for word in names[actor] if not words.is_unspaced(word)}

    units = [unit for unit in dict.fromkeys(_units(meant)) if unit[0] not in name_words]
    subject = [unit for unit in units if unit[0] not in vocabulary.TALK]
    # Words such as "work" and "say" mean little, but may be all that there is to go by.
    kept = [unit for unit in units if unit[0] not in vocabulary.ASKING] or units
    terms = [_term(index, unit, turns) for unit in kept[: 8 * _MOST_TERMS]]
    rarest = set(sorted(terms, key=lambda term: term.turns)[:_MOST_TERMS])
    lowered = whole.lower()
    return Question(
        text=text,
        gist=_without(meant, name_words),
        terms=list({term.needles: term for term in terms if term in rarest}.values()),
        speakers=sorted(named, key=lambda actor: (said.index(names[actor][0]), actor)),
        identifiers=_identifiers(text),
        technical=looks_technical(text),
        only_time=not subject,
        wants=sum(trait for trait, sign in english.WANTS.items() if re.search(sign, lowered)),
        wants_types=[t for t, sign in english.WANTS_TYPE.items() if re.search(sign, lowered)],
        about=_about(lowered),
        asks_current=bool(re.search(english.ASKS_CURRENT, lowered)),
        mean_length=max(sum(row[2] for row in speakers) / max(turns, 1), 1),
        history=turns,
    )


def _identifiers(text: str) -> list[str]:
    found = [*_PASTED.findall(text), *_QUOTED.findall(text)]
    found += [code[1] or code[2] for code in _CODE.finditer(text)]
    bare = dict.fromkeys(each.strip(" .:?`\"'") for each in found)
    return [each for each in bare if len(each) >= _SHORTEST_IDENTIFIER][:8]


def _about(question: str) -> str | None:
    if re.search(english.ASKS_ASSISTANT, question):
        return "assistant"
    return "user" if re.search(english.ASKS_USER, question) else None


def _without(text: str, names: set[str]) -> str:
    return " ".join(part for part in text.split() if names.isdisjoint(words.split(part))) or text


def _is_named(said: list[str], name: list[str]) -> bool:
    if words.is_unspaced(name[0]):
        return " ".join(name) in " ".join(said)
    return name[0] in said and name[0] not in vocabulary.STOP_WORDS


def _units(text: str) -> list[tuple[str, ...]]:
    """Words, and for scripts without spaces, pairs of characters."""
    units: list[tuple[str, ...]] = []
    for stretch in (text if text.isascii() else re.sub(_JAPANESE_TALK, " ", text)).split():
        for script, group in groupby(words.split(stretch), key=_script):
            run = list(group)
            if script == "spaced":
                units += [(word,) for word in run if word not in vocabulary.STOP_WORDS]
            elif script != "hiragana":
                units += pairwise(run) if len(run) > 1 else [tuple(run)]
            elif len(re.sub(_JAPANESE_GRAMMAR, "", "".join(run))) > 1:
                # Hiragana is mostly grammar, but some nouns are written in it.
                pairs = pairwise(run)
                units += [pair for pair in pairs if re.sub(_JAPANESE_GRAMMAR, "", "".join(pair))]
    return units


def _script(word: str) -> str:
    if not words.is_unspaced(word):
        return "spaced"
    if "\u3040" <= word < "\u30a0":
        return "hiragana"
    return "katakana" if "\u30a0" <= word <= "\u30ff" else "other"


def _term(index: Index, unit: tuple[str, ...], turns: int) -> Term:
    forms = [list(unit)] if len(unit) > 1 else [[form] for form in vocabulary.forms(unit[0])]
    by_needle = {fts.stems(form): fts.phrase(form) for form in forms}
    query = f"({' OR '.join(by_needle.values())})"
    if len(unit) > 1:
        count = retrieval.count(index, "talk", query)
    else:
        count = min(sum(retrieval.turns_with(index, stem.strip()) for stem in by_needle), turns)
    weight = math.log(1 + (turns - count + 0.5) / (count + 0.5))
    word, stem = "".join(unit), fts.stem(unit[0])
    shown = word[: max(len(stem) - 1, 4)] if len(unit) == 1 and stem != word else word
    return Term(shown, query, tuple(by_needle), count, weight)
