"""What a hook asks the index, on the few prompts that call for it."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from everlog import folders, secrets, when
from everlog.briefing import headline
from everlog.config import LanguageModelSettings
from everlog.hooks.events import Event
from everlog.index import tombstones, update
from everlog.index.scope import Scope
from everlog.memory import Memory
from everlog.recall.answer import Hit
from everlog.recall.ranking import RULES
from everlog.views import files

if TYPE_CHECKING:
    from everlog.llm import LanguageModel

_LINES = 4
_WEAK_LINES = 2
_CANDIDATES = 8
_LINE_LENGTH = 260
_NUDGE = RULES["project"]


class Lookup(Memory):
    """A memory that does nothing slow: it asks no language model, and seldom catches up."""

    _may_copy = False

    def _catch_up(self) -> None:
        pass

    @cached_property
    def _language_model(self) -> "LanguageModel":
        from everlog.llm import LanguageModel

        return LanguageModel(LanguageModelSettings(), self.home, self._index.notice)

    def prepare(self, view: Path, project: str | None) -> None:
        with self._guarded():
            # A stale copy may have brought forgotten text back, which no view must take up.
            unswept = tombstones.pending(self._archive, self._index, look=True, originals=False)
            if unswept and not self._writer.catch_up():
                return
        if project is None:
            self._prepare_now()
        elif view.stem == "now":
            self._prepare_timeline(project)
        else:
            self._prepare_briefing(project)

    def remembered(
        self, question: str, event: Event, since: float | None, catalogue: files.Json
    ) -> list[str]:
        """The best lines of dialogue, but for those that the session has seen `since` then."""
        question, notices = self._within_reach(question)
        answer = self.recall(
            question, mode="words", order="rank", limit=_CANDIDATES, type="text", episodes=False
        )
        # The catalogue knows the projects already; `recall` would work them all out again.
        known = catalogue.get("folders", {})
        project = folders.project_at(event.cwd, known)
        answer.hits.sort(
            key=lambda hit: (
                -hit.score - _NUDGE * (known.get(folders.portable(hit.cwd or "")) == project)
            )
        )

        answer.hits = self._unforgotten(answer.hits)

        def is_new(hit: Hit) -> bool:
            seen = hit.session == event.session and since and hit.ts.timestamp() >= since
            return not seen and hit.text.strip() != event.prompt.strip()

        weak = any(notice.startswith("Weak match") for notice in answer.notices)
        hits = [h for h in answer.hits if h.role in ("user", "assistant") and is_new(h)]
        hits = sorted(hits[: _WEAK_LINES if weak else _LINES], key=lambda hit: hit.ts)
        head = " ".join(["Earlier words that this prompt may refer to.", *notices, *answer.notices])
        return [head, *map(self._line, hits)] if hits else []

    def _unforgotten(self, hits: list[Hit]) -> list[Hit]:
        """A hit's text is read from the log, where a stale copy may just have arrived."""
        known = tombstones.Tombstones()
        with self._reading():
            if update.lag(self._index).shrunk:  # and that copy may lack the tombstone
                return []
            known.refresh(self._index)
        return [hit for hit in hits if not (known.gone(hit) or known.spans(hit))]

    def _within_reach(self, question: str) -> tuple[str, list[str]]:
        """Drop a time in which nothing was said, which spares `recall` the widening."""
        reading = when.read(question, self._now(None))
        with self._reading():
            talk = reading.window and Scope().dialogue().about(reading.window)
            if talk and not talk.select(self._index, tail="LIMIT 1"):
                return reading.rest, ["Nothing was said in the time that it names."]
        return question, []

    def _line(self, hit: Hit) -> str:
        shown = secrets.mask_excerpt(hit.text, hit.excerpt)
        shown = headline.clip(" ".join(shown.split()), _LINE_LENGTH)
        who = headline.clip(" ".join(secrets.mask(hit.actor).split()), 30)
        return f"- {hit.ts.astimezone(self.zone):%a %Y-%m-%d %H:%M} {who} [{hit.id[:8]}]: {shown}"
