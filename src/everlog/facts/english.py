"""The English clauses that plainly state something lasting."""

import re
from collections.abc import Iterator

from everlog.facts import cues
from everlog.facts.cues import Clause, Cue, cue
from everlog.text.cues import ADVERBS, FROM_NOW_ON, MOVED_TO, NEW_JOB, STARTED_WORK, pattern

KIN = r"""(?:wife|husband|partner|(?:girl|boy)friend|fianc[eé]e?|baby|sister|brother|twin|niece|aunt
    |(?:grand|step)?(?:mother|father|son|daughter|kid|child(?:ren)?|mom|mum|dad|parent)(?:-in-law)?
    |grand[mp]a|nephew|uncle|eldest|youngest|dog|cat|puppy|kitten|rabbit|parrot|horse|hamster)s?"""
_COUNT = r"(?:an?|one|two|three|four|five|six|twin|\d)"
_VERB = r"""(?:is|are|was|were|has|have|had|should|must|will|can|lives?|uses|runs|go|goes|stays?
    |needs|works|hates|loves|requires|belongs?|(?:is|are|does|do|ca)n'?t)\b"""
# "never as floats" has no verb of its own, and belongs to the clause before it.
_ORDER = r"(?:never|always)(?! (?:as|in|on|to|by|with|the|an?)\b| \S+$| [a-z]+[^s\W]s\b)"
_SUBJECT = rf"""(?:(?:i|im|ive|we|he|she|they|it|its|that'?s|this is|there|let'?s|please|don'?t
    |remember|{_ORDER}|{FROM_NOW_ON})\b|(?:my|our|the) (?:[^\s,]+ ){{1,3}}{_VERB})"""
_QUESTION = r"""(?:(?:can|could|would|will|do(?! not)|does|did|is|are|should|shall)(?:n'?t)?
        \s(?:you|u|we|i|it|they|there|that|this)\b
    | (?:what'?s?|how|why|where|any)\b | right\?)"""
_JOINT = pattern(
    rf""", (?:(?:and|but|so) )?(?={_QUESTION}|{_SUBJECT}) | \s(?:and|but) (?={_SUBJECT})
    | ,? so (?!that|far|much) | , (?:and|but) (?=(?:[^\s,]+ ){{1,4}}{_VERB}) | , (?=which )
    | ,? (?:because|cause|cos|bc|since|(?:seeing )?as|given(?: that)?) (?=i'?m |i am |i have |my )
    | ;\s | \s[-–—]+\s | \s\((?=(?:i|i'?m|we|my) ) | :\s(?=i |i'm |my )"""
)
_OPENER = pattern(
    r"""\(?(?:(?:ok(?:ay)?|oh|ah|hm+|well|so|and|but|also|yes|yeah|yep|nope|nah|wait|sorry|hi|hey
        |hello|anyways?|btw|fyi|by the way|actually|cool|great|thanks|plus|(?:no|now|right)(?=,)
        |for (?:context|the record|(?:future )?reference)|correction|to be clear|heads[- ]up
        |just so you know|(?:important|reminder|update|(?:\w+ )?(?:rule|convention|policy))(?=:)
        |now that|(?:please )?(?:remember|note|(?:keep|bear) in mind)
            (?: that| this(?=:)|(?=[:,])|(?= (?:i|im|we|my|our)\b)))(?:[,:!] *| +))*"""
)
_ASKS = pattern(_QUESTION)
_SUPPOSES = pattern(r"(?:if|unless|once|suppose|assum\w+|imagine|(?:let'?s )?say|maybe|.+ said$)\b")
_LEADS_IN = pattern(rf"(?:when(?:ever)?|after|before|every time)\b | (?!.*\b(?:i|im|we|{_VERB})\b)")
_FRAMES = pattern(rf"(?:when\w*|after|before|every|in|on|at|for|last|since|back|{FROM_NOW_ON})\b")
_HASTY = re.compile(
    r"\b(?:(?:do|does|did|is|are|was|has|have|ca|wo|should|must)n(?=t\b)|(?:i|we)(?=ve\b)|i(?=m\b))"
)
_REASON = re.compile(r",? (?:because|since|so that) .*")
_INTRODUCES = re.compile(r"I(?:'m| am) [A-Z][a-z]{2,}[.!]?")
_REMINDS = pattern(r"remember|in mind|for the record|future reference|(?:rule|convention|policy):")

