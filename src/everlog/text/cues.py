"""Phrases by which a sentence decides, promises, corrects, complains or confirms.

The upper-case names are uncompiled patterns, which other modules build into their own.
"""

import re
from functools import cache

from everlog.text import sentences

ADVERBS = r"""(?:(?:also|just|always|never|now|still|already|even|only|often|all|both|kind of
    |no longer|first|once|\w{2,}ly) )*"""
_DECIDED = """decided|agreed|chose|chosen|picked|settled|standardised|standardized|moved|switched
    |migrated|renamed|replaced|dropped|adopted|upgraded|downgraded|deprecated|retired|stopped using
    |went with|went back to|gone back to|reverted to|ditched|opted|ruled out"""
_DECIDING = """go with|going with|stick with|stick to|sticking with|sticking to|getting rid of
    |dropping|switching|moving to|moving away|moving off|use|going to use"""
DECISION = rf"""\bwe(?:'ve| have)? {ADVERBS}(?:{_DECIDED})\b
    | ^i(?:'ve| have)? {ADVERBS}(?:decided|switched|migrated|moved to)\b
    | \bwe(?:'re| are|'ll| will) {ADVERBS}(?:{_DECIDING})\b
    | ^(?:decision:|(?:decided (?:to|on)|settled on)\b)"""
# Weaker than a decision, since it often holds for the task in hand alone.
PROPOSAL = r"""(?:let'?s (?:just |not )?(?:use|go with|stick (?:with|to)|switch to|standardi[sz]e)
    |i'll go with)\b"""
JAPANESE_DECISION = """ことに(?:しました|した|します|なりました|なった|決め) | を採用(?:し|す)
    | [にへ](?:移行|移動|変更|統一|改名|決定)(?:しました|した|します)
    | に(?:切り替え|乗り換え|移し|変え|決め)(?:ました|た)
    | (?:では|じゃ)なくて?、?.+(?:を使|にして|にします) | [はを](?:やめ|廃止し)(?:ました|た|て)"""
# A change of home or of job, after its subject and before the new place.
MOVED_TO = rf"""(?:'ve|'s| have| has)? {ADVERBS}(?:moved|relocated|shifted|emigrated)
    \s(?:back |house |up |down )?(?:from [\w ]+? )?to """
NEW_JOB = "(?:started|got|took|have) (?:an?|my|the) new job"
STARTED_WORK = "started (?:work(?:ing)?|a job)"
JAPANESE_MOVE = "[にへ](?:引っ?越し?|移住し|転居し)"  # without its ending
FROM_NOW_ON = "from now on|from here on|going forward"
CORRECTING_OPENERS = "no|nope|wait|actually|correction"

COMPLAINT = r"""(?ix)
    \b(?:(?:does|did|is|are|wo)(?:n['’]?t|\ not)\ (?:seem\ to\ )?
            (?:work|compil|build|start|load|pass|render)\w*
      | do(?:n['’]?t|\ not)\ work|not\ working|no\ longer\ works|stopped\ working
      | (?:is|are|'s|now|keeps?)\ (?:broken|failing|crashing|hanging)
      | (?<!if\ )(?<!when\ )(?:tests?|build|ci|lint\w*|it)
            \ (?:fails|failed|failing|crashes|crashed|hangs)
      | (?:fails|crashes)\ (?:with|on|when)|you\ broke
      | (?:get|getting|got|seeing)\ (?:an?|this|these|the\ same)\ (?:\w+\ )?(?:error|exception)s?
      | (?<!if\ )(?:there(?:'s|\ is)|found|have)\ a\ bug
      | fix\ (?:the|this|a)\ (?:\w+\ )?(?:bug|crash|failing)
    )\b|動かない|動きません|エラーが出|エラーにな|失敗する|失敗します|バグがあ"""
STILL_FAILING = r"""(?ix)
    \bstill\ (?:fail|broken|crash|hang|happen|get|see|the\ same|not|no\b|does\ ?n|is\ ?n|wrong)
      | \bsame\ (?:error|problem|issue)|\bdid(?:n['’]?t|\ not)\ (?:help|fix|work)
      | 直ってない|直っていません"""
