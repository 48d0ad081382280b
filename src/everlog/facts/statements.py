"""The statements in one message that could be standing facts."""

import re
from collections.abc import Iterator

import msgspec

from everlog.facts import corrections, cues, english, japanese, prose
from everlog.facts.corrections import Claim
from everlog.records import Record
from everlog.text.cues import pattern

LONGEST = 400  # characters
PLAY = "play"  # the kind of a message that starts a role-play, which is never a fact
_EVERYWHERE = pattern(
    r"""\b(?:all|every|any) (?:of )?(?:my |our )?(?:projects?|repos?|repositories)\b
    | \b(?:answer|reply|respond|talk|speak)(?: to)? (?:me|in (?-i:[A-Z])\w+)\b""",
    re.IGNORECASE,
)
# Outside a project, only such words show that a statement is about work or about the assistant.
_WORK = pattern(
    rf"""\b(?:cod(?:e|ing)|tests?|commits?|repos?|projects?|deploys?|api|database|editor|shell|linux
        |python|\w+script|answers?|repl(?:y|ies)|respon[ds]e?s?|emojis?)\b
    | (?a:\b(?:{"|".join(" ".join(corrections.RIVALS).split())})\b) | [a-z]/[a-z]*/
    | コード|テスト|コミット|返[事答信]|回答""",
    re.IGNORECASE,
)


class Statement(msgspec.Struct, array_like=True):
    start: int
    end: int
    kind: str
    cues: dict[str, float]
    claim: Claim
    actor: str
    session: str | None
    personal: bool = False
    everywhere: bool = False  # global, though it may have been said in a project

    @property
    def salience(self) -> float:
        return sum(self.cues.values())


def of(record: Record) -> Iterator[Statement]:
    if record.type == "fact":
        if not record.data:
            yield chosen(record, 0, len(record.text))
    elif prose.starts_play(record.text):
        if not record.cwd:
            yield chosen(record, 0, 0, PLAY)
    else:
        yield from _picked(record)


def chosen(record: Record, start: int, end: int, kind: str = "added") -> Statement:
    """Words that the user has picked."""
    text = record.text[start:end]
    claim = corrections.claim(text)
    cue = (japanese if japanese.is_japanese(text) else english).read(text, "", in_project=False)
    in_chat = record.type != "fact" and not record.cwd
    personal = bool(cue and cue.kind == "personal") or (in_chat and not _WORK.search(text))
    return Statement(start, end, kind, {"chosen": 1}, claim, record.actor, record.session, personal)


def _picked(record: Record) -> Iterator[Statement]:
    rules = prose.rule_lists(record.text)
    for offset, sentence in prose.sentences(record.text):
        language = japanese if japanese.is_japanese(sentence) else english
        heading = "rule: " if any(offset in listed for listed in rules) else ""
        for start, end, opener in language.split(sentence):
            clause = _trimmed(sentence[start:end])
            if not 2 < len(clause) <= LONGEST:
                continue
            cue = language.read(clause, heading + opener, in_project=bool(record.cwd))
            if cue is cues.CORRECTION and not record.cwd and _WORK.search(clause):
                cue = language.read(clause, opener, in_project=True)
            span = offset + start, offset + start + len(clause)
            if cue and (said := _statement(record, span, opener, cue)):
                yield said


def _statement(
    record: Record, span: tuple[int, int], opener: str, cue: cues.Cue
) -> Statement | None:
    text = record.text[slice(*span)].replace("’", "'")
    if cue is cues.CORRECTION and not corrections.may_correct(text, opener):
        return None
    claim = corrections.claim(text, opener)
    work, own = bool(_WORK.search(text)), claim.owner or claim.slot == "diet"
    if cue.name == "move" and work:  # "we moved to Postgres" is no change of address
        cue, claim.slot = cue._replace(name="decision", kind="decision", everywhere=False), None
    elif cue.kind != "personal" and (record.cwd or (cue is cues.CORRECTION and not own)):
        claim.slot = None  # "the meeting moved to Friday"
    personal = cue.kind == "personal" or not (record.cwd or work)
    everywhere = cue.everywhere or bool(_EVERYWHERE.search(text))
    weights = {cue.name: cue.weight}
    return Statement(
        *span, cue.kind, weights, claim, record.actor, record.session, personal, everywhere
    )


def _trimmed(clause: str) -> str:
    if clause.count(")") > clause.count("("):
        clause = clause[: clause.rindex(")")]
    return clause.rstrip(" ,;:、?-\\")
