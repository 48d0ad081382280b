"""Summaries of past periods by the optional language model. Each is asked for once."""

from contextlib import closing
from typing import NamedTuple

from everlog import llm
from everlog.briefing.cache import Cache
from everlog.briefing.tiers import Excerpt, Period
from everlog.display import masked_line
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
    """Give each period the summary that has been written for it, if any."""
    with closing(Cache(index)) as cache:
        for period in periods:
            period.generated = cache.summary(_key(period)) or []


def wanted(index: Index, periods: list[Period], most: int) -> list[Request]:
    """Requests for the first periods that the model has not been asked about."""
    with closing(Cache(index)) as cache:
        new = [period for period in periods if cache.summary(_key(period)) is None]
    requests = []
    for period in new[:most]:
        records = {id: record for id in period.drawn_from if (record := index.by_id(id))}
        requests.append(Request(_key(period), _SENTENCES.get(period.tier, 1), records))
    return requests


def write(index: Index, model: llm.LanguageModel, request: Request) -> bool:
    """Ask for a summary and cache it. Returns False if the model gave no reply."""
    texts = {id: record.text for id, record in request.records.items()}
    claims = llm.cite(model, _TASK.format(request.sentences), texts, longest=600)
    if claims is None:
        return False
    sentences = [
        Excerpt(request.records[id].ts, id, masked_line(text, _LENGTH), "generated", 0)
        for text, id, _, _ in claims
        if text
    ]
    with closing(Cache(index)) as cache:
        cache.store_summary(request.key, sentences[: request.sentences])
    return True


def _key(period: Period) -> str:
    return make_id(period.tier, period.drawn_from)