# A whole sentence's opening. "Last month it worked" and "it works, but…" confirm nothing.
CONFIRMATION = r"""(?ix)(?!.*(?:\b(?:but|except|though|before|not|if)\b|n['’]t|[?？]|が、|けど))
    (?:(?:\w+[,!]\ |(?:ok|okay|yes|yep|great|nice|cool|thanks|and|now)\ )*
        (?:that|it|this)\ (?:works|worked|fixed\ it|did\ it)(?:\ (?:great|fine|\w+ly))?(?:[,.!]|$)
      | .{0,60}\b(?:works|working|fixed|pass|passes|passing)\ now\b
      | .{0,20}(?:直った|直りました|動きました))"""

# Plain phrases, each matched at the start of a word. The first kind that fits is taken.
_PHRASES = {
    "correction": f"""{CORRECTING_OPENERS.replace("|", ", |")}|no wait|i meant|i said|i told you
        |scratch that|that's wrong|that is wrong|that's not |not what i|my mistake|i was wrong
        |いや、|違う、|違います、|それは違|そうではなく|そうじゃな|訂正|間違えました|やっぱりやめ""",
    # These steer the work, but say too little to be a standing fact.
    "decision": f"""{FROM_NOW_ON}|i decided|i've decided|decided to|decided on|settled on|decision:
        |let's stick|let's keep|let's switch|let's drop|let's not
        |決めた|決めました|決定|にしよう|にしましょう|ことにし|でいこう|で行こう""",
    "promise": """i'll |i will |i promise|remind me|don't forget|we'll do|deadline is
        |約束|までに|あとで|後で|やっておく""",
}
_FUTURE = (
    r"(?i)\b(?:will|shall|going to|gonna|let's|plan(?:ning)? to|due)\b|'ll\b|予定|つもり|しょう"
)
_PAST = (
    r"(?i)\b(?:was|were|did|had|went|got|saw|took|made|met|came|ran|said|since|\w{2,20}[^\We]ed)\b"
    r"|ました|でした|[っしいん][ただ]"
)


def kind(sentence: str) -> tuple[str | None, int]:
    """Whether a sentence is a "correction", "decision" or "promise", and where its cue starts."""
    if sentences.is_question(sentence):
        return None, 0
    said = sentences.unquoted(sentence).lower()
    for name, phrases in _PHRASES.items():
        if (at := find(phrases, said)) is not None:
            return name, at
        if name == "decision" and (found := _decision(said)):
            return name, found.start()
    return None, 0


def find(phrases: str, text: str) -> int | None:
    """Where the first listed phrase stands that the text holds. `|` separates the phrases."""
    spaced = f" {text}"
    for phrase in _joined(phrases).split("|"):
        if (at := spaced.find(f" {phrase}" if phrase.isascii() else phrase)) >= 0:
            return at
    return None


def tense(sentence: str) -> str | None:
    """Whether a sentence speaks of the "past" or the "future". None if it does both or neither."""
    future, past = re.search(_FUTURE, sentence), re.search(_PAST, sentence)
    if bool(future) == bool(past):
        return None
    return "future" if future else "past"


@cache
def pattern(text: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.VERBOSE`, but spaces count, apart from indentation and those around a ` | `."""
    return re.compile(_joined(re.sub(r"\s+\| ", "|", text)), flags)


@cache
def _joined(lines: str) -> str:
    return "".join(line.lstrip(" ") for line in lines.split("\n"))


def _decision(said: str) -> re.Match[str] | None:
    # Compiling a pattern takes a millisecond, so each waits for a sentence that it could match.
    worth_trying = {
        DECISION: find("we |we'|i |i'", said) is not None
        and find(f"{_DECIDED}|{_DECIDING}", said) is not None,
        rf"\b{PROPOSAL}": "let" in said or "go with" in said,
        JAPANESE_DECISION: not said.isascii() and max(said) >= "\u3040",
    }
    matches = (pattern(text).search(said) for text, worth in worth_trying.items() if worth)
    return next(filter(None, matches), None)
