"""What a hook asks the index, on the few prompts that call for it. It never writes to it."""

from everlog import secrets
from everlog.briefing import headline
from everlog.hooks.events import Event
from everlog.memory import Memory

_LINES = 4
_LINE_LENGTH = 240


class Lookup(Memory):
    def _catch_up(self) -> None:
        """That is the worker's job, and may take minutes."""

    def prepare(self, cwd: str | None) -> None:
        self._prepare()

    def known_error(self, event: Event) -> list[str]:
        return []

    def remembered(self, event: Event) -> list[str]:
        answer = self.recall(
            event.prompt[:600], mode="words", order="rank", limit=_LINES, cwd=event.cwd, type="text"
        )
        return [headline.clip(secrets.mask(hit.text), _LINE_LENGTH) for hit in answer.hits]