_PROJECT = r"(?:repo|repository|monorepo|project|codebase|stack|backend|frontend|team)"
_THING = r"^(?!(?:i|you|let'?s|please|make|check|ensure|verify)\b)(?:[^\s,]+ ){1,4}?"
_BARE = r"(?!(?:the|an?|another|some|your?|my|to|how|when|what|being|having|myself|option)\b)\S"
_RELATIVE = rf"(?:my|our) (?:[\w-]+ ){{0,3}}?{KIN}(?:,? \w+,?|,)??"
_WHO = rf"^(?:[^,]{{1,30}}, )?(?:(?:my \w+ and )?i|we|{_RELATIVE})"
_IS = rf"(?:'m|'re|'s| am| is| are|(?:'ve| have| has) (?:been|gone)| went) {ADVERBS}(?:not )?"
_HAS = rf"(?:'ve|'s got| {ADVERBS}(?:have|has|got|adopted))(?: got| had| adopted)? {ADVERBS}"
_ENDS = r"""(?=\W*$|,| \(| (?:at|in|for|with|and|by|now|who|from|since|too|as well|btw|though
    |named|called)\b)"""
DIET = r"(?:vegan|vegetarian|veggie|pesc[ae]tarian)"
_TRAIT = rf"""(?:{DIET}|allergic|(?:type \w+ |pre-?)?diabetic|co?eliac|teetotal|sober|asthmatic
    |(?:gluten|dairy)[- ]free|colou?r[- ]?blind|dyslexic|autistic|epileptic|deaf|hard of hearing
    |(?:left|right)[- ]handed|(?:\w+[- ])?intolerant|muslim|jewish|hindu|buddhist|catholic)"""
_ILLNESS = r"""(?:asthma|diabetes|adhd|epilepsy|disease|disorder|syndrome|allerg(?:y|ies)|migraines
    |intolerance|\w+(?:(?<!gn)osis|emia|entia|phobia|lexia|algia|thyroidism)|\w*arthritis|eczema
    |gout|ibs|hay ?fever|high (?:blood pressure|cholesterol)|(?:chronic|(?:und|ov)eractive) \w+)"""
# Most names of occupations end like an agent noun.
ROLE = r"""an? (?!bit|little|lot|few|big|huge|total|complete|terrible|bad|good|slow|real|week|year)
    (?:[\w-]+ ){0,3}(?!\w*(?:inn|los|ast|monst|lov|bett|eat|custom|sav|gon|memb)er\b)
    (?:\w{3,}(?:ist|ian|[eo]r|ant|man|wife|tect)|dev|student|nurse|analyst|chef|vet
    |pilot|mechanic|paramedic|agent|cook|coach)"""
MOVED = rf"{MOVED_TO}{_BARE}(?!.* in \d{{4}})"
HIRED = rf"""^(?:i(?:'ve| have)? )?{ADVERBS}
    (?:{NEW_JOB}(?=\W*$|,| (?:at|as|with|in|last|on)\b)
    |{STARTED_WORK} (?:at|for) (?!\d|home|night)|(?:changed|switched) jobs
    |(?:quit|left|lost) my job|retired(?=\W*$|,| (?:last|in|on|from)\b)|(?:got|was) laid off)"""

