"""One round of the worker, which serves all the requests that wait.

After an ordinary turn it only captures that transcript. The spool keeps "where we are" right
meanwhile. Loading the rules for facts, briefings and episodes would cost more than the capture,
so each step imports its own.
"""

import time
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING

from everlog import folders
from everlog.home import Home
from everlog.hooks import failures, worker
from everlog.sources import registry
from everlog.views import arrivals, files, spool
from everlog.views.requests import Request

if TYPE_CHECKING:
    from everlog import Report

_LOOK_SECONDS = 3600  # between two looks at all the clients' folders
_SLACK_SECONDS = 5  # some file systems keep coarse times
_SPOOLED = 40  # prompts, at which the timeline takes them over
_CURATED = 3  # requests to the language model in one round


class Round:
    def __init__(self, home: Home, requests: Collection[Request]) -> None:
        self._home, self._requests = home, requests
        self._thorough = any(request.thorough for request in requests) or home.index.outdated
        self._cwds = {request.cwd for request in requests if request.cwd}
        self._has_news = False  # that no hook has told of

    def run(self) -> None:
        home = self._home
        if not self._thorough:
            self._do(self._capture_named)
        last = self._last_look()
        if looks := not last or time.time() - last > _LOOK_SECONDS:
            self._do(partial(self._look, last))
        self._do(partial(arrivals.tombstone_waits, home.path))  # the next hook has less to read
        if any((home.path / files.WAITING).glob("[!.]*")):
            self._do(self._retry_waiting)
        if self._thorough or self._has_news or spool.count(home.path) >= _SPOOLED:
            self._do(self._where_we_are)
        if self._thorough:
            self._do(self._brief)
        if looks:
            self._do(self._learn_errors)
        if home.config.llm.url or home.config.llm.command:
            self._do(self._curate)

    def _do(self, step: Callable[[], object]) -> None:
        """A step that fails is logged, and the others still run."""
        with failures.noted(self._home.path, "worker"):
            self._home.recovering(step)

    def _last_look(self) -> float | None:
        """None if all has to be looked at, as after an upgrade that has records to correct."""
        last = files.read(self._home.path / files.LAST_LOOK)
        clients = {request.client or "" for request in self._requests}
        if self._thorough or not last or last["at"] > time.time():
            return None
        current = all(last["versions"].get(one) == registry.version(one) for one in clients)
        return last["at"] if current else None

    def _capture_named(self) -> None:
        home = self._home
        named = {(request.client or "", request.transcript) for request in self._requests}
        if self._has_stored(home.capture_live(named)):
            known = files.read(home.path / files.CATALOGUE).get("folders", {})
            here = {folders.project_at(cwd, known) for cwd in self._cwds}
            for project in {folders.EVERYTHING, *here}:
                (files.folder(home.path, project) / files.BRIEFING).unlink(missing_ok=True)

    def _look(self, last: float | None) -> None:
        """Look at all the clients' folders."""
        home, start = self._home, time.time()
        report = home.capture_changed(last - _SLACK_SECONDS) if last else home.capture()
        self._has_news = self._has_stored(report)
        versions = {client: registry.version(client) for client in registry.names()}
        files.write(home.path / files.LAST_LOOK, {"at": start, "versions": versions})

    def _has_stored(self, report: "Report") -> bool:
        """Also notes a file that failed."""
        if failed := [skip for skip in report.skipped if skip.failed]:
            failures.note(self._home.path, "worker", f"{failed[0].file} {failed[0].reason}")
        return bool(report.stored or report.revised)

    def _retry_waiting(self) -> None:
        from everlog.views import waiting

        waiting.retry(self._home)
        self._thorough = True  # the views may lack a new fact

    def _where_we_are(self) -> None:
        from everlog.views import prepare

        prepare.where_we_are(self._home)
        if not self._thorough:
            prepare.drop_stale_briefings(self._home)

    def _brief(self) -> None:
        from everlog.views import prepare

        for project in prepare.drop_stale_briefings(self._home, self._cwds):
            prepare.briefing(self._home, project)

    def _learn_errors(self) -> None:
        from everlog.views import error_view

        # After an import this takes a while. Capture comes first, and the next round carries on.
        is_wanted = worker.wanted(self._home.path).exists
        error_view.prepare(self._home, is_wanted)
        if is_wanted():
            (self._home.path / files.LAST_LOOK).unlink(missing_ok=True)

    def _curate(self) -> None:
        from everlog.curation import api as curation

        home = self._home
        if curation.curate_some(home, _CURATED, worker.wanted(home.path).exists).stored:
            self._brief()
        if fault := home.language_model.fault:
            advice = "`everlog curate --again --limit 1` shows its own words"
            failures.note(home.path, "worker", f"The language model failed: {fault}; {advice}.")
