"""Find the episodes that records are part of."""

from collections.abc import Iterable

from everlog.episodes.episodes import Episode, containing
from everlog.errors import NotFound
from everlog.index import Index
from everlog.index.activity import calls
from everlog.recall.answer import Answer

_BEST_HITS = 5


def of_records(index: Index, ids: Iterable[str]) -> dict[str, Episode]:
    rows = {n: id for id in ids if (n := index.number_of(id))}
    found = containing(index, rows)
    return {id: found[n] for n, id in rows.items() if n in found}


def by_id(index: Index, id: str) -> Episode:
    """The episode of the record whose id starts so."""
    n = calls.with_id(index, id)
    if not n or not (found := containing(index, [n])):
        raise NotFound(f"There is no episode with the id {id!r}; `everlog episodes` lists them.")
    return found[n]


def attach(index: Index, answer: Answer) -> None:
    """Give an answer the episodes of its best hits."""
    best = sorted(answer.hits, key=lambda hit: -hit.score)[:_BEST_HITS]
    found = of_records(index, (hit.id for hit in best if hit.cwd and hit.score))
    found = {id: episode for id, episode in found.items() if not episode.routine}
    for hit in best:
        hit.episode = found[hit.id].id if hit.id in found else None
    answer.episodes = list({episode.id: episode for episode in found.values()}.values())
