"""Cues for what people say of their work: practices, decisions and rules."""

from everlog.facts.cues import cue
from everlog.facts.english.words import HABIT, PARTICIPLE, PREPOSITION
from everlog.text.cues import ADVERBS, DECISION, FROM_NOW_ON, PROPOSAL, pattern

_PRACTISE = r"""(?:use|keep|store|deploy|run|host|follow|write|support|target|pin|ship|release
    |require|prefer|build|test|track|name|call|put|commit|merge|squash|rebase|allow|ignore
    |log|manage|rely|depend|publish|format|lint|work|treat|version|generate|serve|send|expose|mock
    |vendor|maintain|do(?! not| have| need| want)|practi[sc]e|avoid|enforce|review|document|tag
    |handle|validate|develop|(?:have|need) to (?:support|stay|comply))"""
_WE = rf"""^(?:(?:for|in|on|to|when(?= \w+ing)) (?:(?!if )[^\s,]+,? ){{1,4}})?
    (?:we|(?:our|my|the) team) {ADVERBS}"""
_SUBJECT = r"^(?!(?:i|you|can|let's|please|and)\b)(?:[^\s,]+ ){1,4}?"
# A plural with no article, or an activity, is spoken of in general: "releases", "all new IDs".
_IN_GENERAL = rf"""^(?!(?:i|you|we|it|the|an?|my|your|some|both|let's|please|and|looks|seems|thanks
        |there|what|make|add|fix|check|ensure|verify|\d+)\b)
    (?:(?:all|every|each|any) (?:[^\s,]+ ){{1,3}}?|(?:[^\s,]+ ){{0,2}}?[\w-]+[^s\W]s |\w{{3,}}ing )
    (?:{PREPOSITION} (?:[^\s,]+ ){{1,3}}?)?{ADVERBS}"""
_ARRANGED = rf"""(?:(?:is|are|gets?)(?:n't| not)? {ADVERBS}(?:\w+[- ])?{PARTICIPLE} {ADVERBS}
        (?:{PREPOSITION}|every|using)
    |(?:go(?:es)?|comes?|runs?|happens?|deploys?|ships?|stays?) (?:out )?(?:{PREPOSITION}|every)
    |(?:has|have) to|follows?(?!-))\b"""
_PROJECT = r"""(?:repo|repository|monorepo|project|codebase|package|library|app|site|service|stack
    |backend|frontend|api|team|company)"""

