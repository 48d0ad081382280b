"""Summaries of past periods by the optional language model. Each is asked for once."""

from typing import NamedTuple

import msgspec

from everlog import llm
from everlog.briefing import days
from everlog.briefing.quotes import plain
from everlog.briefing.tiers import Excerpt, Period
from everlog.index import Index
from everlog.records import Record, make_id

_SENTENCES = {"session": 2, "day": 2}  # in the other tiers, one
_LENGTH = 200
_TASK = (
    "These records are from a person's conversations with an AI assistant. In at most {} "
    "sentence(s), say what was worked on or decided. Use the records' own language."
)


class Request(NamedTuple):
    key: str
    sentences: int
    records: dict[str, Record]  # by id


def attach(index: Index, periods: list[Period]) -> None:
    with days.cache(index) as db:
        for period in periods:
            if stored := db.execute(
                "SELECT sentences FROM prose WHERE key = ?", (_key(period),)
            ).get:
                period.generated = msgspec.json.decode(stored, type=list[Excerpt])


def wanted(index: Index, periods: list[Period], most: int) -> list[Request]:
    with days.cache(index) as db:
        known = {key for (key,) in db.execute("SELECT key FROM prose")}
    requests = []
    for period in [period for period in periods if _key(period) not in known][:most]:
        query = "SELECT n FROM records WHERE id = ?"
        rows = [n for id in period.drawn_from for n in index.column(query, id)]
        records = {record.id: record for _, record in index.records(rows)}
        requests.append(Request(_key(period), _SENTENCES.get(period.tier, 1), records))
    return requests


def write(index: Index, model: llm.LanguageModel, request: Request) -> bool:
    """False if the model gave no reply. Sentences that cannot quote their record are dropped."""
    texts = {id: record.text for id, record in request.records.items()}
    claims = llm.cite(model, _TASK.format(request.sentences), texts, longest=600)
    if claims is None:
        return False
    sentences = [
        Excerpt(request.records[c.record].ts, c.record, plain(c.text, _LENGTH), "generated", 0)
        for c in claims
        if c.text
    ]
    with days.cache(index) as db:
        row = (request.key, msgspec.json.encode(sentences[: request.sentences]))
        db.execute("INSERT OR REPLACE INTO prose VALUES (?, ?)", row)
    return True


def _key(period: Period) -> str:
    return make_id(period.tier, period.drawn_from)
