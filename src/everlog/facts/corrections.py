"""Whether a statement says in so many words that an earlier one no longer holds.

A wrong yes hides a true fact, while a wrong no only shows two dated ones. So doubt means no.
"""

import re
from functools import cache

import msgspec

from everlog.facts import english, japanese
from everlog.index import fts
from everlog.text.cues import pattern
from everlog.text.vocabulary import LIGHT

Terms = frozenset[str]

_CHANGED = pattern(
    r"""\b(?:no longer|any ?more|instead|moved|relocated|switch(?:ed|ing)|migrated|renamed|changed
        |(?:up|down)graded|(?:went|gone) back to|these days|as of|(?:my|our) new|new job|started
        |(?<!right )(?<!for )(?<!from )(?<!s )now|(?<=days )now)\b | (?<!year)(?<!month)s now\b
    | (?:変更|移動|移行|転職|引っ?越|移住)(?:し[たま]|してき|。?$)
    | (?:変え|替え|換え|移し|変わ[っり])(?:た|ました)
    | ことにな | 今は | 今月から | 引き[上下]げ"""
)
_CORRECTING = pattern("actually|correction|update:|訂正")
_ADDS = pattern(
    r"\b(?:also|too|as well|second|both|supports?|part.time|side)\b | も(?![うの])|副業|追加"
)
# "The" marks a thing at hand: "I dropped the commit" changes no rule about commits.
_DROPPED = pattern(
    r"""^(?:i|we|my)\b.*?(?:\bno longer|(?:n't|\bnot)(?=.* any ?more)) (?P<denied>[^,;]+)
    | ^(?:i|we|use|from now on|going forward|always)\b.*?
        \b(?:instead of|stopped|quit|gave up|dropp(?:ed|ing)|replaced|ditched
            |(?:switch|mov|migrat)\w+ (?P<of>(?:\S+ ){0,3}?)(?:away )?(?:from|off))
        \s(?!(?:the|an?|my) )(?P<named>[^,;]+?)(?=\W*$|,| (?:to|with|for|and|by|in favou?r)\b)
    | (?P<japanese>[^\s、。はがをもに]{2,30}?)\s?
        (?:(?P<not>では|じゃ)なく|[はを]?(?:もう|きっぱり)?(?:やめ|辞め|廃止)(?:た|ました|て.|し|に)
        |から.{1,20}[にへ](?:移|変|切|乗|引))"""
)
_ALLOWED = pattern(r"(.+) (?:is|are) (?:now )?(?:fine|ok(?:ay)?|allowed)\b")
_NEGATED = pattern(r"^(?:(?!, |\bbut\b).)*?(?:n't|\b(?:not|never|no))\b | ない|ません|禁止|厳禁")
_LISTS = pattern(r"\band\b | (?<=[a-zァ-ー一-鿿])[とや](?=[a-zァ-ー一-鿿])(?!申|呼|二人)")
_OWNER = pattern(
    rf"""^(?i:my|our) (?:\w+ )??({english.KIN}(?: [A-Z]\w+)?)\b | ^(\w+)(?:'s| is) [\w ]*allergic
    | ({japanese.KIN})[はがもの]"""
)
# What a person has one of at a time.
_SLOT = pattern(
    rf"""(?P<home>^(?:i|we|my \w+)(?:{english.MOVED}|(?:'m| am)? (?:\w+ )?(?:lives?|based) in\b)
        | に住んで | 在住 | {japanese.MOVED})
    | (?P<job>^i (?:\w+ )?work (?:\w+ )?(?:at|for)\b | {english.HIRED} | に勤めて|で働いて|に転職)
    | (?P<name>^my name\b | ^(?:私|僕)の名前は)"""
)
_WHEN = pattern(
    r"\b(?:(?:last|this) (?:week(?:end)?|month|year|sprint)|these days|as of|yesterday)\b"
)
_TOKEN = pattern(
    r"""(?P<path>(?a:[\w.~-]*/[\w./-]*[\w/]|\w+/))
    | (?P<number>(?a:\bv)?\d+(?:[.:]\d+)*|\b(?:two|three|four|five)\b)
    | (?P<day>\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|[月火水木金土日]曜)s?
    | [ァ-ヶー]{2,} | [一-鿿々]+ | [a-zà-ÿ][a-zà-ÿ\d+#]*"""
)
_NAME = re.compile(r"(?<=\w )[A-Z][\w.]+")
# A project that "switched to" one of these has left the other, though it does not say which.
RIVALS = (
    "postgres postgresql mysql mariadb sqlite mongodb dynamodb",
    "npm pnpm yarn bun",
    "pip poetry uv pipenv conda pdm",
    "fastapi flask django",
    "react vue svelte angular",
    "jest vitest mocha",
    "pytest unittest",
    "vim neovim emacs vscode zed",
    "tabs spaces タブ スペース",
)


