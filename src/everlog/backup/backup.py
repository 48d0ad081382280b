"""Write a backup, and restore one into an empty home."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from everlog import disk, paths
from everlog.archive import Archive, anchors
from everlog.backup import age, tar
from everlog.errors import ArchiveDamaged, BadInput, NotFound, StorageFailed
from everlog.index.update import Progress


class Backup(msgspec.Struct):
    file: str
    bytes: int
    encrypted: bool


def write(
    archive: Archive,
    file: Path,
    recipients: Sequence[str],
    passphrase: str | None,
    progress: Progress | None,
) -> Backup:
    encrypted = bool(recipients) or passphrase is not None
    _check_target(archive, file, encrypted)
    encrypt = age.encryptor(recipients, passphrase)
    try:
        with disk.draft_for(file) as draft:
            with open(draft, "xb", opener=disk.owner_only) as out:
                # Held throughout, since `forget` rewrites files that others only append to.
                with archive.lock_to_read():
                    encrypt(tar.pack(archive.home, _set_back(archive), progress), out)
                out.flush()
                disk.sync(out.fileno())
            disk.rename(draft, file)
    except OSError as error:
        raise StorageFailed(f"No backup was written to {file} ({error}).") from None
    return Backup(str(file), file.stat().st_size, encrypted)


def restore(archive: Archive, file: Path, identity: Path | None, passphrase: str | None) -> None:
    """Nothing enters the archive until the whole file has proved sound."""
    if not file.is_file():
        raise NotFound(f"There is no backup at {file}.")
    home = archive.home
    staging = home / paths.RESTORING
    with archive.lock():
        if archive.streams() or archive.log.sizes() or _has_users(home):
            raise BadInput(
                f"{home} already holds a memory, so nothing was changed; "
                "name an empty folder with --home."
            )
        shutil.rmtree(staging, ignore_errors=True)
        disk.make_folder(staging)
        try:
            with age.opened(file, identity, passphrase, staging) as packed:
                tar.unpack(packed, staging, file)
            Archive(staging)  # refuses a later format
            # The machine that made the backup may still be writing to its folder.
            (home / paths.MACHINE).unlink(missing_ok=True)
            if (staging / paths.CONFIG).exists() and not (home / paths.CONFIG).exists():
                disk.replace(home / paths.CONFIG, (staging / paths.CONFIG).read_bytes())
            for folder in (staging / paths.ARCHIVE).glob("*/"):
                shutil.rmtree(archive.root / folder.name, ignore_errors=True)  # holds no record
                shutil.move(folder, archive.root / folder.name)
            if _has_users(staging):
                shutil.rmtree(home / paths.USERS, ignore_errors=True)  # holds no record
                shutil.move(staging / paths.USERS, home / paths.USERS)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _has_users(home: Path) -> bool:
    return any((user / paths.USER_ID).exists() for user in paths.user_homes(home))


def _set_back(archive: Archive) -> dict[Path, Path]:
    """The files that a sync tool has set back and that are not yet restored, with their anchors."""
    try:
        return anchors.replaced(archive)
    except ArchiveDamaged:
        return {}


def _check_target(archive: Archive, file: Path, encrypted: bool) -> None:
    # On a new machine, a forgotten --restore must not replace the backup with an empty one.
    if file.exists():
        raise BadInput(f"{file} exists and was left alone; name a new file, or add --restore.")
    if not file.parent.is_dir():
        raise NotFound(f"The folder {file.parent} does not exist.")
    if file.resolve().is_relative_to(archive.root.resolve()):
        raise BadInput("A backup cannot lie inside the archive that it copies.")
    if file.suffix == ".age" and not encrypted:
        raise BadInput(f"{file.name} would not be encrypted; add --recipient or --passphrase.")
