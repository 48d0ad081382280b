"""Whether a statement says in so many words that an earlier one no longer holds.

A wrong yes hides a true fact, while a wrong no only shows two dated ones. So doubt means no.
"""

import re
from functools import lru_cache

import msgspec

from everlog.facts import english, japanese
from everlog.index import fts
from everlog.text.cues import FROM_NOW_ON, pattern
from everlog.text.vocabulary import LIGHT

Terms = frozenset[str]

_CHANGED = pattern(
    rf"""\b(?:no longer|any ?more|instead|moved|relocated|shifted|emigrated|switch(?:ed|ing)|renamed
        |migrated|changed|(?:up|down)graded|(?:went|gone) (?:back to|{english.DIET})|these days
        |as of|(?:my|our) new|new job|started|promoted|{FROM_NOW_ON}|(?:meat|fish) again
        |(?<!right )(?<!for )(?<!from )(?<!s )now|(?<=days )now)\b | (?<!year)(?<!month)s now\b
    | (?:変更|移動|移行|引っ?越|移住|転居)(?:し[たまて]|になり|になっ|です|。?$) | {english.HIRED}
    | (?:変え|替え|換え|改め|移し|変わ[っり]|にし|にな[っり])(?:た|ました|ます|ること)
    | died|passed away|亡くな
    | ことに[なし] | 今は | [月春]から | これからは | 今後は | 引き[上下]げ | {japanese.HIRED}"""
)
_CORRECTING = pattern("actually|now that|correction|update:|訂正")
_ADDS = pattern(
    r"""\b(?:also|too|as well|second|both|supports?|part.time|side|weekends|want|need)\b
    | (?<![どつ])も(?![うの])|副業|追加"""
)
# "The" marks a thing at hand: "I dropped the commit" changes no rule about commits.
_DROPPED = pattern(
    r"""^(?:i|we|my|you)\b.*?(?:\bno longer|(?:n't|\bnot)(?=.* any ?more))
        \s(?:(?:need|have) to )?(?P<denied>[^,;]+)
    | ^(?:(?:i|we|use|from now on|going forward|always)\b.*?|(?=switched|migrated))
        \b(?:instead of|stopped|quit|g[ai]ven? up|dropp(?:ed|ing)|replaced|ditched|got rid of|left
            |(?:switch|mov|migrat)\w+ (?P<of>(?:\S+ ){0,3}?)(?:away )?(?:from|off))
        \s(?!(?:the|an?|my) )(?P<named>[^,;]+?)(?=\W*$|,| (?:to|with|for|and|by|in favou?r)\b)
    | ^(?:私は)?もう(?P<ceased>.+)(?:では|じゃ)(?:ありません|ない)
    | (?P<japanese>[^\s、。はがをもに]{1,30}?)\s?(?:(?:では|じゃ)なく|はもう.{1,7}(?:ない|ません)
        |[はを]?(?:もう|きっぱり)?(?:やめ|辞め|廃止|引退|解約|手放)(?:た|ました|て.|し|に|。?$)
        |から.{1,20}[にへ](?:移|変|切|乗|引))"""
)
_ALLOWED = pattern(r"(.+) (?:is|are) (?:now )?(?:fine|ok(?:ay)?|allowed)\b")
_NEGATED = pattern(r"^(?:(?!, |\bbut\b).)*?(?:n't|\b(?:not|never|no))\b | ない|ません|禁止|厳禁")
_LISTS = pattern(r"\band\b | (?<=[a-zァ-ー一-鿿])[とや](?=[a-zァ-ー一-鿿])(?!申|呼|二人)")
_OWNER = pattern(
    rf"""^(?:([A-Z]\w+), )?(?i:my|our) (?:\w+ )??({english.KIN})\b(?:,? ([A-Z]\w+))?
    | ^(\w+)(?:'s| is) [\w ]*allergic | ({japanese.KIN})(?:さん)?[はがもの]
    | ^(?!We|Just|Have|\w+ly\b)([A-Z][a-z]+)(?:'s| has)? (?:just )?(?:moved|relocated) to"""
)
# What a person has one of at a time. A post is a role at an employer, so a new job ends it too.
_SLOT = pattern(
    rf"""(?P<home>^(?:[^,]+, )?(?:\w+ ){{0,3}}?\w*(?:(?<![a-z])moved to|{english.MOVED}
            |(?:'m| am)? (?:\w+ )?(?:live[sd]?|living|based) (?:in|near)\b)
        | に(?:住んで|暮らして) | 在住 | ^住(?:まい|んでい?るの)は | {japanese.MOVED})
    | (?P<post>^i(?:'m| am) (?:now )?{english.ROLE} at\b | promoted to | {japanese.POST} | に異動)
    | (?P<job>^(?:i|my \w+) (?:\w+ )?works? (?:\w+ )?(?:at|for)\b | {english.HIRED}
        | に勤めて | で働いて | 勤務 | {japanese.HIRED})
    | (?P<diet>^i(?:'m| am|'ve gone| went) (?!not|no )(?:\w+ )?{english.DIET}\W*(?:now|$)
        | ^i\S* (?:started )?eat(?:ing)? (?:meat|fish) (?:again|now))
    | (?P<name>^my name\b|^[私僕]の名前は) | (?P<nickname>call me \w+(?:\W*$| now| inst| from))"""
)
# A name after "moved to" is taken for a place, unless it is plainly a product's or a day's.
_NO_PLACE = pattern(
    r"""\bto (?:\w*[a-z][A-Z\d]|(?i:\w*mail|\w+day|google|outlook|proton|apple|android|samsung|mac
        |windows|ubuntu|firefox|chrome|safari|spotify|netflix|notion|obsidian|signal|slack)\b)
    | [A-Za-z][にへ]引 | \b(?:e-?mail|notes|music|photos|app|account|plan|phone)\b"""
)
_DIED = pattern(r"^(?:(?:my|our) )?(\w+) (?:has )?(?:died|passed away) | (\w+)が亡くな")
_KEEPS = pattern(r"(?:i|we)(?:ve)? (?:have|got|adopted) (?!.*allerg) | .*飼って")
_SUBJECT = pattern(r"^(?!(?:i|we|you)\b)(.{2,40}?)(?:'s| is| are| lives?| go| runs?) | ([^、]+?)は")
_WHEN = pattern(
    r"\b(?:(?:last|this) (?:week(?:end)?|month|year|sprint)|these days|as of|yesterday)\b"
)
_TOKEN = pattern(
    r"""(?P<path>(?a:[\w.~-]*/[\w./-]*[\w/]|\w+/))
    | (?P<number>(?a:\bv)?\d+(?:[.:]\d+)*|\b(?:two|three|four|five)\b)
    | (?P<day>\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|[月火水木金土日]曜)s?
    | [ァ-ヶー]{2,} | [一-鿿々]+ | [a-zà-ÿ][a-zà-ÿ\d+#]*"""
)
_NAME = re.compile(r"(?<=\w )[A-Z][\w.]+|(?<=[はをにで])[A-Za-z]{2,}(?=[にへを]|です)")
_VALUE = re.compile("[a-z]")
# A project that "switched to" one of these has left the others of its group, without saying so.
RIVALS = """postgres postgresql mysql mariadb sqlite mongodb dynamodb; npm pnpm yarn bun;
    pip poetry uv pipenv conda pdm; fastapi flask django; react vue svelte angular; pytest unittest;
    jest vitest mocha; vim neovim emacs vscode zed; heroku vercel netlify; black ruff yapf;
    tabs spaces タブ スペース""".split(";")


