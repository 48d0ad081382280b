"""Whether the user accepted what the assistant proposed, and which part of it.

`accepted` judges two texts, in English or Japanese. In the index, `of` finds the response to a
proposal, and `by` the proposal behind a response. In doubt, all say that nothing was accepted.
"""

import re
import unicodedata
from typing import NamedTuple

from everlog.index import Index
from everlog.index.scope import Scope
from everlog.origin import Origin, about, origin_of
from everlog.records import Record, Span
from everlog.text import sentences
from everlog.text.cues import pattern

_LONGEST_REPLY = 400  # characters; a longer one has more to say than yes
_MOST_BETWEEN = 20  # records between a plan and the result that approves it

_CLAUSE = re.compile(r"[,.;:!、。…\n]+| [-–—]+ | (?:and(?: then)?|then) |(?<=^yes) |(?<=^yeah) ")
_COURTESY = pattern(r"\b(?:please|pls|thanks|thank you|thx|then|for now|now|to me)\b")
_INTERJECTION = r"""(?:y|yes|yeah|yea|yep|yup|ok|okay|sure|alright|all right|agreed?|approved?|lgtm
    |sgtm|deal|👍|はい|ええ|うん|了解|承知|オッケー|おk|賛成|承認)(?:です|しました|します)?"""
_THAT = r"""(?:it|that|this|so|both|all(?: of (?:it|them|that))?
    |(?:that|this|the|your) (?:one|plan|approach|idea|proposal|suggestion|recommendation)s?)"""
_LEAD = r"(?:(?:let'?s|we'?ll|i'?ll|we can|you can|just|go ahead and) )*"
_TAKE = r"(?:go (?:ahead )?with|go for|do|use|take|pick|choose|implement|apply|proceed with)"
_PLEASE = r"""(?:お願い(?:します|いたします)?|おねがい(?:します)?
    |(?:進めて|すすめて|やって|実装して)(?:ください)?
    |(?:行|い)(?:きましょう|きます|こう)|進めましょう
    |いい(?:です|よ)?|良いです|大丈夫(?:です)?|ok(?:です)?)"""
_YES = rf"""(?:{_INTERJECTION} ?)*(?:{_INTERJECTION}
    | {_LEAD}(?:{_TAKE} {_THAT}|go ahead|proceed|ship it|implement)
    | (?:{_THAT} )?(?:sounds?|looks?) (?:good|great|right|fine|like a plan) | i agree
    | (?:that|this)(?:'s| is) (?:fine|good)
    | (?:じゃあ|では)?(?:(?:それ|これ|そちら|[そこ]の(?:案|方針|方向|計画|内容))で{_PLEASE}?
    |{_PLEASE}|そうし(?:ましょう|よう|てください|て)))"""
# These only praise or acknowledge, so they neither accept nor stand in the way.
_PRAISE = r"""(?:great|good|nice|cool|perfect|fine|right|awesome
    |ありがとう(?:ございます)?|じゃあ|では|)"""
_LABEL = r"(?:(?:option|approach|plan|number|案|オプション|プラン) ?)?#?(?:[1-9]|[a-e])"
_CHOICE = rf"""(?:{_INTERJECTION} ?)*{_LEAD}(?:{_TAKE} )?(?:じゃあ|では)?(?P<label>{_LABEL}
    |(?:the )?(?:first|second|third|fourth)(?: (?:one|option|approach))?)
    (?: it is|(?:番目?|つ目|案)?(?:で{_PLEASE}?|にし(?:ましょう|ます|よう|て(?:ください)?))?)"""
_ORDINALS = ("first", "second", "third", "fourth")
# A reply with any of these asks, refuses or changes something, whatever else it says.
_RESERVATION = r"""\? | n't\b | \b(?:no|nope|not|never|dont|but|however|though|although|except
    |instead|rather|unless|if|without|wait|hold|stop|actually|maybe|later|before|skip|only|why
    |what|how|forget|scrap|revert|undo|cancel)\b
    | いいえ|いや|でも|けど|ただ|ですが|ますが|やめ|止め|ではなく|じゃなく|代わり
    | 以外|だけ|待って|ない|ません|不要|後で|あとで|(?:です|ます)か"""
_OPTION = pattern(
    r"""(?im)^[#*\- ]*(?:(?:option|approach|案|オプション|プラン) ?(?P<named>[1-9a-e])(?![a-z\d])
    |\(?(?P<plain>[1-9a-e])(?:[.)]\**\s|[)）案]))"""
)
_HEADING = re.compile(r"[#*].*\n\n")
_PARAGRAPH = re.compile(r"\n\n(?![\s-])")
_ALTERNATIVES = r"""(?im)\bwhich\b[^.?!\n]*\?
    | \b(?:options|alternatives|approaches|choices)\b[^.\n]*:
    | ^[#*\- ]*(?:option|approach|案) ?[2b]\b | どちら|どれ|どの案|選択肢|[2２b]案"""
_EITHER = r"(?i)\bor\b(?:[^.!\n]|\.\S)*\?\W*\Z"
_RECOMMENDS = r"(?i)\brecommend|\bi(?:'d| would)? (?:suggest|go with|prefer)\b|おすすめ|お勧め|推奨"
_OFFERS = rf"""{_RECOMMENDS}|[?？]|\b(?:propos|suggest|plan\b|should\b|let'?s\b|could\b|let me know
    |i(?:'ll|'d| will| would| can)\b|we(?:'ll| can)\b)|提案|ましょう|べき|いかが|方針"""


class Acceptance(NamedTuple):
    by: Record  # the user's turn, or the client's report that they approved a plan
    span: Span  # the part of the proposal's text that they accepted