class Claim(msgspec.Struct, array_like=True):
    """A statement, in parts that can be compared."""

    wording: str  # equal for a repeat
    terms: Terms  # its stems, without those that it drops; a value is `path:src/`, `number:3`
    names: Terms
    owner: str  # the relative that it is about, if any
    slot: str | None
    dropped: Terms  # the X of "instead of X" or "no longer X"
    only_for: Terms  # the Y of "we dropped X for Y", or of "we moved Y off X"
    allowed: Terms  # the X of "X is fine now"
    denies: bool  # it drops by denying: "I'm no longer X"
    changed: bool  # it says that something has changed, and not that something was added
    negated: bool
    several: bool  # it joins things with "and", and a correction may touch only one


def may_correct(text: str, opener: str) -> bool:
    """Whether it has any word of change. Most clauses have none, and need no `claim`."""
    said = english.plain(text)
    return bool(_CHANGED.search(said) or _CORRECTING.search(opener) or _DROPPED.search(said))


def claim(text: str, opener: str = "") -> Claim:
    said = _WHEN.sub("", english.plain(text))
    dropping, allowing = _DROPPED.search(said), _ALLOWED.match(said)
    dropped = only_for = Terms()
    if dropping:
        whole = dropping["japanese"]  # words in hiragana are not terms, and may be what counts
        dropped = Terms([whole]) if whole else _terms(dropping["named"] or dropping["denied"])
        only_for = _terms(f"{dropping['of'] or ''} {said.partition(' for ')[2]}")
    owner, slot = _OWNER.search(text), _SLOT.search(said)
    if "moved" in said and not _NAME.search(text):  # "I moved to decaf" names no place
        slot = None
    changed = _CHANGED.search(said) or _CORRECTING.search(opener)
    head = said.partition(", ")[0]  # what follows a change is mostly comment on it
    return Claim(
        wording=" ".join(re.findall(r"[\w+#']+", english.lowered(text))).replace("'", ""),
        terms=_terms(head if _CHANGED.search(head) else said) - dropped,
        names=_terms(" ".join(_NAME.findall(text)).lower()),
        owner="".join(owner.groups("")).lower() if owner else "",
        slot=slot.lastgroup if slot else None,
        dropped=dropped,
        only_for=only_for,
        allowed=_terms(allowing[1]) if allowing and changed else Terms(),
        denies=bool(dropping and (dropping["denied"] or dropping["not"])),
        changed=bool(changed) and not _ADDS.search(said),
        negated=bool(_NEGATED.search(said)),
        several=bool(_LISTS.search(said)),
    )


def corrects(new: Claim, old: Claim, *, personal: bool) -> bool:
    """`personal` is said of the old one, which then takes more than a likeness to replace."""
    if new.owner != old.owner or old.several:
        return False
    if old.negated:
        return bool(new.allowed) and new.allowed == old.terms
    if new.dropped and _drops(new, old, personal):
        return True
    if not new.changed or new.negated or new.terms <= old.terms:
        return False
    if new.slot:
        return new.slot == old.slot and not old.terms <= new.terms
    return _revalues(new, old, personal) or (not personal and _switches(new, old))


def _drops(new: Claim, old: Claim, personal: bool) -> bool:
    """It names what no longer holds, and the old one says little else."""
    named = new.dropped | new.only_for
    if old.dropped >= new.dropped or not all(
        _among(term, old.terms, old.wording) for term in named
    ):
        return False
    rest = {term for term in old.terms - new.terms if not _among(term, named, "".join(named))}
    if personal:  # almonds "instead of peanuts" end no allergy
        return new.denies and not rest
    return len(rest) <= 1 and not rest & old.names


def _among(term: str, terms: Terms, text: str) -> bool:
    return term in terms or (not term.isascii() and term in text)


def _revalues(new: Claim, old: Claim, personal: bool) -> bool:
    """It is the same but for a figure, path or day, or else but for a name."""
    added, gone = new.terms - old.terms, old.terms - new.terms
    if not (gone and new.terms & old.terms):
        return False
    sorts = {term.partition(":")[0] if ":" in term else None for term in added | gone}
    renamed = not personal and added <= new.names and gone <= old.names
    return renamed or (len(sorts) == 1 and None not in sorts)


def _switches(new: Claim, old: Claim) -> bool:
    """A switch to Postgres ends MySQL, but one "for billing" ends only billing's MySQL."""
    added, gone = new.terms - old.terms, old.terms - new.terms
    return any(added <= it and gone & it and gone & old.names <= it for it in _rivals())


@cache
def _rivals() -> list[Terms]:
    return [_terms(names) for names in RIVALS]


def _terms(lower: str) -> Terms:
    return Terms(
        f"{token.lastgroup}:{token[token.lastgroup]}" if token.lastgroup else fts.stem(token[0])
        for token in _TOKEN.finditer(lower)
        if token[0] not in LIGHT
    )