class Claim(msgspec.Struct, array_like=True):
    """A statement, in parts that can be compared."""

    wording: str  # equal for a repeat
    terms: Terms  # its stems, without those that it drops; a value is `path:src/`, `number:3`
    names: Terms
    owner: Terms  # the relative that it is about, if any: the relation, the name or both
    subject: Terms  # the thing that it describes
    slot: str | None
    dropped: Terms  # the X of "instead of X" or "no longer X"
    only_for: Terms  # the Y of "we dropped X for Y", or of "we moved Y off X"
    allowed: Terms  # the X of "X is fine now"
    died: Terms  # the relative or pet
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
        whole = dropping["japanese"] or dropping["ceased"]  # words in hiragana are not terms
        dropped = Terms([whole]) if whole else _terms(dropping["named"] or dropping["denied"])
        only_for = _terms(f"{dropping['of'] or ''} {said.partition(' for ')[2]}")
    owner, slot, subject = _OWNER.search(text), _SLOT.search(said), _SUBJECT.search(said)
    moved = re.search(r"(?:mov|shift)ed |引", said)
    if moved and (_NO_PLACE.search(text) or not (_NAME.search(text) or moved[0] == "引")):
        slot = None  # "I moved to decaf" names no place
    changed = _CHANGED.search(english.plain(text)) or _CORRECTING.search(opener)
    head = said.partition(", ")[0]  # what follows a change is mostly comment on it
    return Claim(
        wording=" ".join(re.findall(r"[\w+#']+", english.lowered(text))).replace("'", ""),
        terms=_terms(head if _CHANGED.search(head) else said) - dropped,
        names=_terms(" ".join(_NAME.findall(text)).lower()),
        owner=Terms(part.lower() for part in owner.groups() if part) if owner else Terms(),
        subject=_terms(subject[1] or subject[2]) if subject else Terms(),
        slot=slot.lastgroup if slot else None,
        dropped=dropped,
        only_for=only_for,
        allowed=_terms(allowing[1]) if allowing and changed else Terms(),
        died=_terms(died[1] or died[2]) if (died := _DIED.search(said)) else Terms(),
        denies=bool(dropping and (dropping["denied"] or whole)),
        changed=bool(changed) and not _ADDS.search(said),
        negated=bool(_NEGATED.search(said)),
        several=bool(_LISTS.search(said)),
    )


