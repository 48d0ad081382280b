"""The sentences of a message that its writer typed, as against what was pasted into it."""

import re
from collections.abc import Iterator

from everlog.text.cues import pattern
from everlog.text.sentences import spans, unquoted

_DOCUMENT = 3000  # characters; a longer message is mostly pasted, apart from its first line
_LONGEST_LINE = 1500

_LINE = re.compile(r"[^\r\n]+")
_FENCE = re.compile(r'```|~~~|"""')
_HEADING = re.compile(r"(?m)^ {0,3}#{1,4} \S")
_ELEMENT = re.compile(r"(?s)<(?!command-args|user_query)([A-Za-z][\w-]{0,40})[^<>]{0,200}>.*?</\1>")
_TAG = re.compile(r"</?(?:command-args|user_query)>")
_PRINTED = pattern(
    r"""^(?:\t|  )(?!\s*[-*] ) | \S {4,}\S | [;{]\s*$ | \s:=\s
    | ^\s*(?:[>$%❯⏺●•|├└╭╰✓✗⨯{}\[+@#]|//|/\*|--|===|\d+\s*[:|→+-]\s|at \S+[:(]) | [⎿│]
    | \b\d\d:\d\d:\d\d | \b(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|Traceback)\b
    | (?:Error|Exception): | ^\s*(?i:error|fatal|warning|hint|panic|usage|remote|npm \w+)[:!\[]
    | \s--help\b | \.(?!com|org|net|io|dev)[a-z]{1,4}:\d | ^[-\d. ]*\*\*"""
)
# What follows such an introduction is someone else's text, or only supposed.
_HANDS_OVER = pattern(
    r"""\b(?:feedback|reviews?|comments?|findings?|errors?|output|logs?|message|e-?mail|text|report
        |article|essay|story|post|tweet|letter|draft|paragraph|passage|transcript|example|prompt
        |following|below|this|these|says?|said|wrote|got|get|shows?|look at|check|fix|address
        |translate|summari[sz]e|rewrite|rephrase|proofread)\b[^.:?!]{0,40}:(?=\s|$) | \bif:
    | (?:以下|次の|下記)[^。]{0,30}(?:[:：]|。\s*$)""",
    re.IGNORECASE,
)
_OWN_LIST = pattern(
    r"""remember|in mind|\bnote\b|\brules?\b|convention|prefer|about (?:me|this)|correction
    | for this (?:repo|project)|覚えて|ルール""",
    re.IGNORECASE,
)
_RULE_LIST = pattern(
    r"""(?im)^.{0,60}\b(?:rules|conventions|guidelines|preferences|remember|in mind|about me|stack)
    \b.{0,30}:\s*\n((?:[ \t]*(?:[-*]|\d{1,2}[.)]) .*\n?)+)"""
)
_PLAYS = pattern(
    r"""\b(?:act as|pretend|role-?play|imagine (?:that|you|i|we)|in character|let'?s play
    |you(?: are|'?re| be| play) (?:an?|the|my) (?:\w+ ){0,3}(?:and|who)|you will (?:play|act)
    |(?:dungeon|game) ?master|(?:mock|practice) interview|translate (?:every|what|all)\w*
    |ignore (?:all )?(?:the )?previous)\b
    | ^you are an?\b | ロールプレイ|なりきっ|ごっこ|架空|という設定|って設定
    | TRPG|ゲームマスター|役を?(?:やって|演じ|で)|(?:面接|会話)の練習""",
    re.IGNORECASE,
)
# The rest of such a message is material to work on, even with no colon or quotation marks.
_REWRITES = pattern(
    r"""\b(?:translate|proofread|rephrase|reword|how (?:do (?:you|i)|to) say)\b
    | ^\W*(?:please |can you )?(?:write|draft|compose) (?:me )?an? (?:\w+ ){0,2}
        (?:story|poem|limerick|song|bio|letter|e-?mail|message|post|speech)\b
    | [英和翻]訳|(?:英|国)語に(?:して|直して|訳)|訳して|添削|校正""",
    re.IGNORECASE,
)


def starts_play(text: str) -> bool:
    """Whether the writer now speaks as someone else, or has the assistant do so."""
    return bool(_PLAYS.search(unquoted(text[:300])))


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence, as `unquoted` gives it, and where it starts."""
    if starts_play(text) or _REWRITES.search(text, 0, 300):
        return
    for start, end in _lines(text):
        line = unquoted(text[start:end])
        handed = _HANDS_OVER.search(line) if ":" in line or not line.isascii() else None
        if handed and _OWN_LIST.search(line, 0, handed.end()):
            handed = None
        for begin, stop in spans(line, at_pauses=True):
            if handed and stop > handed.start():
                return
            yield start + begin, line[begin:stop]


def rule_lists(text: str) -> list[range]:
    """Where the bullets are that follow a line such as "Ground rules:"."""
    return [range(*found.span(1)) for found in _RULE_LIST.finditer(text, 0, _DOCUMENT)]


def _lines(text: str) -> Iterator[tuple[int, int]]:
    if len(text) > _DOCUMENT:
        text = text[:_DOCUMENT].partition("\n")[0]
    headings = list(_HEADING.finditer(text))
    if len(headings) > 1:  # a Markdown document
        text = text[: headings[0].start()]
    if "</" in text:
        text = _TAG.sub(_blank, _ELEMENT.sub(_blank, text))
    fenced = False
    for line in _LINE.finditer(text):
        if fences := len(_FENCE.findall(line[0])):
            fenced ^= fences % 2 == 1
        elif not fenced and len(line[0]) <= _LONGEST_LINE and not _PRINTED.search(line[0]):
            yield line.span()


def _blank(found: re.Match[str]) -> str:
    return "\n" * len(found[0])
