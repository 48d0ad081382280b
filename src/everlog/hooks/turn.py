"""What to tell a session at one event, given what it has been told before."""

from datetime import UTC, datetime
from pathlib import Path

from everlog import quoting
from everlog.briefing import spool, topics, views
from everlog.briefing.now import Block
from everlog.briefing.spool import Spooled
from everlog.hooks import cues, failures, settings, transcript
from everlog.hooks.events import Event

_LONG_AWAY = 3600  # seconds, after which the whole block is sent again
_HANDOFF = (
    "Everlog: this session has used {share:.0%} of its context. At the next good moment, call "
    "Everlog's `note` tool once with what was done, where things stand and what is left."
)


class Turn:
    """Adds to `context` part by part, so that what is ready at the deadline can be sent."""

    def __init__(self, home: Path, event: Event, context: list[str]) -> None:
        self._home, self._event, self._context = home, event, context
        self._settings = settings.load(home)
        self._moment = datetime.now(UTC)
        name = views.file_name(f"{event.client}-{event.session}")
        self._path = home / "views" / "sessions" / f"{name}.json"
        # `news`: what the last block stood for. `due`: the briefing waits for the next prompt.
        # `asked`: for a note. `window`: in tokens. `offset`: how far the transcript was read.
        self._told = views.read(self._path)

    def answer(self) -> None:
        event = self._event
        if self._settings.excludes(event.cwd):
            return
        before = dict(self._told)
        if event.window:
            self._told["window"] = event.window
        if event.kind == "prompt":
            self._prompt()
        elif event.kind == "start":
            # Gemini CLI loses context given at the start, and with it the first prompt.
            self._start_over(due=event.client == "gemini-cli")
            if self._settings.inject and not self._told["due"]:
                self._tell(spool.read(self._home), None, briefing=True)
        elif event.kind == "compacting":
            # Claude Code and Codex follow this with a start; Cursor does not.
            self._start_over(due=event.client == "cursor")
        if self._told != before:
            views.write(self._path, self._told)

    def _start_over(self, *, due: bool) -> None:
        self._told |= {"news": None, "asked": False, "due": due}

    def _prompt(self) -> None:
        event, where = self._event, f"hook {self._event.client}"
        spooled = spool.read(self._home)
        ts = self._moment.timestamp()
        said = topics.prompt(ts, event.session, event.client, None, event.prompt)
        with failures.noted(self._home, where):
            spool.add(self._home, Spooled(event.cwd, said))
        if not self._settings.inject:
            return
        if event.client == "gemini-cli":  # no event follows its compression
            dropped, offset = transcript.compressed(event.transcript, self._told.get("offset", 0))
            if dropped or "offset" not in self._told:
                self._start_over(due=True)
            self._told["offset"] = offset
        self._tell(spooled, said, briefing=self._told.get("due", False))
        self._ask_for_note()
        recalling, failing = cues.past(event.prompt), cues.error(event.prompt)
        if recalling or failing:
            with failures.noted(self._home, where):
                from everlog.hooks.lookup import Lookup

                with Lookup(self._home) as lookup:
                    lines = lookup.known_error(event) if failing else []
                    lines += lookup.remembered(event) if recalling else []
                if lines:
                    self._context.append(quoting.fence("\n".join(lines)))

    def _tell(self, spooled: list[Spooled], said: topics.Prompt | None, *, briefing: bool) -> None:
        catalogue = self._catalogue()
        project = views.project_at(self._event.cwd, catalogue)
        synced = project == views.EVERYTHING or project in catalogue.get("folders", ())
        folder = views.folder(self._home, project if synced else views.GLOBAL)
        view = views.read(folder / "now.json")
        block = Block(project, catalogue, view, spooled, self._moment, self._settings.zone())
        if said:
            block.add(said)
        news = block.news(self._event.session)
        back = (block.away or 0) >= _LONG_AWAY and self._told.get(
            "at", 0
        ) < self._moment.timestamp() - _LONG_AWAY
        if news == self._told.get("news") and not back:
            self._context.append(quoting.fence_line(block.line()))
            return
        self._context.append(quoting.fence(block.whole()))
        self._told |= {"news": news, "at": self._moment.timestamp(), "due": False}
        if briefing and (text := views.read(folder / "brief.json").get("text")):
            self._context.append(quoting.fence(text))

    def _catalogue(self) -> views.Json:
        path = views.catalogue_path(self._home)
        catalogue = views.read(path)
        if not catalogue and (self._home / "index" / "index.db").exists():
            # The slow way, once: after `ingest` or `forget`, no worker has run yet.
            with failures.noted(self._home, f"hook {self._event.client}"):
                from everlog.hooks.lookup import Lookup

                with Lookup(self._home) as lookup:
                    lookup.prepare(self._event.cwd)
                catalogue = views.read(path)
        return catalogue

    def _ask_for_note(self) -> None:
        if self._told.get("asked") or not 0 < self._settings.handoff_at < 1:
            return
        if used := transcript.usage(self._event.client, self._event.transcript):
            known = self._told.get("window") or self._settings.context_window
            share = used.tokens / (known if known and not used.stated else used.window)
            if share >= self._settings.handoff_at:
                self._context.append(_HANDOFF.format(share=min(share, 1)))
                self._told["asked"] = True
