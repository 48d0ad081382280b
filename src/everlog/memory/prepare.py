"""Keep the views that hooks read in step with the index."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from everlog.index.update import Progress
from everlog.memory.base import StrPath
from everlog.memory.facts import Knowing
from everlog.memory.reconstruct import Reconstructing
from everlog.recall.filters import Time
from everlog.records import Record, make_id

if TYPE_CHECKING:
    from everlog.briefing.brief import Briefing
    from everlog.briefing.history import History
    from everlog.facts.fact import Fact
    from everlog.ingest.report import Report

_FACTS = 30
_SUMMARIES = 6  # at most so many requests to a language model for one briefing at a time


class Preparing(Reconstructing, Knowing):
    def ingest(
        self,
        path: StrPath | Iterable[StrPath],
        *,
        date_order: str | None = None,
        progress: Progress | None = None,
    ) -> "Report":
        """Store files, folders or zips. Their conversations are searchable on return."""
        return self._after(super().ingest(path, date_order=date_order, progress=progress))

    def sync(self, *, progress: Progress | None = None) -> "Report":
        """Store what is new in the clients' own folders."""
        return self._after(super().sync(progress=progress))

    def _after(self, report: "Report") -> "Report":
        if report.stored or report.revised:
            self._expire_views()
        return report

    def _record(self, type: str | None, text: str, **fields: Any) -> Record:
        record = super()._record(type, text, **fields)
        if type in ("note", "fact"):
            self._expire_views()
        return record

    def _expire_views(self) -> None:
        from everlog.briefing import views

        with self._guarded():
            if (self.home / "views").exists():
                from everlog.briefing import prepare

                with prepare.lock(self.home):
                    views.expire(self.home)

    def _history(self, now: Time | None = None) -> "History":
        from everlog.briefing.history import History

        return History(self._index, self._now(now))

    def _prepare_now(self) -> None:
        from everlog.briefing import prepare

        with self._guarded(), prepare.lock(self.home), self._reading():
            prepare.where_we_are(self.home, self._history())

    def _prepare_timeline(self, project: str) -> None:
        from everlog.briefing import prepare

        with self._guarded(), prepare.lock(self.home), self._reading():
            history = self._history()
            prepare.timeline(self.home, history, project, history.stamps())

    def _prepare_project(self, project: str) -> "Briefing":
        from everlog.briefing import brief, prepare

        with self._guarded(), prepare.lock(self.home), self._reading():
            history = self._history()
            stamps = history.stamps()
            prepare.timeline(self.home, history, project, stamps)
            found = self._briefing(project, history.moment, None)
            stamp = prepare.stamp(stamps, project) + self._common_stamp()
            prepare.briefing(self.home, project, found.text, stamp, brief.files(found))
            return found

    def _stale_projects(self) -> Iterator[str]:
        """Those whose briefing is behind, the most recently active first."""
        from everlog.briefing import prepare, views

        with self._reading():
            history = self._history()
            stamps, common = history.stamps(), self._common_stamp()
            prepare.sweep(self.home, list(stamps), history.moment.timestamp())
        for project in sorted(stamps, key=lambda project: -stamps[project][0]):
            folder = views.folder(self.home, project)
            stamp = views.read(folder / "brief.json").get("stamp")
            # The briefing on everything changes with every turn, and few sessions want it.
            wanted = project != views.EVERYTHING or (folder / "brief.md").exists()
            if wanted and stamp != prepare.stamp(stamps, project) + common:
                yield project

    def _common_stamp(self) -> str:
        from everlog.briefing import views

        facts = [fact.id for fact in self._facts_of(views.GLOBAL, None)]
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
        from everlog.briefing import views

        if project == views.EVERYTHING:
            return self.facts(now=now, limit=_FACTS).facts
        # No project lies in Everlog's own folder.
        found = self.facts(cwd=project or self.home, now=now, limit=4 * _FACTS).facts
        everywhere = [fact for fact in found if fact.scope == "global"][:_FACTS]
        here = [fact for fact in found if fact.scope != "global" and project][:_FACTS]
        return here + everywhere

    def _write_prose(self, project: str, now: Time | None = None) -> bool:
        """Whether a language model has summarised anything new. No lock is held while it runs."""
        from everlog.briefing import brief, prose

        if not self._language_model.enabled:
            return False
        with self._reading():
            history = self._history(now)
            today = history.moment.date()  # which is still changing
            over = [period for period in brief.past(history, project) if period.day < today]
            requests = prose.wanted(self._index, over, _SUMMARIES)
        written = False
        for request in requests:
            if not prose.write(self._index, self._language_model, request):
                break
            written = True
        return written
