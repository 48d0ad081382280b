"""Find secrets, and back up."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from everlog.index.filters import Filters
from everlog.index.update import Progress
from everlog.memory.base import StrPath
from everlog.memory.keep import Keeping

if TYPE_CHECKING:
    from everlog.backup import Backup
    from everlog.secrets.listing import Secret


class Protecting(Keeping):
    def secrets(self, **filters: Unpack[Filters]) -> "list[Secret]":
        """The likely credentials in the chosen records, masked, with the ids that hold them."""
        from everlog.secrets import listing

        return listing.gather(self.records(**filters))

    def backup(
        self,
        file: StrPath,
        *,
        recipients: str | Iterable[str] = (),
        passphrase: str | None = None,
        progress: Progress | None = None,
    ) -> "Backup":
        """Write the archive and the settings to a new file, encrypted if given a way to."""
        from everlog import backup

        keys = [recipients] if isinstance(recipients, str) else list(recipients)
        with self._guarded():
            self._undo_stale_copies()
            return backup.write(self._archive, Path(file).expanduser(), keys, passphrase, progress)

    @classmethod
    def from_backup(
        cls,
        file: StrPath,
        home: StrPath | None = None,
        timezone: str | None = None,
        *,
        identity: StrPath | None = None,
        passphrase: str | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Fill an empty home from a backup, and open it. `identity` is a private key's file."""
        from everlog import backup

        key_file = Path(identity).expanduser() if identity else None
        with cls(home, timezone) as empty, empty._guarded():
            backup.restore(empty._archive, Path(file).expanduser(), key_file, passphrase)
        memory = cls(home, timezone)  # anew, for the settings that have just arrived
        # The backup may have caught a sync between its capture and its parsing.
        memory.reparse(progress=progress)
        return memory
