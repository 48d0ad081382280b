"""Find the episodes that records are part of."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import apsw

from everlog.episodes import store
from everlog.errors import NotFound
from everlog.index import Index, stamps
from everlog.index.scope import session_numbers
from everlog.recall.answer import Answer, Hit

if TYPE_CHECKING:
    from everlog.episodes.episodes import Episode

_BEST_HITS = 5


def of_records(index: Index, ids: Iterable[str]) -> dict[str, "Episode"]:
    if not (rows := {n: id for id in ids if (n := index.number_of(id))}):
        return {}
    from everlog.episodes.episodes import containing  # slow to import, and most answers have none

    found = containing(index, rows)
    return {id: found[n] for n, id in rows.items() if n in found}


def by_id(index: Index, id: str) -> "Episode":
    """The episode of the record whose id starts so."""
    from everlog.episodes.episodes import containing
    from everlog.index.activity import calls

    n = calls.with_id(index, id)
    if not n or not (found := containing(index, [n])):
        raise NotFound(f"There is no episode with the id {id!r}; `everlog episodes` lists them.")
    return found[n]


def attach(index: Index, answer: Answer) -> None:
    """Give an answer the episodes of its best hits."""
    best = sorted(answer.hits, key=lambda hit: -hit.score)[:_BEST_HITS]
    asked = _possible_members(index, [hit for hit in best if hit.cwd and hit.score])
    found = of_records(index, (hit.id for hit in asked))
    found = {id: episode for id, episode in found.items() if not episode.routine}
    for hit in best:
        hit.episode = found[hit.id].id if hit.id in found else None
    answer.episodes = list({episode.id: episode for episode in found.values()}.values())


def _possible_members(index: Index, hits: list[Hit]) -> list[Hit]:
    """Leave out the hits that the store knows to be in no episode. It only saves time."""
    with suppress(apsw.Error), store.reading(index.home) as kept:
        if kept:
            current = kept.progress().items() >= set(stamps.of_logs(index))
            names = set() if current else {hit.session or "" for hit in hits}
            behind = {
                name
                for name in names
                for n in session_numbers(index, [name])
                if is_behind(index, kept, n, name)
            }
            return [
                hit
                for hit in hits
                if (hit.session or "") in behind or kept.is_member(hit.session or "", hit.id)
            ]
    return hits


def is_behind(index: Index, kept: store.Store, session: int, name: str) -> bool:
    """Whether a session's episodes may have changed since they were stored."""
    stamp, unsettled = kept.state(name)
    return unsettled or stamp != stamps.of_session(index, session)
