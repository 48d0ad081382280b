"""The English clauses that plainly state something lasting."""

import re
from collections.abc import Iterator

from everlog.facts import cues
from everlog.facts.cues import Clause, Cue, cue
from everlog.text.cues import ADVERBS, FROM_NOW_ON, pattern

KIN = r"""(?:wife|husband|partner|(?:girl|boy)friend|fianc[eé]e?|son|daughter|kid|child(?:ren)?|baby
    |(?:grand)?(?:mother|father)|mom|mum|dad|parent|sister|brother|twin|dog|cat|puppy|kitten)s?"""
_COUNT = r"(?:an?|one|two|three|four|five|\d)"
_VERB = r"""(?:is|are|was|were|has|have|had|should|must|will|can|lives?|uses|runs|go|goes|stays?
    |needs|works|requires|belongs?|(?:is|are|does|do|ca)n'?t)\b"""
# "never as floats" has no verb of its own, and belongs to the clause before it.
_ORDER = r"(?:never|always)(?! (?:as|in|on|to|by|with|the|an?)\b| \S+$| [a-z]+[^s\W]s\b)"
_SUBJECT = rf"""(?:(?:i|im|ive|we|he|she|they|it|its|that'?s|this is|there|let'?s|please|don'?t
    |{_ORDER}|{FROM_NOW_ON})\b|(?:my|our|the) (?:[^\s,]+ ){{1,3}}{_VERB})"""
_QUESTION = r"""(?:(?:can|could|would|will|do(?! not)|does|did|is|are|should|shall)(?:n'?t)?
        \s(?:you|u|we|i|it|they|there|that|this)\b
    | (?:what'?s?|how|why|where|any)\b | right\?)"""
_JOINT = pattern(
    rf""", (?:(?:and|but|so) )?(?={_QUESTION}|{_SUBJECT}) | \s(?:and|but) (?={_SUBJECT})
    | ,? so (?!that|far|much) | , (?:and|but) (?=(?:[^\s,]+ ){{1,4}}{_VERB}) | , (?=which )
    | ;\s | \s[-–—]+\s | \s\((?=(?:i|we) )"""
)
_OPENER = pattern(
    r"""\(?(?:(?:ok(?:ay)?|oh|ah|hm+|well|so|and|but|also|yes|yeah|yep|nope|nah|wait|sorry|hi|hey
        |anyways?|btw|fyi|by the way|actually|cool|great|thanks|plus|(?:no|now|right)(?=,)
        |for (?:context|the record|(?:future )?reference)|correction|to be clear|heads[- ]up
        |just so you know|(?:important|reminder|update|(?:\w+ )?(?:rule|convention|policy))(?=:)
        |(?:please )?(?:remember|note|(?:keep|bear) in mind)(?: that| this(?=:)|(?=[:,])
            |(?= (?:i|im|we|my|our)\b))
    )(?:[,:!] *| +))*"""
)
_ASKS = pattern(_QUESTION)
_SUPPOSES = pattern(r"(?:if|unless|once|suppose|assum\w+|imagine|(?:let'?s )?say|maybe)\b")
_LEADS_IN = pattern(rf"(?:when(?:ever)?|after|before|every time)\b | (?!.*\b(?:i|im|we|{_VERB})\b)")
_HASTY = re.compile(
    r"\b(?:(?:do|does|did|is|are|was|has|have|ca|wo|should|must)n(?=t\b)|(?:i|we)(?=ve\b)|i(?=m\b))"
)
_REASON = re.compile(r",? (?:because|since|so that) .*")
_INTRODUCES = re.compile(r"I(?:'m| am) [A-Z][a-z]{2,}[.!]?")
_REMINDS = pattern(r"remember|in mind|for the record|future reference|(?:rule|convention|policy):")