def corrects(new: Claim, old: Claim, *, personal: bool) -> bool:
    """`personal` is said of the old one, which then takes more than a likeness to replace."""
    if new.died and personal and not old.several:
        return new.died <= (old.terms if _KEEPS.match(old.wording) else _terms(" ".join(old.owner)))
    shorter, longer = sorted((new.owner, old.owner), key=len)
    if old.several or not shorter <= longer or (longer and not shorter):
        return False
    if old.negated:
        lifted = new.changed and not new.negated and old.terms in (new.allowed, new.terms)
        return lifted and bool(old.terms)
    if new.dropped and _drops(new, old, personal):
        return True
    if not new.changed or new.negated:
        return False
    if new.slot:
        ended = (new.slot, "post") if new.slot == "job" else (new.slot,)
        same = old.terms <= new.terms or (new.terms and new.terms <= old.terms)
        elsewhere = new.dropped and not new.dropped & old.terms  # "I moved from Evernote to Bear"
        return old.slot in ended and not same and not elsewhere
    return _revalues(new, old, personal) or (not personal and _switches(new, old))


def _drops(new: Claim, old: Claim, personal: bool) -> bool:
    """It names what no longer holds, and the old one says little else."""
    named = new.dropped | new.only_for
    if old.dropped >= new.dropped or _outside(named, old.terms, old.wording):
        return False
    rest = _outside(old.terms - new.terms, named, "".join(named))
    if old.slot in ("job", "post") and named <= old.names:  # "I left Acme"
        return True
    if personal:  # almonds "instead of peanuts" end no allergy
        return new.denies and not rest
    return len(rest) <= 2 and not rest & old.names


def _outside(terms: Terms, others: Terms, text: str = "") -> Terms:
    """Those that are not among the others, nor part of a Japanese compound in the text."""
    return Terms(term for term in terms - others if term.isascii() or term not in text)


def _revalues(new: Claim, old: Claim, personal: bool) -> bool:
    """It differs only in a figure, path, day, name or liking. Its subject may be shortened."""
    added, gone = new.terms - old.terms, old.terms - new.terms
    if not (added and gone and new.terms & old.terms):
        return False
    if not personal and new.subject and new.subject <= old.subject:
        added, gone = added - new.subject, gone - old.subject
        if not new.wording.isascii():  # its verbs are terms too
            added, gone = (Terms(filter(_VALUE.search, it)) or it for it in (added, gone))
    sorts = {term.partition(":")[0] if ":" in term else None for term in added | gone}
    renamed = not personal and added <= new.names and gone <= old.names
    turned = added | gone <= _terms("love hate dislike adore")
    return bool(gone) and (renamed or turned or (len(sorts) == 1 and None not in sorts))


def _switches(new: Claim, old: Claim) -> bool:
    """A switch to Postgres ends MySQL, but one "for billing" ends only billing's MySQL."""
    added, gone = new.terms - old.terms, old.terms - new.terms
    groups = map(_terms, RIVALS) if added else ()
    return any(added <= it and gone & it and gone & old.names <= it for it in groups)


@lru_cache(maxsize=64)
def _terms(lower: str) -> Terms:
    return Terms(
        f"{token.lastgroup}:{token[token.lastgroup]}" if token.lastgroup else fts.stem(token[0])
        for token in _TOKEN.finditer(lower)
        if token[0] not in LIGHT
    )
