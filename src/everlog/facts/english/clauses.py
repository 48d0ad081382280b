"""Cut an English sentence into clauses that each say one thing.

A correction replaces a whole clause, so the smaller they are, the more of the rest stands.
"""

import re
from collections.abc import Iterator

from everlog.facts.english.words import NUMBER, PREPOSITION
from everlog.facts.prose import Clause
from everlog.text.cues import pattern

_VERB = r"""(?:is|are|was|were|has|have|had|should|must|will|can|lives?|uses|runs|goes|stays|needs
    |works|requires|belongs?|(?:is|are|does|do)n'?t|never|always)\b"""
# "never as floats" has no verb of its own, and belongs to the clause before it.
_ORDER = rf"(?:never|always)(?! (?:{PREPOSITION}|the|an?)\b| \S+$| [a-z]+[^s\W]s\b)"
_SUBJECT = rf"(?:i|we|he|she|they|it|that's|this is|there|let's|please|don'?t|{_ORDER})\b"
_QUESTION = r"""(?:(?:can|could|would|will|do|does|did|have|is|are|should|shall)(?:n't)?
        \s(?:you|we|i|it|they|there|that|this)\b
    | (?:what|how|why|where) (?:\w+ ){0,3}?(?:do|does|is|are|would|should|can|about)\b
    | what's\b | any (?:\w+ )?(?:tips|ideas?|suggestions|recommendations|advice|thoughts)\b
    | right\?)"""
_JOINT = pattern(
    rf"""(?P<question>(?:,|(?<=\))) (?:(?:and|but|so) )?(?={_QUESTION}))
    | (?P<given>,? (?:considering|given) (?:that )?(?=(?:i|we)\b)|, since (?=i've ))
    | (?P<reason>,? (?=(?:because|so that) )|, (?=since |that's why ))
    | (?P<aside>, (?=(?:which|who|where|especially|although|though|as it|as i)\b))
    | ,? (?:and|but|so) (?={_SUBJECT})
    | , (?:and|but|so) (?=(?:now|then|also|last \w+, (?:i|we))\b|(?:[^\s,]+ ){{1,4}}{_VERB})
    | \s(?:and|but) (?=(?:my|our) (?:\S+ ){{1,2}}(?:is|has|uses)\b)
    | \s(?:and|but) (?=(?:[^\s,]+ ){{1,2}}(?:lives?|runs|goes|stays|belongs?) (?:in|on|under) )
    | ;\s | \s[-–—]+ (?={_SUBJECT}|{_QUESTION}|(?:[^\s,]+ ){{1,3}}{_VERB}) | \s\((?=(?:i|we) )
    | (?P<comma>, (?=(?:(?:for|in) \S+ )?{_SUBJECT}|(?:my|our|the|an?) (?:[^\s,]+ ){{1,3}}{_VERB}
        |[a-z]+s (?:go|live|run|are|come|stay) ))"""
)
_OPENER = pattern(
    r"""\(?(?:(?:ok(?:ay)?|oh|ah|hm+|well|so|and|but|also|yes|yeah|yep|yup|nope|nah|wait|sorry|then
        |anyways?|additionally|however|btw|fyi|fwiw|by the way|incidentally|actually|cool|great|sure
        |thanks|plus|(?:no|now|right|right now|you know|i mean|speaking of [^,]{1,40})(?=,)
        |for (?:context|the record|(?:future )?reference)|in fact|correction|to be clear
        |heads[- ]up|just so you know|as i (?:said|mentioned)[^,]{0,12}(?=,)
        |(?:important|reminder|update|p\.?s\.?|(?:\w+ )?(?:rule|convention|policy|thing))(?=:)
        |(?:please )?(?:remember|note|(?:keep|have|bear) in mind)(?: that| this(?=:)|(?=[:,])
            |(?= (?:i|we|my|our)\b))
    )(?:[,:!] *| +))*"""
)
_ASKS = pattern(_QUESTION)
_SUBORDINATE = re.compile(
    r"(?:if|when|since|whenever|once|unless|after|before|as|while|although)\b"
)
_HAS_VERB = pattern(rf"\b(?:i|we)\b | \b{_VERB} | \b(?:it|that|there|he|she)'s\b")
_LEANS = re.compile(r"(?:it|he|she|they|that's|this|there)\b")
# A clause that leans on the one before is worth its words only for these.
_ADDS = pattern(
    rf"""\d | " | \w/\w | (?<=[a-z] )(?!I\b)[A-Z] | \b(?:not|only|except|unless|{NUMBER})\b
    | \b(?:ago|last \w+)\b"""
)
_BARE_FIGURE = re.compile(r"(?:i|we)\b[a-z' ]{1,30}\d[\d,.]*(?: now| so far)?\W*")
_NAME = re.compile(r" [A-Z]")
_LIST_JOINT = re.compile(r",? (?=(?:with|and) [A-Z])|, (?=[A-Z])")


def split(sentence: str) -> list[Clause]:
    """The clauses that state something. Quotations in `sentence` have been filled in."""
    lower = lowered(sentence)
    pieces = list(_pieces(lower))
    asked = _ASKS.match(lower, _opened(lower, 0)) or any(p[0] == "question" for p in pieces)
    if "?" in lower[-3:] and not asked:
        # The mark is all that shows the question, and it is taken to be about the last clause.
        pieces[-1] = ("question", *pieces[-1][1:])
    clauses: list[Clause] = []
    adjacent = asking = False
    for joint, begin, end in pieces:
        start = _opened(lower, begin)
        asking = asking or joint == "question" or bool(_ASKS.match(lower, start))
        if asking and joint != "given":
            adjacent = False
        elif joint in ("reason", "aside") or (begin and _LEANS.match(lower, start)):
            adjacent = adjacent and (joint == "reason" or bool(_ADDS.search(sentence, start, end)))
            if adjacent:
                clauses[-1] = clauses[-1]._replace(end=end)
        elif adjacent and _BARE_FIGURE.fullmatch(lower, start, end):
            clauses[-1] = clauses[-1]._replace(end=end)
        elif start < end:
            clauses.append(Clause(start, end, lower[begin:start]))
            adjacent = True
    return clauses


def listed(clause: str) -> list[tuple[int, int]]:
    """The spans of a clause that lists names, one name in each. Empty for any other clause."""
    first = _NAME.search(clause)
    joints = list(_LIST_JOINT.finditer(clause, first.end())) if first else []
    starts, ends = [0, *(joint.end() for joint in joints)], [joint.start() for joint in joints]
    return list(zip(starts, [*ends, len(clause)], strict=True)) if joints else []


def lowered(text: str) -> str:
    """In lower case, with every character where it was."""
    return text.replace("İ", "I").lower()


def _opened(lower: str, begin: int) -> int:
    opener = _OPENER.match(lower, begin)
    return opener.end() if opener else begin


def _pieces(lower: str) -> Iterator[tuple[str | None, int, int]]:
    joint, begin = None, 0
    for found in _JOINT.finditer(lower):
        before = lower[_opened(lower, begin) : found.start()]
        # "Last week, I moved" and "if it fails, we retry" are one clause each.
        leads_in = _SUBORDINATE.match(before) or not _HAS_VERB.search(before)
        if found.lastgroup == "comma" and leads_in:
            continue
        if before and before.count("(") <= before.count(")"):
            yield joint, begin, found.start()
            joint, begin = found.lastgroup, found.end()
    yield joint, begin, len(lower)
