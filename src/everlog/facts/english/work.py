"""Cues for what people say of their work: practices, decisions and rules."""

from everlog.facts.cues import cue, pattern
from everlog.facts.english.words import ADVERBS

_PRACTISE = r"""(?:use|keep|store|deploy|run|host|follow|write|support|target|pin|ship|release
    |require|prefer|build|test|track|name|call|put|commit|merge|squash|rebase|allow|(?:git)?ignore
    |log|manage|rely|depend|publish|format|lint|work|treat|version|generate|serve|send|expose|mock
    |vendor|link|maintain)"""
_CHANGED = r"""(?:decided|agreed|chose|chosen|picked|settled|standardi[sz]ed|moved|switched|migrated
    |renamed|replaced|dropped|adopted|(?:up|down)graded|deprecated|retired|stopped using|went with
    |(?:went|gone) back to|reverted to|did a (?:migration|switch|move))"""
_SUBJECT = r"^(?!(?:i|you|can|let's|please|and)\b)(?:[^\s,]+ ){1,4}?"
_PROJECT = r"(?:repo|repository|project|codebase|team|app|service|stack|backend|frontend|api)"

# fmt: off
FRAMES = (
    cue("standing order", 0.75, r"""
        ^(?:please |you (?:should|must) |make sure (?:to|you) |remember to )?
            (?:always|never|(?:don't|do not) ever) (?!mind|been|seen|heard|shown|done|the\b|an?\b)
            (?!\w{2,}[^e]ed\b|used\b|\w{3,}ing\b|\w+[^s\W]s\b)\w
        | \b(?:from (?:now|here) on|going forward|as a rule|in (?:all|every) (?:of )?(?:my|our) )
        | ^in (?:the )?future,? (?:please|use|always|never|don't)\b
        | ^(?:whenever|every time|each time) you\b""", "constraint"),
    cue("practice", 0.65, rf"""
        ^(?:(?:for|in|on|to|when(?= \w+ing)) (?:[^\s,]+,? ){{1,4}})?(?:we|our team|the team)
            \s{ADVERBS}(?:don't |do not )?{ADVERBS}{_PRACTISE}s?\b
        | ^we (?:always|never|usually|no longer) (?!\w+ed\b) | ^we (?:don't|do not) .+ any ?more\b
        | ^we(?:'re| are) {ADVERBS}(?:using|on|targeting)\b.*[\d"^]
        | ^(?:this|the|our|my) {_PROJECT} {ADVERBS}
            (?:uses|targets|requires|supports|is (?:an?|built|written))\b""", "decision"),
    cue("decision", 0.65, rf"""
        \bwe(?:'ve| have)? {ADVERBS}{_CHANGED}\b
        | ^i(?:'ve| have)? {ADVERBS}(?:decided|switched|migrated|moved to)\b
        | \bwe(?:'re| are|'ll| will) {ADVERBS}(?:go(?:ing)? with|stick(?:ing)? (?:with|to)
            |getting rid of|dropping|switching|moving (?:to|away|off)|use|going to use)\b
        | {_SUBJECT}(?:has|have|was|were) (?:been )?(?:moved|renamed|migrated|replaced)
            \s(?:to|by|with)\b""", "decision"),
    cue("lesson", 0.65, r"""^we(?:'ve| have) (?:found|learn(?:ed|t)) that\b
        | \b(?:that's|that is|which is) why we (?!\w+ed\b|should|need|have|are|were|get|see)
        """, "decision"),
    cue("place", 0.6, rf"""{_SUBJECT}{ADVERBS}(?:(?:lives?|belongs?|goes|go) {ADVERBS}(?:in|under)
        |(?:is|are) {ADVERBS}(?:stored|kept|located|hosted|deployed|managed|tracked|pinned|written
            |generated) (?:in|on|at|under|to|with|by|from)
        |(?:is|are) {ADVERBS}(?:in|under|at)(?= \S*[/"])|(?:runs|listens) {ADVERBS}on
        |(?:has|have) fallen out of|(?:is|are) (?:deprecated|frozen|read-only|off.limits))\b""",
        "decision"),
    cue("term", 0.6, r"""
        ^(?:[\w"-]+ ){1,3}(?:==|means|stands for|is short for|refers to) (?:\S+ ){2}
        | ^(?:in [^,]{1,20}, )?an? [\w-]+ is (?:an?|the) (?:\S+ ){2}""", "decision"),
    cue("rule", 0.6, r"""\w(?<!\bi) (?:must(?! have| be (?:a|some))
        |(?:should|shall) (?:always|never|only)
        |(?:is|are)(?: not|n't) allowed|(?:is|are) (?:forbidden|mandatory))\b
        | ^we (?:should not|shouldn't) (?:use|touch|change|depend|rely|store|commit|expose|log)\b
        | ^i want (?:\S+ ){0,3}to (?:always|never|not|only)\b
        | ^no [\w-]+(?: [\w-]+)? (?:in (?:this|our|any|production|tests)|anywhere|ever)\b""",
        "constraint"),
    cue("norm", 0.53, r"""^(?:(?:all|every|each|new) (?:[\w-]+ ){1,2}|[\w-]+ [\w-]+[^s\W]s )should\b
        (?! (?:work|be (?:fine|ok|able)|have))""", "constraint"),
    cue("choice", 0.45, r"""^let'?s (?:just |not )?(?:use|go with|stick (?:with|to)|switch to
        |standardi[sz]e)\b""", "decision"),
    cue("habit", 0.55, r"""^please use\b | ^use (?!the\b)(?:\S+ ){1,3}for\b
        | ^(?:please )?(?:keep (?:our|each|every|backwards?)|stop (?:using|adding|writing)
            |(?:don't|do not) (?:use|mock|(?:commit|push) (?:\w+ )?to))\b""", "constraint"),
    cue("instruction", 0.38, r"""^(?:please )?(?:use|prefer|avoid|stick (?:to|with)
        |(?:don't|do not) (?:add|put|write|commit|push|run|touch|edit|modify|include|import))\b""",
        "constraint"),
    cue("liking", 0.53, r"""^i (?:really )?(?:don't |do not )?like (?!to see|option|the\b|your|how)
        | ^i'd rather\b""", "preference"),
    cue("setting", 0.44, rf"""^(?:the|our) (?:[\w./-]+ ){{1,3}}(?:is|are|expires? after)
            \s(?:now |at )?(?:\S*[\d/]|\S+\.\w|(?:\S+ ){{1,2}}\^$)
        | {_SUBJECT}is (?:the|our) (?:minimum|default|standard|source of truth)\b
        | ^(?!there|")(?:[\w-]+ ){{1,3}}{ADVERBS}(?:uses|requires|defaults to|depends on)
            \s(?:\S+ ){{0,4}}\S+$""", "decision"),
    # Too plain to pass, unless the user asks to remember it or it corrects a known fact.
    cue("remark", 0.05, r"\b(?:is|are|was|has|have|can|should|it's|we|\w+s (?:in|on|at|to))\b",
        "decision"),
)
NAME = cue("name", 0.1, r'\^$|"|\w[/_.]\w|\d')
# What makes any clause worthless once its conversation is over.
FLEETING = (
    cue("pointing", -0.3, rf"""\b(?:this|these|those)\b(?! {_PROJECT})
        | \b(?:here(?! on)|there\W*$|above|below|the (?:same|other|first|second|latter))\b
        | \b(?:it|them|that)\W*$ | \b(?:use|with|do|keep|like|about) (?:it|that|them)\b
        | \b(?:option|number|step|task|phase|scenario|approach|line|pr|issue) #?(?:\d+|[a-e])\b
        | \bwith \w\b"""),
    cue("unnamed", -0.4, r"^(?:it|that(?!'s why)|they)\b"),
    cue("passing", -0.3, r"""\b(?:for now|at the moment|today|yesterday|still|again|yet|first|next
        |temporar\w+|this time|for a (?:sec\w*|moment)|exactly|subagents?|skill|plugin)\b
        | \b(?:the|your) \S+ tool\b | \b[0-9a-f]{7,}\b"""),
    cue("hedged", -0.3, r"""\b(?:maybe|might|perhaps|probably|would|could|not sure|seems?|in theory
        |i (?:guess|wonder|thought|feel)|looks? like|something|somehow|whether|consider)\b
        | ^(?:if|when(?! \w+ing))\b"""),
)
MODIFIERS = (
    NAME,
    cue("ours", 0.15, rf"\bour\b | \b(?:in|for) this {_PROJECT}\b"),
    cue("general", 0.15, r"""\b(?:always|never|every|everywhere|anywhere|convention|policy)\b
        | \b(?:for|in) (?:all )?(?:new \w+|tests|commit messages|production|comments)\b"""),
    cue("contrast", 0.12, r"\binstead of\b | \brather than\b | (?:,| and) not \w"),
    cue("reason", 0.08, r"\b(?:because|since|so that)\b"),
    *FLEETING,
    cue("opinion", -0.3, r"\bi think\b | ^like\b"),
    cue("trouble", -0.3, r"""\b(?:fail(?:s|ed|ing)|(?:is|are|was) broken|wrong|bug|issue
        |problem|missing|crash\w*|stuck|working\W*$)\b
        | ^the (?:\w+ )?(?:fix|key|best|others?|idea|branch|result|reason|answer|difference)\b
        | (?:not|n't) (?:work\w*|correct|right)\b"""),
)
# fmt: on

# A message that opens so sets a task, and its dos and don'ts are that task's.
TASK = pattern(
    r"""\W*(?:please |quick |now )?(?:run|write|create|make|add|fix|review|implement|read|check
    |launch|reply|count|generate|build|find|search|list|explain|analy[sz]e|investigate|give|call
    |do (?:a|all|exactly)|plan|use (?:the|your) [\w-]+ tool|you are|your (?:task|job))\b"""
)