# fmt: off
_SELF = (
    cue("name", "personal", 0.9, rf"""^(?:my (?:name|pronouns|time ?zone)(?: is| are|'s)|name's)\b
        | ^(?:please |just |you can |every\w+ |people )?calls? me (?!back|later|crazy)\w+
            (?:\W*$|,| (?:now|instead|please)\b)
        | ^i go by \w+(?: now)?\W*$ | ^{_RELATIVE}(?:'s name is| is (?:called|named))\b
        | ^(?:my|our) (?:{KIN}'?s )?(?:birthday|(?:wedding )?anniversary)(?: is|'s) (?:on )?
            (?:the )?(?:\w+ )?\d"""),
    cue("health", "personal", 0.9, rf"""{_WHO}{_IS}(?:an? (?:strict )?)?{_TRAIT}\b(?! to (?:the|my))
        | {_WHO}{_HAS}(?:(?!question|no\b|to\b|about|with)[\w-]+ ){{0,3}}{_ILLNESS}\b
        | {_WHO}(?:'ve been| was| got| has been)? {ADVERBS}(?:diagnosed with|suffers? from)\b
        | {_WHO} {ADVERBS}(?:can't|cannot|don't|do not|doesn't|never)
            \s(?:(?:eat|drink)s? (?!enough|much|anything|\w+ly){_BARE}|(?:drink|smoke|drive){_ENDS})
        | {_WHO} {ADVERBS}(?:(?:keep|eat)s? (?:kosher|halal)|uses? a wheelchair
            |wears? (?:glasses|contacts|(?:a )?hearing aid)) | ^as an? {_TRAIT}$"""),
    cue("home", "personal", 0.8, rf"""{_WHO}(?:'ve| have)? {ADVERBS}(?:grew up in|was born
        |(?:(?<=ve )lived|lives?) (?:alone|(?:in|near|(?:just )?outside|with(?= my))
            \s(?!fear|hope|the \w+\W*$)))
        | {_WHO}(?:'m| am| is) {ADVERBS}(?:based in|living in(?! fear)|from) {_BARE}"""),
    cue("job", "personal", 0.8, rf"""^i {ADVERBS}(?:work (?:[\w-]+ )?(?:at|for|as)|teach)
            \s(?!\d|hours|home|night)
        | ^i(?:'m| am) {ADVERBS}(?:{ROLE}|retired|self.employed){_ENDS}"""),
    cue("family", "personal", 0.7, rf"""^(?:i|we){_HAS}{_COUNT} (?:[\w-]+ ){{0,4}}?
        (?:{KIN}|boys|girls){_ENDS} | ^i{_IS}(?:married|divorced|widowed){_ENDS}"""),
    cue("taste", "preference", 0.7, rf"""
        ^i {ADVERBS}(?:much )?(?:prefer|dislike|can't stand) {_BARE}
        | ^my favou?rite (?!part|thing)(?:\w+ ){{1,2}}is\b | ^my (?:editor|shell|os) is\b
        | ^i use (?!it|them)\w+\W*$ | ^i (?:always|never) (?:use|want|write|eat|drink) {_BARE}
        """, everywhere=True),
)
# Inside a project these words mean something else: "we moved to Postgres".
_IN_CHAT = (
    cue("move", "personal", 0.8, rf"{_WHO}{MOVED} | {HIRED} | ^{ADVERBS}moved to {_BARE}"),
    cue("allergy", "personal", 0.9, rf"^(?!s?he|who)\w+(?:'s| is) {ADVERBS}allergic to\b"),
    cue("job", "personal", 0.7, rf"""{_WHO}(?:{_IS}{ROLE}{_ENDS}| works (?:as|at|for) )
        | ^i (?:work in {_BARE}|(?:run|own) (?:an?|my own) (?:\w+ ){{0,2}}(?:business|shop))"""),
    cue("family", "personal", 0.7, rf"""^{_RELATIVE} (?:is|just turned) \d\d?(?: years old)?{_ENDS}
        | ^(?:i|we){_HAS}{_COUNT} (?:[\w-]+ ){{1,3}}(?<!ing )(?:named|called) [a-z]+{_ENDS}"""),
    cue("taste", "preference", 0.7, rf"""{_WHO}(?:'ve)? {ADVERBS}(?:(?:do|does)n't like|can't stand
        |(?:love|hate|adore|detest|loathe)s?|(?<=always )(?:lov|hat)ed)
        \s(?!(?:it|that|them|him|her|me|both|all|where|everything|asking)\b){_BARE}"""),
    cue("given up", "personal", 0.7, rf"""^i(?:'ve| have)? {ADVERBS}(?:quit|gave up|given up
        |stopped(?= (?:eat|drink|smok)ing))\s(?!on\b|after|trying|at\b){_BARE}"""),
)
_RULES = (
    cue("standing order", "constraint", 0.8, rf"""
        ^(?!i(?:'ll|'m| will| am)\b).*\b(?:{FROM_NOW_ON})\b
        | ^(?:(?:when(?:ever)?|for|in) [^,]{{1,40}}, )?
            (?:please |you (?:should|must) |make sure (?:to|you) |remember to |i\S* \w+ you to )?
            (?:always|never|(?:don't|do not) ever)
            \s(?!(?:mind|been|seen|heard|shown|done|the|an?|gonna
            |thought|had|knew|got|good|nice|happy|fun|\w{{2,}}[^e]ed|used|\w{{3,}}ing|\w+[^s\W]s)\b)
            \w+ \S
        | ^(?:please )?(?:stop \w+ing|don't|do not) .*\b(?:ever|in general|every (?:answer|reply))\b
        | ^(?:please )?keep (?:your|all) (?:answers|replies|responses)\b | \w, (?:always|ever)\W*$
        | ^when \w+ing [a-z]+s, (?:use|prefer|avoid|don't)\b
        | ^in (?:the )?future,? (?:please|use|always|never|don't)\b
        | ^(?:whenever|(?:every|each|any) ?time) (?:you|i ask)\b[^,]*,
        | \b(?:before|after) (?:every|each|any) (?:commit|push|merge|release|deploy)"""),
    cue("practice", "decision", 0.65, rf"""
        ^(?:(?:in|for) (?:this|our) {_PROJECT},? )?(?:we|(?:our|my|this) {_PROJECT})
            \s(?:don't |do not )?{ADVERBS}
            (?:use|deploy(?:s? to)?|host|target|support|follow|squash)s? {_BARE}
        | ^(?:our )?(?:tech )?stack(?: is|:)\s"""),
    cue("decision", "decision", 0.65, r"""^deci(?:sion|ded): | ^we(?:'ve| have)? (?:\w+ly )?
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
        | ^(?!i\b).*(?:\bno exceptions|house (?:style|rule)|where in (?:this|the|our) {_PROJECT})\b
        | ^we (?:always|never) (?!\w+ed\b|get|got|had|did|see|saw|have|seem)\w+ (?!to\b)\S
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
        |in (?:the|my|our) (?:story|game|novel|dream|scenario|campaign)|hypothetically|back then
        |somehow|whether|basically|practically|apparently)\b | \b[0-9a-f]{7,}\b | /tmp/"""
)
_TROUBLE = pattern(
    r"""\b(?:today|still|(?<!meat )(?<!fish )again|fail(?:s|ed|ing)|broken|wrong|bug|missing
    |empty|null|stuck|slow|crash\w*|twice(?! an?\b))\b"""
)
# fmt: on


def split(sentence: str) -> Iterator[Clause]:
    """The clauses that state something, up to the first that supposes."""
    lower, begin, asked = lowered(sentence), 0, False
    for joint in [*_JOINT.finditer(lower), None]:
        opener = _OPENER.match(lower, begin)
        start, end = opener.end() if opener else begin, joint.start() if joint else len(lower)
        said = lower[start:end]
        if _SUPPOSES.match(said) or (not joint and "?" in said[-3:]):
            return
        if _ASKS.match(said):
            if not joint or " if " in said or joint[0] == " and ":  # the question goes on
                return
            asked = True
        elif joint and (start >= end or _leads_in(said, joint)):
            continue
        elif not asked or said.startswith(("i ", "i'", "im ", "my ")):
            yield Clause(start, end, lower[begin:start])
        begin = joint.end() if joint else end


def _leads_in(said: str, joint: re.Match[str]) -> bool:
    """Whether it belongs to what follows, as in "Last week, I moved"."""
    if joint[0] != ", " or _ASKS.match(joint.string, joint.end()) or re.match(_ORDER, said):
        return False
    if joint.string.startswith(("i ", "i'", "im ", "my "), joint.end()) and not _FRAMES.match(said):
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