_PROJECT = r"(?:repo|repository|monorepo|project|codebase|stack|backend|frontend|team)"
_THING = r"^(?!(?:i|you|let'?s|please|make|check|ensure|verify)\b)(?:[^\s,]+ ){1,4}?"
_BARE = r"(?!(?:the|an?|another|some|your?|my|to|how|when|what|being|having|myself|option)\b)\S"
_RELATIVE = rf"(?:my|our) (?:\w+ )?{KIN}(?:,? \w+,?)?"
_WHO = rf"^(?:i|we|{_RELATIVE})"
_IS = rf"(?:'m|'re|'s| am| is| are) {ADVERBS}(?:not )?"
_DIET = r"(?:vegan|vegetarian|pesc[ae]tarian|diabetic|co?eliac|teetotal|(?:gluten|dairy)[- ]free)"
MOVED = rf"""(?:'ve| have| has)? {ADVERBS}(?:moved|relocated) (?:back )?(?:from \w+ )?to {_BARE}
    (?!.* in \d{{4}})"""
HIRED = rf"""^(?:i(?:'ve| have)? )?{ADVERBS}
    (?:(?:started|got|took|have) (?:an?|my) new job(?=\W*$|,| (?:at|as|with)\b)
    |started work(?:ing)? at (?!\d|home|night))"""