def accepted(proposal: str, reply: str) -> Span | None:
    """The part of a proposal that a reply accepts: all of it, one option, or nothing.

    A question or a reservation accepts nothing. A plain yes to several alternatives accepts the
    recommendation among them, if there is just one.
    """
    clauses = _clauses(reply)
    agreed = False
    for place, clause in enumerate(clauses):
        if choice := pattern(_CHOICE).fullmatch(clause):
            # "1. yes 2. the blue one" answers a list of questions.
            numbering = len(clause) == 1 and not agreed and place + 1 < len(clauses)
            return None if numbering else _option(proposal, choice["label"])
        if pattern(_YES).fullmatch(clause):
            # "OK, next fix the tests" only takes note, and "yes, next fix the tests" agrees.
            agreed |= len(clauses) == 1 or clause not in ("ok", "okay", "alright", "了解")
        else:
            break
    return _offered(proposal) if agreed else None


def _clauses(reply: str) -> list[str]:
    """A reply's clauses without their courtesies. A long reply, or one that objects, has none."""
    said = unicodedata.normalize("NFKC", reply).replace("’", "'").casefold().strip()
    if len(said) > _LONGEST_REPLY or pattern(_RESERVATION).search(said):
        return []
    clauses = [" ".join(_COURTESY.sub("", clause).split()) for clause in _CLAUSE.split(said)]
    return [clause for clause in clauses if not pattern(_PRAISE).fullmatch(clause)]


def by(index: Index, turn: Record) -> tuple[Record, Span] | None:
    """The reply that a typed turn follows, and the part of it that the turn accepts, if any."""
    opening = "".join(_clauses(turn.text)[:1])
    if not any(pattern(form).fullmatch(opening) for form in (_YES, _CHOICE)):
        return None
    for proposal in Scope().preceding(turn.id).not_abandoned().dialogue().latest(index):
        if origin_of(proposal) is Origin.ASSISTANT and (span := accepted(proposal.text, turn.text)):
            return proposal, span
    return None


def of(index: Index, proposal: Record) -> Acceptance | None:
    """How the user accepted a reply, a plan or a question of the assistant's, if they did."""
    if origin_of(proposal) is not Origin.ASSISTANT or not proposal.session:
        return None
    later = Scope().following(proposal.id).not_abandoned()
    plan = plan_of(proposal)
    if plan and proposal.call:
        for result in later.of_type("result").first(index, _MOST_BETWEEN):
            if result.call == proposal.call and plan_of(result) and not result.error:
                return Acceptance(result, plan)
    for turn in later.prompts().first(index, 1):
        if span := _accepted_by(turn, proposal, plan, adjacent=_is_next(index, later, turn)):
            return Acceptance(turn, span)
    return None


def _is_next(index: Index, later: Scope, turn: Record) -> bool:
    """Whether the assistant said nothing more before this turn."""
    return later.dialogue().first(index, 1) == [turn]


def _accepted_by(
    turn: Record, proposal: Record, plan: Span | None, *, adjacent: bool
) -> Span | None:
    if turn.kind == "approval":
        return plan if turn.call == proposal.call or (adjacent and not turn.call) else None
    if turn.kind == "answer":
        # The question and its options are in the call, and the answer names the chosen one.
        asked = turn.call == proposal.call and proposal.type == "action"
        at = proposal.text.find(about(turn)) if asked and about(turn) else -1
        yes = at >= 0 and accepted(about(turn), turn.text)
        return (at, at + len(about(turn))) if yes else None
    if turn.kind or not adjacent or proposal.type != "text":
        return None
    return accepted(proposal.text, turn.text)


def plan_of(record: Record) -> Span | None:
    """Where in its text a record holds a plan."""
    for step in record.steps or ():
        if step.op == "plan":
            return step.text if isinstance(step.text, tuple) else (0, len(record.text))
    return None


def _offered(proposal: str) -> Span | None:
    """What a plain yes accepts. A report that offers nothing is only acknowledged by it."""
    text = sentences.unquoted(proposal)
    if pattern(_ALTERNATIVES).search(text) or pattern(_EITHER).search(text):
        advice = [s for s in sentences.spans(text) if pattern(_RECOMMENDS).search(text, *s)]
        if len(advice) != 1:
            return None
        named = pattern(r"(?i)(?:option|approach|案) ?([1-9a-e])(?![a-z\d])").findall(
            text, *advice[0]
        )
        return (_option(proposal, named[0]) if len(named) == 1 else None) or advice[0]
    return (0, len(proposal)) if pattern(_OFFERS).search(text) else None


def _option(proposal: str, label: str) -> Span | None:
    """The option with this label, as far as the next. None if several have the label."""
    ordinal = next((n for n, word in enumerate(_ORDINALS, 1) if word in label), None)
    wanted = (str(ordinal), "abcd"[ordinal - 1]) if ordinal else (label[-1].casefold(),)
    found = list(_OPTION.finditer(proposal))
    # The steps inside "Option A" are numbered too.
    options = [option for option in found if option["named"]] or found
    labels = [(option["named"] or option["plain"]).casefold() for option in options]
    places = [place for place, name in enumerate(labels) if name in wanted]
    if len(places) != 1:
        return None
    start, following = options[places[0]].start(), options[places[0] + 1 :]
    if following:
        return start, following[0].start()
    # The last one ends where the text around the list goes on.
    heading = _HEADING.match(proposal, start)
    rest = _PARAGRAPH.search(proposal, heading.end() if heading else start)
    return start, rest.start() if rest else len(proposal)
