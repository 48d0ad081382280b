"""Recall, search and browse."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

from everlog.index import browse
from everlog.index.browse import Context, Session, Stats
from everlog.index.filters import Filters, Time, narrow
from everlog.memory import check
from everlog.memory.base import Base, StrPath
from everlog.recall import MODES, ORDERS, Recall, Request, listing
from everlog.recall.answer import Answer
from everlog.records import Record

_HITS_WITH_EPISODES = 5


class Finding(Base):
    def recall(
        self,
        question: str,
        *,
        now: Time | None = None,
        limit: int = 10,
        offset: int = 0,
        mode: str = "hybrid",
        order: str = "time",
        also: str | Iterable[str] = (),
        cwd: StrPath | None = None,
        explain: bool = False,
        episodes: bool = True,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The records that best answer a question, from the time that it names.

        `also` takes other phrasings or a guessed answer. The project at `cwd` gets a nudge.
        With `episodes`, the answer also holds those that its best hits are part of.
        """
        check.choose("mode", mode, MODES)
        check.choose("order", order, ORDERS)
        question = check.query(question)
        phrasings = [
            check.query(text) for text in ([also] if isinstance(also, str) else also or ())
        ]
        if mode == "deep" and not phrasings:
            phrasings += filter(None, [self._guess(question)])
        with self._reading():
            moment = self._now(now)
            request = Request(
                question,
                moment,
                narrow(self._index, filters, moment),
                *check.page(limit, offset),
                mode=mode,
                order=order,
                typed=bool(filters.get("type")),
                also=phrasings,
                cwd=Path(cwd).resolve() if cwd else None,
                explain=explain,
            )
            answer = Recall(self._index, self._layers, request).answer()
            if episodes:
                self._add_episodes(answer)
            return self._told(answer)

    def _guess(self, question: str) -> str | None:
        """A made-up answer to search with, where a language model is set up."""
        return None

    def _add_episodes(self, answer: Answer) -> None:
        best = sorted(answer.hits, key=lambda hit: -hit.score)[:_HITS_WITH_EPISODES]
        if worked := [hit for hit in best if hit.cwd and hit.score]:
            from everlog.episodes.episodes import containing

            query = "SELECT n FROM records WHERE id = ?"
            rows = {self._index.value(query, hit.id): hit for hit in worked}
            found = containing(self._index, rows)
            for n, episode in found.items():
                rows[n].episode = episode.id
            answer.episodes = list({found[n].id: found[n] for n in rows if n in found}.values())

    def search(
        self,
        text: str,
        *,
        limit: int = 10,
        offset: int = 0,
        regex: bool = False,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The latest records that hold `text`, letter case aside, in time order.

        With `regex`, a pattern that is too slow raises `BadInput` after 10 seconds.
        """
        with self._reading():
            scope, window, _ = self._narrow(filters)
            answer = listing.search(
                self._index, check.query(text), scope, *check.page(limit, offset), regex
            )
            answer.window = window
            return self._told(answer)

    def timeline(
        self,
        *,
        limit: int = 50,
        offset: int = 0,
        everything: bool = False,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The dialogue in order, or with `everything`, all records."""
        with self._reading():
            scope, window, _ = self._narrow(filters)
            if not everything and not filters.get("type"):
                scope = scope.dialogue()
            answer = listing.in_order(self._index, scope, *check.page(limit, offset))
            answer.window = window
            return self._told(answer)

    def show(self, id: str, *, context: int = 2) -> Context:
        """A whole record, with up to `context` records of its session on each side."""
        with self._reading():
            return browse.context(self._index, check.query(id), check.page(1, context)[1])

    def sessions(
        self, *, limit: int = 20, offset: int = 0, **filters: Unpack[Filters]
    ) -> list[Session]:
        """The most recently active first."""
        with self._reading():
            return browse.sessions(
                self._index, self._narrow(filters).scope, *check.page(limit, offset)
            )

    def records(self, **filters: Unpack[Filters]) -> Iterator[Record]:
        """Every chosen record, in time order."""
        with self._reading():
            numbers = self._narrow(filters).scope.select(self._index, tail="ORDER BY ts, n")
        return self._stream(numbers)

    def stats(self) -> Stats:
        with self._reading():
            unparsed = self._writer.ledger.problem_count()
            return browse.stats(self._index, self._original or self.home, unparsed)