# fmt: off
FRAMES = (
    cue("standing order", 0.75, rf"""
        ^(?:please |you (?:should|must) |make sure (?:to|you) |remember to )?
            (?:always|never|(?:don't|do not) ever) (?!mind|been|seen|heard|shown|done|the\b|an?\b)
            (?!\w{{2,}}[^e]ed\b|used\b|\w{{3,}}ing\b|\w+[^s\W]s\b)\w
        | \b(?:{FROM_NOW_ON}|as a rule|in (?:all|every) (?:of )?(?:my|our) )
        | ^in (?:the )?future,? (?:please|use|always|never|don't)\b
        | ^when \w+ing (?:[^\s,]+ ){{0,2}}[a-z]+s, (?:always|never|use|prefer|avoid|keep|don't)\b
        | ^(?:whenever|(?:every|each|any) ?time) you\b
        | \b(?:before|after) (?:every|each|any) (?:commit|push|merge|release|deploy|change)""",
        "constraint"),
    cue("practice", 0.65, rf"""
        {_WE}(?:don't |do not )?{ADVERBS}{_PRACTISE}s?\b
        | ^we (?:always|never|usually|no longer) (?!\w+ed\b) | ^we (?:don't|do not) .+ any ?more\b
        | ^we(?:'re| are) {ADVERBS}(?:using|on|targeting)\b.*[\d"^]
        | ^(?:this|the|our|my) {_PROJECT} {ADVERBS}
            (?:uses|targets|requires|supports|runs|talks|depends|needs(?! to)
            |is (?:an?|built|written|\S+[- ]only))\b
        | ^this is an? (?:[\w.-]+ ){{0,2}}{_PROJECT}\b
        | ^(?:(?:our|the|tech) )*(?:stack|database|framework|language|tooling|ci|hosting|style):
        """, "decision"),
    cue("decision", 0.65, rf"""{DECISION}
        | {_SUBJECT}(?:has|have|was|were) (?:been )?(?:moved|renamed|migrated|replaced)
            \s(?:to|by|with)\b""", "decision"),
    cue("lesson", 0.65, r"""^we(?:'ve| have) (?:found|learn(?:ed|t)) that\b
        | \b(?:that's|that is|which is) why we (?!\w+ed\b|should|need|have|are|were|get|see)
        """, "decision"),
    cue("place", 0.6, rf"""{_SUBJECT}{ADVERBS}(?:(?:lives?|belongs?|goes|go) {ADVERBS}(?:in|under)
        |(?:is|are) {ADVERBS}(?:stored|kept|located|hosted|deployed|managed|tracked|pinned|written
            |generated) (?:in|on|at|under|to|with|by|from)
        |(?:is|are) {ADVERBS}(?:in|under|at)(?= \S*[/"])|(?:runs|listens) {ADVERBS}on
        |owns|maintains|is (?:in charge of|responsible for)
        |(?:is|are) (?:deprecated|frozen|read-only|off.limits))\b""",
        "decision"),
    cue("term", 0.6, r"""
        ^(?:[\w"-]+ ){1,3}(?:==|means|stands for|is short for|refers to) (?:\S+ ){2}
        | ^an? [\w-]+ is (?:an?|the) (?:\S+ ){2}""", "decision"),
    cue("rule", 0.6, r"""\w(?<!\bi) (?:must(?! have| be (?:a|some))
        |(?:should|shall) (?:always|never|only)
        |(?:is|are)(?: not|n't) allowed|(?:is|are) (?:forbidden|mandatory))\b
        | ^we (?:should not|shouldn't|can't|cannot)
            \s(?:use|touch|change|depend|rely|store|commit|expose|log|upgrade|break|drop)\b
        | ^i want (?:\S+ ){0,3}to (?:always|never|not|only)\b
        | ^no [\w-]+(?: [\w-]+)? (?:in (?:this|our|any|production|tests)|anywhere|ever|without
            |unless|allowed)\b""",
        "constraint"),
    cue("norm", 0.53, rf"""{_IN_GENERAL}should(?:n't)?\b
        (?! (?:work|pass|now|be (?:fine|ok|able)|have))""", "constraint"),
    cue("choice", 0.45, f"^{PROPOSAL}", "decision"),
    cue("habit", 0.55, r"""^(?:please|only) use\b | ^prefer\b | ^\S+,? not \S+ please
        | ^(?:please )?(?:answer|reply|respond|write) (?:to me )?in (?:\w+ ){1,2}(?:when|unless)\b
        | ^use (?!the\b)(?:\S+ ){1,3}for\b
        | ^(?:please )?(?:keep (?:our|each|every|your)|stop \w+ing(?= (?!the\b)\w)
            |(?:don't|do not) (?:use|mock|(?:commit|push) (?:\w+ )?to))\b""", "constraint"),
    # With no article, an order is about things of a kind: "avoid abbreviations in names".
    cue("habit", 0.55, r"""^(?:please )?(?:avoid|(?:don't|do not) (?:add|put|write|include|import))
        \s(?:(?!(?:the|an?|any\w*)\b)[\w-]+ ){1,3}in (?:(?!the\b)[\w-]+ )?[a-z]+s\b""",
        "constraint"),
    cue("instruction", 0.38, r"""^(?:please )?(?:use|avoid|stick (?:to|with)
        |(?:don't|do not) (?:add|put|write|commit|push|run|touch|edit|modify|include|import))\b""",
        "constraint"),
    cue("liking", 0.53, r"""^i (?:really )?(?:don't |do not )?like (?!to see|option|the\b|your|how)
            (?!\w+[^sg\W]\W?$)
        | ^i'd rather\b""", "preference"),
    cue("setting", 0.44, rf"""^(?:the|our) (?:[\w./-]+ ){{1,3}}(?:is|are|expires? after)
            \s(?:now |at )?(?:\S*[\d/]|\S+\.\w|(?:\S+ ){{1,2}}\^$)
        | ^(?:our (?:[\w-]+ ){{1,2}}(?:is|are)(?! \w+ing\b)|(?!there|here)[\w-]+ is an?) .*\^$
        | ^the (?:minimum|default|standard|convention|source of truth) (?:\S+ ){{0,3}}is\b
        | {_SUBJECT}is (?:the|our) (?:minimum|default|standard|source of truth)\b
        | {_SUBJECT}(?:is|are) required\b
        | ^(?!there|")(?:[\w-]+ ){{1,3}}{ADVERBS}(?:uses|requires|defaults to|depends on)
            \s(?:\S+ ){{0,4}}\S+$""", "decision"),
    cue("generality", 0.53, _IN_GENERAL + _ARRANGED, "decision"),
    cue("generality", 0.42, rf"{_IN_GENERAL}(?:are|use)\b(?! \w+ing\b| not\b)", "decision"),
    cue("custom", 0.42, _WE + HABIT, "decision"),
    cue("arrangement", 0.33, rf"{_SUBJECT}{ADVERBS}{_ARRANGED}", "decision"),
    # Too plain to pass, unless the user asks to remember it or it corrects a known fact.
    cue("remark", 0.05, r"\b(?:is|are|was|has|have|can|should|it's|we|\w+s (?:in|on|at|to))\b",
        "decision"),
)
NAME = cue("name", 0.1, r'\^$|"|\w[/_.]\w|\d')
# What makes any clause worthless once its conversation is over.
FLEETING = (
    cue("pointing", -0.3, rf"""\b(?:this|these|those)\b(?! (?:is an? (?:\S+ ){{0,2}})?{_PROJECT})
        | \b(?:here(?! on)|there\W*$|above|below|the (?:same|other|first|second|latter))\b
        | ^(?:\S+ ){{0,7}}(?:it|them|that)\W*$
        | \b(?:use|with|do|keep|like|about) (?:it|that|them)\b
        | \b(?:option|number|step|task|phase|scenario|approach|line|pr|issue) #?(?:\d+|[a-e])\b
        | \bwith \w\b"""),
    cue("unnamed", -0.4, r"^(?:it|that(?!'s why)|they)\b"),
    cue("passing", -0.3, r"""\b(?:for now|at the moment|today|yesterday|(?<!we )still|again|yet
        |(?<!me )first|next(?!\.?js| \d)|temporar\w+|this time|for a (?:sec\w*|moment)|already)\b
        | \b[0-9a-f]{7,}\b | /tmp/"""),
    cue("hedged", -0.3, r"""\b(?:maybe|might|perhaps|probably|would|could|not sure|seems?|in theory
        |i (?:guess|wonder|thought|feel)|looks? like|something|somehow|whether|consider)\b
        | ^(?:if|when(?! \w+ing))\b"""),
)
MODIFIERS = (
    NAME,
    cue("ours", 0.15, rf"\bour\b | \b(?:in|for) this {_PROJECT}\b"),
    cue("general", 0.15, r"""\b(?:always|never|every|everywhere|anywhere|convention|policy
            |whenever|wherever)\b
        | \b(?:for|in) (?:all )?(?:new \w+|tests|commit messages|production|comments)\b"""),
    cue("contrast", 0.12, r"\binstead of\b | \brather than\b | (?:,| and) (?:not|never) \w"),
    cue("reason", 0.08, r"\b(?:because|since|so that)\b"),
    *FLEETING,
    cue("opinion", -0.3, r"\bi think\b | ^like\b"),
    cue("progress", -0.3, r"""\b(?:is|are) (?:now |all )?(?:done|fixed|pushed|finished|updated|added
        |removed|gone|ready|green|fine|good|ok|empty|attached|duplicated)\b(?! (?:in|by|via|with) )
        """),
    cue("trouble", -0.3, r"""\b(?:fail(?:s|ed|ing)|(?:is|are|was) broken|wrong|bug|issue(?! \w+s\b)
        |problem|missing|crash\w*|stuck|working\W*$|times? out|(?:is|are) (?:down|slow|too|a bad)
        |twice(?! (?:an?|per|daily)\b))\b
        | ^the (?:\w+ )?(?:fix|key|best|others?|idea|branch|result|reason|answer|difference)\b
        | (?:not|n't) (?:work\w*|correct|right)\b"""),
)
# fmt: on

# These frames only describe, and what is described beside a wish to change it is a fault.
DESCRIBING = frozenset({"generality", "custom", "arrangement", "setting"})
COMPLAINT = pattern(
    r"""\b(?:fix|change|remove|rename|investigate|debug) (?:it|that|this|them|one)\b
    | \bwhy(?: is| are| does| do|\W*$) | \bshould(?:n't)? (?:they|it)\b | \binstead\W*$"""
)

# A message that opens so sets a task, and its dos and don'ts are that task's.
TASK = pattern(
    r"""\W*(?:please |quick |now )?(?:run|write|create|make|add|fix|review|implement|read|check
    |launch|reply|answer|generate|build|find|search|list|explain|analy[sz]e|investigate|give|update
    |refactor|rename|remove|summari[sz]e|do (?!not)\w+|plan|use (?:the|your)|you are
    |your (?:task|job))\b"""
)