# fmt: off
_SELF = (
    cue("name", "personal", 0.9, rf"""^my (?:name|pronouns|time ?zone)(?: is| are|'s)\b
        | ^(?:please |just |you can )?call me (?!back|later|tomorrow|crazy)\w+\W*$
        | ^i go by \w+\W*$ | ^{_RELATIVE}(?:'s name is| is (?:called|named))\b
        | ^(?:my|our) (?:{KIN}'?s )?(?:birthday|(?:wedding )?anniversary) is (?:on )?(?:the )?
            (?:\w+ )?\d"""),
    cue("health", "personal", 0.9, rf"""{_WHO}{_IS}(?:an? )?
            (?:allergic|{_DIET}|colou?r[- ]?blind|dyslexic|deaf|left[- ]handed|\w+ intolerant)\b
        | {_WHO} {ADVERBS}(?:have|has) (?:[\w-]+ ){{0,3}}
            (?:asthma|diabetes|adhd|epilepsy|arthritis|disease|allerg(?:y|ies)|intolerance)\b
        | {_WHO} {ADVERBS}(?:can't|cannot|don't|do not|doesn't) (?:eat|drink) (?!enough|much){_BARE}
        | ^i {ADVERBS}(?:keep|eat) (?:kosher|halal) | ^as an? {_DIET}$"""),
    cue("home", "personal", 0.8, rf"""{_WHO} {ADVERBS}(?:lives? in (?!fear|hope|the \w+\W*$)
        |grew up in|was born) | ^i{_IS}(?:based in|from) {_BARE}"""),
    cue("job", "personal", 0.8, rf"""^i {ADVERBS}(?:work (?:\w+ )?(?:at|for|as)|teach) (?!\d)
        | ^i{_IS}an? (?!bit|little|lot|big|huge|total|complete|terrible|bad)(?:[\w-]+ ){{0,3}}
            (?:\w{{3,}}(?:ist|ian)|developer|dev|engineer|designer|student|teacher|nurse|doctor
            |manager|researcher|writer|lawyer|analyst|accountant|freelancer|driver|chef)
            (?:\W*$|,| (?:at|in|for|with|and|by|now)\b)"""),
    cue("family", "personal", 0.7, rf"""^(?:i|we)(?:'ve| have)? {ADVERBS}(?:have|got|adopted)
        \s{_COUNT} (?:[\w-]+ ){{0,3}}?{KIN}(?:\W*$|,| (?:named|called|and|who|now|too)\b)"""),
    cue("taste", "preference", 0.7, rf"""
        ^i {ADVERBS}(?:much )?(?:prefer|dislike|can't stand) {_BARE}
        | ^my favou?rite (?!part|thing)(?:\w+ ){{1,2}}is\b | ^my (?:editor|shell|os) is\b
        | ^i use (?!it|them)\w+\W*$ | ^i (?:always|never) (?:use|want|write|eat|drink) {_BARE}
        """, everywhere=True),
)
# Inside a project these words mean something else: "we moved to Postgres".
_IN_CHAT = (
    cue("move", "personal", 0.8, rf"{_WHO}{MOVED} | {HIRED}"),
    cue("allergy", "personal", 0.9, rf"^(?!s?he|who)\w+(?:'s| is) {ADVERBS}allergic to\b"),
    cue("given up", "personal", 0.7, rf"""^i(?:'ve| have)? {ADVERBS}(?:quit|gave up|given up)
        \s(?!on\b|after|trying){_BARE}"""),
)
_RULES = (
    cue("standing order", "constraint", 0.8, rf"""
        ^(?!i(?:'ll|'m| will| am)\b).*\b(?:{FROM_NOW_ON})\b
        | ^(?:(?:when(?:ever)?|for|in) [^,]{{1,40}}, )?
            (?:please |you (?:should|must) |make sure (?:to|you) |remember to )?
            (?:always|never|(?:don't|do not) ever)
            \s(?!(?:mind|been|seen|heard|shown|done|the|an?|gonna
            |thought|had|knew|got|good|nice|happy|fun|\w{{2,}}[^e]ed|used|\w{{3,}}ing|\w+[^s\W]s)\b)
            \w+ \S
        | ^when \w+ing [a-z]+s, (?:use|prefer|avoid|don't)\b
        | ^in (?:the )?future,? (?:please|use|always|never|don't)\b
        | ^(?:whenever|(?:every|each|any) ?time) (?:you|i ask)\b[^,]*,
        | \b(?:before|after) (?:every|each|any) (?:commit|push|merge|release|deploy)"""),
    cue("practice", "decision", 0.65, rf"""
        ^(?:(?:in|for) (?:this|our) {_PROJECT},? )?(?:we|(?:our|my|this) {_PROJECT})
            \s(?:don't |do not )?{ADVERBS}
            (?:use|deploy(?:s? to)?|host|target|support|follow|squash)s? {_BARE}
        | ^(?:our )?(?:tech )?stack(?: is|:)\s"""),
    cue("decision", "decision", 0.65, r"""^decision: | ^we(?:'ve| have)? (?:\w+ly )?
        (?:decided|agreed|settled on|standardi[sz]ed on)\b"""),
)
_IN_PROJECT = (
    cue("decision", "decision", 0.65, rf"""^we(?:'ve| have|'re| are)? {ADVERBS}
        (?:(?:switch(?:ed|ing)|migrated|moved|upgraded|went back) (?:\S+ )?(?:to|from)
            |(?:went|going|sticking) with|chose|ruled out|no longer use) {_BARE}"""),
    cue("rule", "constraint", 0.7, rf"""
        {_THING}(?:must (?:always|never|not)|mustn't|should (?:always|never)
            |(?:is|are)(?: not|n't) allowed|(?:is|are) (?:forbidden|banned|mandatory|off.limits))\b
        | ^(?:all|every|any\w*) (?:[^\s,]+ ){{1,4}}(?:must|has to|have to|needs? (?:an?|to))\b
        | ^(?!the )(?:[\w-]+ ){{1,3}}(?:is|are) always (?!\w+ing\b|the\b|so\b|an?\b)\S+ \S
        | ^we (?:always|never) (?!\w+ed\b|get|got|had|did|see|saw|have|seem)\w+ {_BARE}
        | ^no [\w-]+(?: [\w-]+)? (?:in (?:this|our|any)|anywhere|ever|without|allowed)\b
        | ^(?:please )?(?:don't|do not)
            \s(?:use [\w-]+ in (?!the)\w+s|(?:commit|push) (?:\w+ly )?to main)\b
        """),
    cue("place", "decision", 0.6, rf"""{_THING}{ADVERBS}(?:lives? {ADVERBS}(?:in|under)
        |(?:belongs?|goes|go) (?:in|under)(?= \S*[/"])
        |(?:is|are|gets?) {ADVERBS}(?:stored|kept|hosted|written) (?:in|on|as|under))\b"""),
    cue("convention", "constraint", 0.6,
        r"^(?:commit messages|branch names|pr titles) (?:are|should|must|follow|use)\b"),
)
# What makes a clause worthless once its conversation is over.
_LEANS = pattern(
    rf"""\b(?:this|these|those)\b(?! (?:{_PROJECT}|weekend|month|year|days)\b)
    | ^(?:it|its|that|they|s?he|there)\b | ^(?:\S+ ){{0,7}}(?:it|them|that|there)\W*$
    | \b(?:use|with|do|keep|like|about) (?:it|that|them)\b | \b(?:the|an?) .*\bhere\b
    | \b(?:above|below|another|the (?:same|other|first|second|latter))\b
    | \b(?:option|number|step|task|phase|approach|line|pr|issue) #?(?:\d+|[a-e])\b | \bwith \w\b"""
)
_PASSES = pattern(
    r"""\b(?:for now|at the moment|right now|tonight|tomorrow|temporar\w+|yet|for today|until \w+day
        |this (?:time|week|run|once|session|chat)|used to|when i was|years ago|lol|jk|kidding)\b
    | \b(?:maybe|might|perhaps|probably|would|could|not sure|seems?|i (?:guess|think|wish)
        |somehow|whether|basically|practically|apparently)\b | \b[0-9a-f]{7,}\b | /tmp/"""
)
_TROUBLE = pattern(
    r"""\b(?:today|still|again|fail(?:s|ed|ing)|broken|wrong|bug|missing|empty|null|stuck|slow
    |crash\w*|twice(?! an?\b))\b"""
)
# fmt: on


