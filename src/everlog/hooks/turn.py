"""Decide what context to add at one hook event, given what the session has had before."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from everlog import folders, paths, quoting, stores
from everlog.briefing import topics
from everlog.briefing.now import Block
from everlog.briefing.topics import Spooled
from everlog.hooks import cues, events, failures, settings
from everlog.hooks.events import Event
from everlog.sources import context_usage
from everlog.views import arrivals, files, known_errors, spool

if TYPE_CHECKING:
    from everlog.home import Home
    from everlog.recall.answer import Hit

_LONG_AWAY = 3600  # seconds, after which the whole block is sent again
_WITHHELD = "Everlog is applying a `forget` from another machine, and says more at the next prompt."
_UPGRADING = "Everlog is rebuilding its index after an upgrade, and says more when that is done."
REMEMBER = (
    "Everlog: when the user states or accepts a rule, decision, preference, personal fact or to-do "
    "that will matter in later sessions, call Everlog's `remember` tool with their exact words. "
    "Use it too when such a fact changes or a to-do is done."
)
_HANDOFF = (
    "Everlog: this session has used {share:.0%} of its context. At the next good moment, call "
    "Everlog's `note` tool once with what was done, where things stand and what is left."
)


class Turn:
    """Adds to `context` part by part, so that what is ready at the deadline can be sent."""

    def __init__(self, home: Path, event: Event, context: list[str]) -> None:
        self._home, self._event, self._context = home, event, context
        self._noting_failure = partial(failures.noted, home, f"hook {event.client}")
        self._settings = settings.load(home, event.cwd)
        self._moment = datetime.now(UTC)
        self._path = files.of_session(home, event.client, event.session)
        # `news`: what the last block stood for. `due`: the briefing waits for the next prompt.
        # `asked`: for a note. `window`: in tokens. `offset`: how far the transcript was read.
        # `at`: when the block was last sent whole. `since`: when the context was last emptied.
        self._state = files.read(self._path)
        self._saved = dict(self._state)
        # Shows that the briefing is due. It lies outside the views, which a tombstone clears.
        self._postponed = home / paths.POSTPONED / self._path.stem
        self.withheld = False  # until the worker has run

    def answer(self) -> None:
        event = self._event
        if self._settings.excluded:
            return
        if event.window:
            self._state["window"] = event.window
        if event.kind == "prompt":
            self._prompt()
        elif event.kind == "start":
            if event.resumed and self._state.get("due") is False:
                self._state["news"] = None  # it still has its briefing
            else:
                self._start_over()
            heard = not event.dialect.loses_start_context
            if self._settings.inject and heard and not self._withhold():
                spooled = spool.read(self._home)
                self._add_where_we_are(self._view(self._home / files.CATALOGUE), spooled, None)
        elif event.kind == "compacting":
            # Claude Code and Codex follow this with a start. Cursor is told at its next prompt.
            self._start_over()
        self._save()

    def _start_over(self) -> None:
        self._state |= {
            "news": None,
            "asked": False,
            "due": True,
            "since": self._moment.timestamp(),
        }

    def _prompt(self) -> None:
        event = self._event
        spooled = spool.read(self._home)
        ts = self._moment.timestamp()
        said = topics.prompt(ts, event.session, event.client, None, event.prompt)
        with self._noting_failure():
            spool.add(self._home, Spooled(event.cwd, said))
        if not self._settings.inject:
            return
        if event.dialect.compacts_silently:
            dropped, offset = context_usage.compressed(
                event.client, event.transcript, self._state.get("offset", 0)
            )
            if dropped or "offset" not in self._state:
                self._start_over()
            self._state["offset"] = offset
        if self._withhold():
            return
        if self._postponed.exists():
            self._state["due"] = True
            self._postponed.unlink(missing_ok=True)
        catalogue = self._view(self._home / files.CATALOGUE)
        self._add_where_we_are(catalogue, spooled, said)
        self._ask_for_note()
        with self._noting_failure():
            if notice := known_errors.match(self._home, event.prompt, event.session):
                self._context.append(quoting.fence(notice))
        now = self._moment.astimezone(self._settings.zone())
        if question := cues.question(event.prompt, now):
            with self._noting_failure():
                self._add_recalled_lines(question, catalogue)

    def _add_recalled_lines(self, question: str, catalogue: files.Json) -> None:
        from everlog.briefing import reminder

        event, since = self._event, self._state.get("since")

        def is_new(hit: "Hit") -> bool:
            seen = hit.session == event.session and since and hit.ts.timestamp() >= since
            return not seen and hit.text.strip() != event.prompt.strip()

        # Looking the machine's zone up by name would take a tenth of the time allowed.
        with self._open(self._settings.timezone or catalogue.get("zone")) as home:
            projects = catalogue.get("folders", {})
            lines = home.recovering(
                lambda: reminder.lines(home, question, event.cwd, projects, is_new)
            )
        if lines:
            self._context.append(quoting.fence("\n".join(lines)))

    def _withhold(self) -> bool:
        """Whether a tombstone or an upgrade waits for the worker, so that no memory is shown."""
        if arrivals.tombstone_waits(self._home):
            self._context.append(_WITHHELD)
        elif self._index_is_outdated():
            self._context.append(_UPGRADING)
        else:
            return False
        self.withheld = True
        if self._state.get("due"):
            files.write_text(self._postponed, "")
        return True

    def _index_is_outdated(self) -> bool:
        """Asked only when the views are missing, so that the index would be opened anyway."""
        if (self._home / stores.INDEX.path).exists() and not files.read(
            self._home / files.CATALOGUE
        ):
            with self._noting_failure(), self._open() as home:
                return home.index.outdated
        return False

    def _add_where_we_are(
        self, catalogue: files.Json, spooled: list[Spooled], said: topics.Prompt | None
    ) -> None:
        event, ts = self._event, self._moment.timestamp()
        project = folders.project_at(event.cwd, catalogue.get("folders", {}))
        synced = project == folders.EVERYTHING or project in catalogue.get("folders", ())
        source = project if synced else folders.GLOBAL
        folder = files.folder(self._home, source)
        view = self._view(folder / files.TIMELINE, source)
        block = Block(project, catalogue, view, spooled, self._moment, self._settings.zone())
        if said:
            block.add(said)
        news = block.news(event.session)
        back = min(block.away or 0, ts - self._state.get("at", 0)) >= _LONG_AWAY
        if news == self._state.get("news") and not back and not self._settings.every_turn:
            self._context.append(quoting.fence_line(block.line()))
        else:
            self._context.append(quoting.fence(block.whole()))
            self._state |= {"news": news, "at": ts}
        if self._state.get("due"):
            self._context.append(REMEMBER)
            if worked := files.read(files.worked(self._home, event.session)).get("text"):
                self._context.append(quoting.fence(worked))
            if text := self._view(folder / files.BRIEFING, source).get("text"):
                room = events.CAP - len("\n".join(self._context).encode())
                self._context.append(quoting.fence_within(text, room - 1))
            self._state["due"] = False

    def _view(self, path: Path, project: str | None = None) -> files.Json:
        """Read a view, preparing it first if it has expired. The worker prepares all others."""
        view = files.read(path)
        if not view and (self._home / stores.INDEX.path).exists():
            self._save()  # past the deadline, the next prompt makes up for a briefing that is due
            with self._noting_failure(), self._open() as home:
                _prepare(home, path, project)
            view = files.read(path)
        return view

    def _open(self, zone: str | None = None) -> "Home":
        from everlog.home import Home

        return Home(self._home, zone, quick=True)

    def _save(self) -> None:
        if self._state != self._saved:
            self._saved = dict(self._state)
            with self._noting_failure():
                files.write(self._path, self._state)

    def _ask_for_note(self) -> None:
        if self._state.get("asked") or not 0 < self._settings.handoff_at < 1:
            return
        if used := context_usage.usage(self._event.client, self._event.transcript):
            known = self._state.get("window") or self._settings.context_window
            share = used.tokens / (known if known and not used.stated else used.window)
            if share >= self._settings.handoff_at:
                self._context.append(_HANDOFF.format(share=min(share, 1)))
                self._state["asked"] = True


def _prepare(home: "Home", view: Path, project: str | None) -> None:
    from everlog.views import prepare

    # A stale copy may have brought forgotten text back, which no view must take up.
    if home.index.outdated or not home.apply_tombstones():
        return
    if project is None:
        prepare.where_we_are(home)
    elif view.name == files.TIMELINE:
        prepare.timeline(home, project)
    else:
        prepare.briefing(home, project)
