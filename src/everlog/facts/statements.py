"""The statements in one message that could be standing facts."""

from collections.abc import Iterator

import msgspec

from everlog.facts import japanese, prose, subjects
from everlog.facts.cues import Reading
from everlog.facts.english import clauses, salience
from everlog.facts.prose import Clause
from everlog.facts.subjects import Subject
from everlog.records import Record

# Below this, not even a surprise makes a statement a fact, unless it corrects.
_FLOOR = 0.2
LONGEST = 400  # characters


class Statement(msgspec.Struct, array_like=True):
    start: int
    end: int
    kind: str
    cues: dict[str, float]
    subject: Subject
    actor: str
    everywhere: bool = False  # global, though it may have been said in a project
    whole: int | None = None  # for a part of a list, where its clause starts
    generated: bool = False

    @property
    def personal(self) -> bool:
        return self.kind == "personal"

    @property
    def salience(self) -> float:
        return round(min(sum(self.cues.values()), 1), 3)


def of(record: Record) -> Iterator[Statement]:
    if record.type == "fact":
        if not record.data:
            yield chosen(record, 0, len(record.text))
        return
    for (start, end, opener), reading, everywhere in _readings(record.text, bool(record.cwd)):
        text = record.text[start:end]
        if reading.salience >= _FLOOR or subjects.corrects(text, opener):
            subject = subjects.of(text, opener)
            if record.cwd and not everywhere:  # "we moved to pnpm" is no change of address
                subject.slots = frozenset()
            if subject.terms:
                said = Statement(start, end, *reading, subject, record.actor, everywhere)
                yield from _parts(said, text) or [said]


def chosen(record: Record, start: int, end: int, kind: str = "added") -> Statement:
    """Words that the user, or a language model, has picked."""
    subject = subjects.of(record.text[start:end], "")
    return Statement(start, end, kind, {"chosen": 1}, subject, record.actor)


def _parts(said: Statement, text: str) -> list[Statement]:
    """ "We use FastAPI with Pydantic v2" is two things, and a correction may touch only one."""
    if "practice" not in said.cues or said.subject.corrects or said.subject.negated:
        return []
    return [
        msgspec.structs.replace(
            said,
            start=said.start + start,
            end=said.start + end,
            subject=subjects.of(f" {text[start:end]}", ""),
            whole=said.start,
        )
        for start, end in clauses.listed(text)
    ]


def _readings(text: str, in_project: bool) -> Iterator[tuple[Clause, Reading, bool]]:
    occasion = salience.occasion(text)
    rules = [] if occasion.task or "\n" not in text else prose.rule_lists(text)
    for offset, sentence in prose.sentences(text):
        heading = "rule: " if any(offset in listed for listed in rules) else ""
        in_japanese = japanese.is_japanese(sentence)
        for start, end, opener in (japanese if in_japanese else clauses).split(sentence):
            clause = _trimmed(sentence[start:end])
            if len(clause) > LONGEST:
                continue
            if in_japanese:
                reading, everywhere = japanese.read(clause, opener, in_project=in_project)
            else:
                opener = heading + opener
                reading, everywhere = salience.read(clause, opener, occasion, in_project=in_project)
            if reading and reading.salience > 0:
                start += offset
                yield Clause(start, start + len(clause), opener), reading, everywhere


def _trimmed(clause: str) -> str:
    if clause.count(")") > clause.count("("):
        clause = clause[: clause.rindex(")")]
    return clause.rstrip(" ,;:、?-\\")