def split(sentence: str) -> Iterator[Clause]:
    """The clauses that state something, up to the first that asks or supposes."""
    lower, begin = lowered(sentence), 0
    for joint in [*_JOINT.finditer(lower), None]:
        opener = _OPENER.match(lower, begin)
        start, end = opener.end() if opener else begin, joint.start() if joint else len(lower)
        said = lower[start:end]
        if _ASKS.match(said) or _SUPPOSES.match(said) or (not joint and "?" in said[-3:]):
            return
        if joint and (start >= end or _leads_in(said, joint)):
            continue
        yield Clause(start, end, lower[begin:start])
        begin = joint.end() if joint else end


def _leads_in(said: str, joint: re.Match[str]) -> bool:
    """Whether it belongs to what follows, as in "Last week, I moved"."""
    if joint[0] != ", " or _ASKS.match(joint.string, joint.end()) or re.match(_ORDER, said):
        return False
    return said.count(" ") < 8 and bool(_LEADS_IN.match(said))


def read(clause: str, opener: str, *, in_project: bool) -> Cue | None:
    """The cue that makes it a fact, else `CORRECTION`; or None if it can be neither."""
    text = plain(clause)
    if _REMINDS.search(opener) and " " in text and not _LEANS.match(text):
        return cues.first(_SELF, text) or (None if _PASSES.search(text) else cues.REMINDER)
    if _PASSES.search(text) or _LEANS.search(text):
        return None
    if _INTRODUCES.fullmatch(clause):
        return _SELF[0]
    found = cues.first(_SELF + _RULES + (_IN_PROJECT if in_project else _IN_CHAT), text)
    if found and found.name == "standing order":
        return found
    if " if " in text or (_TROUBLE.search(text) and not (found and found.everywhere)):
        return None
    return found or cues.CORRECTION


def plain(clause: str) -> str:
    """In lower case, with apostrophes put back, and without its reason."""
    return _HASTY.sub(r"\g<0>'", _REASON.sub("", lowered(clause)))


def lowered(text: str) -> str:
    """In lower case, with every character where it was."""
    return text.replace("İ", "I").lower()
