"""Keep the views that hooks read in step with the index."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from everlog.index.filters import Time
from everlog.index.update import Progress
from everlog.memory.facts import Knowing
from everlog.memory.reconstruct import Reconstructing
from everlog.records import Record, make_id

if TYPE_CHECKING:
    from everlog.briefing.brief import Briefing
    from everlog.briefing.history import History
    from everlog.facts.fact import Fact
    from everlog.ingest.files import Listing
    from everlog.ingest.report import Report

T = TypeVar("T")

_TRIES = 3
_FACTS = 30
_SUMMARIES = 6  # at most so many requests to a language model for one briefing at a time


class Preparing(Reconstructing, Knowing):
    def _take(self, listing: "Listing", progress: Progress | None, **how: Any) -> "Report":
        report = super()._take(listing, progress, **how)
        if report.stored or report.revised:
            self._expire_views()
        return report

    def _record(self, type: str | None, text: str, **fields: Any) -> Record:
        record = super()._record(type, text, **fields)
        if type in ("note", "fact"):
            self._expire_views()
        return record

    def _expire_views(self) -> None:
        if (self.home / "views" / "projects").is_dir():
            from everlog.views import prepare

            self._prepare(partial(prepare.expire, self.home))

    def _history(self, now: Time | None = None) -> "History":
        from everlog.briefing.history import History

        return History(self._index, self._now(now))

    def _prepare(self, write: "Callable[[History], T]") -> T:
        """Write a view, and again if the index has moved on: it may have replaced a newer one."""
        progress = "SELECT total(size) FROM logs"
        for _ in range(_TRIES):
            with self._reading():
                before, result = self._index.value(progress), write(self._history())
            with self._guarded():
                if self._index.value(progress) == before:
                    break
        return result

    def _prepare_now(self) -> None:
        from everlog.views import prepare

        self._prepare(partial(prepare.where_we_are, self.home))

    def _prepare_timeline(self, project: str) -> None:
        from everlog.views import prepare

        self._prepare(lambda history: prepare.timeline(self.home, history, project))

    def _prepare_briefing(self, project: str) -> "Briefing":
        from everlog.views import prepare

        def write(history: "History") -> "Briefing":
            found = self._briefing(project, history.moment, None)
            prepare.timeline(self.home, history, project)
            prepare.briefing(self.home, history, project, found, self._common_stamp())
            return found

        return self._prepare(write)

    def _stale_projects(self) -> list[str]:
        from everlog.views import prepare

        with self._reading():
            history = self._history()
            prepare.sweep(self.home, history)
            return prepare.stale(self.home, history, self._common_stamp())

    def _common_stamp(self) -> str:
        from everlog import folders

        facts = [fact.id for fact in self._facts_of(folders.GLOBAL, None)]
        settings = (self._config.briefing.bytes, self._language_model.enabled, self.zone.key)
        return make_id(self._now(None).date(), facts, settings)

    def _briefing(self, project: str, now: Time | None, size: int | None) -> "Briefing":
        from everlog.briefing import brief

        with self._reading():
            return brief.compose(
                self._history(now),
                project,
                self._facts_of(project, now),
                size or self._config.briefing.bytes,
                generated=self._language_model.enabled,
            )

    def _facts_of(self, project: str, now: Time | None) -> "list[Fact]":
        from everlog import folders

        # Not through `facts`, which may wait for a language model.
        cwd = None if project == folders.EVERYTHING else project
        with self._standing(None, cwd, now, only_global=project == folders.GLOBAL) as standing:
            rows = standing.ranked(dismissed=False)[: 4 * _FACTS]
            found = [fact for row in rows if (fact := standing.fact(row))]
        everywhere = [fact for fact in found if fact.scope == "global"][:_FACTS]
        here = [fact for fact in found if fact.scope != "global"][:_FACTS]
        return here + everywhere

    def _write_prose(self, project: str, now: Time | None = None) -> None:
        """Have the language model, if there is one, summarise a few more periods."""
        from everlog.briefing import brief, prose

        if not self._language_model.enabled:
            return
        with self._reading():
            history = self._history(now)
            today = history.moment.date()  # which is still changing
            over = [period for period in brief.past(history, project) if period.day < today]
            requests = prose.wanted(self._index, over, _SUMMARIES)
        for request in requests:
            if not prose.write(self._index, self._language_model, request):
                break
