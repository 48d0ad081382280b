"""Verify and forget."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from everlog import config
from everlog.errors import BadInput
from everlog.index import tombstones
from everlog.index.filters import Filters
from everlog.index.update import Progress
from everlog.memory import check
from everlog.memory.keep import Keeping

if TYPE_CHECKING:
    from everlog.forget.records import Forgotten
    from everlog.integrity.verify import Verified

_TEXT_LENGTHS = range(3, 10_001)


class Trusting(Keeping):
    def verify(self, *, repair: bool = False, progress: Progress | None = None) -> "Verified":
        """Check the originals, the log and the index, each against the one before.

        `repair` recreates what can be derived, and sets damaged bytes aside.
        """
        from everlog.integrity import repair as mending
        from everlog.integrity import verify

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
        previewed: "Forgotten | None" = None,
        progress: Progress | None = None,
        **filters: Unpack[Filters],
    ) -> "Forgotten":
        """Destroy records, chosen by id or by filters, or one literal text wherever it stands.

        There is no way back. With `preview`, it only says what would go. Pass that answer as
        `previewed`, and nothing goes that it did not name.
        """
        from everlog.forget import choice
        from everlog.forget.records import forget
        from everlog.ingest.report import Report

        ids = [ids] if isinstance(ids, str) else list(ids)
        _check_choice(ids, text, filters)
        now, shown = self._now(previewed.at if previewed else None), None
        with self._guarded():
            if previewed:
                shown = previewed.records
            else:
                self._take_in(text)
            with self._writer.writing(Report(), look=True):
                self._writer.drain(Report())
                if ids:
                    chosen = choice.by_ids(self._index, [check.query(id) for id in ids])
                else:
                    chosen = choice.by_filters(self._index, filters, now)
                what = text or chosen
                found = forget(
                    self._writer, what, now, preview=preview, shown=shown, progress=progress
                )
            if found.done and found.files:
                self._take_in(None)  # or the next turn would pay for checking the rewritten streams
            return found

    def _take_in(self, text: str | None) -> None:
        """Take in the clients' new lines, since what was just pasted there is not stored yet.

        A home that has never followed the clients, such as an app's, does not start now. An empty
        one takes only the files that may hold `text`.
        """
        from everlog.blanking.needles import Needles
        from everlog.ingest import files
        from everlog.ingest.report import Report

        found = files.in_order(files.of_clients())[0]
        with self._writer.writing(Report()):
            ledger = self._writer.ledger
            follows = any(ledger.latest(file.path) for file in found)
            empty = not ledger.sizes()
        if follows or self.home == config.find_home(None):
            self._take(iter(found), None, trust_stamps=True)
        elif empty and text:
            needles = Needles()
            needles.add(text)
            holding = (file for file in found if needles.may_be_in_file(file))
            self._take(holding, None, trust_stamps=True)


def _check_choice(ids: list[str], text: str | None, filters: Filters) -> None:
    given = [value for value in filters.values() if value is not None]
    # An unset shell variable must not widen the choice.
    if not all(value.strip() if isinstance(value, str) else value for value in (*ids, *given)):
        raise BadInput("An id or a filter is empty, so nothing was forgotten.")
    if bool(ids) + (text is not None) + bool(given) != 1:
        raise BadInput(
            "Say what to forget in one way: by ids, by a text, or by session, project or period."
        )
    if text is not None and (len(text) not in _TEXT_LENGTHS or tombstones.is_blank(text)):
        raise BadInput(
            f"A text to forget has from {_TEXT_LENGTHS[0]} to {_TEXT_LENGTHS[-1]:,} characters, "
            "not all of them blank."
        )
