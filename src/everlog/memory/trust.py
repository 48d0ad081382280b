"""Verify and forget."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from everlog.errors import BadInput
from everlog.index import browse, graves
from everlog.index.update import Progress
from everlog.memory import check
from everlog.memory.keep import Keeping
from everlog.recall.filters import Filters

if TYPE_CHECKING:
    from everlog.trust.forget import Forgotten
    from everlog.trust.verify import Verified

_TEXT_LENGTHS = range(3, 10_001)


class Trusting(Keeping):
    def verify(self, *, repair: bool = False, progress: Progress | None = None) -> "Verified":
        """Check the originals, the log and the index, each against the one before.

        `repair` recreates what can be derived, and sets damaged bytes aside.
        """
        from everlog.trust import repair as mending
        from everlog.trust import verify

        with self._guarded():
            with self._archive.lock():
                undone = mending.prepare(self._archive) if repair else []
                found = verify.verify(self._archive, self._index, progress)
            if repair:
                found = mending.repair(self._writer, found, self._exclusions(), progress)
            found.repaired += undone
            return found

    def forget(
        self,
        ids: str | Iterable[str] = (),
        *,
        text: str | None = None,
        preview: bool = False,
        progress: Progress | None = None,
        **filters: Unpack[Filters],
    ) -> "Forgotten":
        """Destroy records, chosen by id or by filters, or one literal text wherever it stands.

        There is no way back. With `preview`, it only says what would go.
        """
        from everlog.ingest.report import Report
        from everlog.trust.forget import forget

        ids = [ids] if isinstance(ids, str) else list(ids)
        _check_choice(ids, text, filters)
        with self._guarded(), self._writer.writing(Report(), look=True):
            self._writer.drain(Report())
            scope, window, _ = self._narrow(filters)
            if ids:
                found = (browse.context(self._index, check.query(id), 0).record.id for id in ids)
                scope = scope.among("n", [self._number(id) for id in found])
            until = window.end if window and filters.get("until") else None
            return forget(self._writer, text or scope, until, preview=preview, progress=progress)

    def _number(self, id: str) -> int:
        return int(self._index.value("SELECT n FROM records WHERE id = ?", id))


def _check_choice(ids: list[str], text: str | None, filters: Filters) -> None:
    given = [value for value in filters.values() if value is not None]
    # An unset shell variable must not widen the choice.
    if any(isinstance(value, str) and not value.strip() for value in (*ids, *given)):
        raise BadInput("An id or a filter is empty, so nothing was forgotten.")
    if bool(ids) + (text is not None) + bool(given) != 1:
        raise BadInput(
            "Say what to forget in one way: by ids, by a text, or by session, project or period."
        )
    if text is not None and (len(text) not in _TEXT_LENGTHS or graves.is_blank(text)):
        raise BadInput(
            f"A text to forget has from {_TEXT_LENGTHS[0]} to {_TEXT_LENGTHS[-1]:,} characters, "
            "not all of them blank."
        )
