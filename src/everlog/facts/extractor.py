"""Ask a language model for facts that the cues miss. It only picks the user's own sentences."""

from typing import NamedTuple

import apsw

from everlog import llm, secrets
from everlog.facts import cache, prose, statements
from everlog.index import Index, stamps
from everlog.records import Record, micros
from everlog.text.sentences import is_question

_TASK = (
    "These are messages that a user wrote to an AI assistant. List what they state that will still "
    "be worth knowing next week: preferences, decisions, rules and personal facts. Leave out "
    "questions, one-off orders and anything pasted. If there is nothing, write: none"
)
_REQUEST = 5000  # characters in one request, which the smallest local models can hold
_WORTH_ASKING = 1500  # fewer characters wait, so that not every prompt costs a request
_PATIENCE = 3_600_000_000  # but only for an hour
_MOST_READ = 200  # messages for one request
_SALIENCE = 0.6


class Waiting(NamedTuple):
    digest: int
    project: str
    record: Record
    sentences: list[tuple[int, int]]  # those that the user typed, questions aside

    @property
    def masked(self) -> list[str]:
        """The sentences as the model reads them."""
        return [secrets.mask_slice(self.record.text, *span) for span in self.sentences]

    @property
    def text(self) -> str:
        return "\n".join(self.masked)


def waiting(db: apsw.Connection, index: Index, now: int) -> list[Waiting]:
    """The latest messages that no model has seen, as many as make one request."""
    batch, size = [], 0
    for digest, project, ts in cache.unasked(db, _MOST_READ):
        for _, record in index.records(stamps.with_digest(index, digest, ts)):
            batch.append(Waiting(digest, project, record, _sentences(record)))
            size += len(batch[-1].text)
        if size > _REQUEST:
            break
    due = size > _WORTH_ASKING or (batch and now - micros(batch[-1].record.ts) > _PATIENCE)
    return batch if due else []


def ask(model: llm.LanguageModel, batch: list[Waiting]) -> list[llm.Claim] | None:
    texts = {message.record.id: message.text for message in batch if message.sentences}
    return llm.cite(model, _TASK, texts) if texts else []


def keep(db: apsw.Connection, batch: list[Waiting], claims: list[llm.Claim]) -> None:
    with db:
        for message in batch:
            if cache.mark_asked(db, message.digest):
                quoted = [claim.span[0] for claim in claims if claim.record == message.record.id]
                _pick(db, message, quoted)


def _pick(db: apsw.Connection, message: Waiting, quoted: list[int]) -> None:
    """Take whole sentences, since a quotation can leave out the "never" before it."""
    place = 0
    for (start, end), shown in zip(message.sentences, message.masked, strict=True):
        begin, place = place, place + len(shown) + 1
        if any(begin <= at < place for at in quoted):
            kind = "decision" if message.record.cwd else "personal"
            said = statements.chosen(message.record, start, end, kind)
            said.cues, said.generated = {"language model": _SALIENCE}, True
            cache.offer(db, message.digest, message.project, message.record, said)


def _sentences(record: Record) -> list[tuple[int, int]]:
    if record.type != "text":
        return []
    return [
        (start, start + len(sentence))
        for start, sentence in prose.sentences(record.text)
        if 10 <= len(sentence) <= statements.LONGEST and not is_question(sentence)
    ]
