"""A whole memory in one file: tar, then zstd, then age if wanted. See docs/backup.md."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from everlog.archive import Archive, anchors, disk, machine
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
    seal = age.sealer(recipients, passphrase)
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=disk.owner_only) as out:
            # Held throughout, since `forget` rewrites files that others only append to.
            with archive.lock_to_read():
                seal(tar.pack(archive.home, _set_back(archive), progress), out)
            out.flush()
            disk.sync(out.fileno())
        disk.rename(draft, file)
    except OSError as error:
        raise StorageFailed(f"No backup was written to {file} ({error}).") from None
    finally:
        with suppress(OSError):
            draft.unlink()
    return Backup(str(file), file.stat().st_size, encrypted)


def restore(archive: Archive, file: Path, identity: Path | None, passphrase: str | None) -> None:
    """Nothing enters the archive until the whole file has proved sound."""
    if not file.is_file():
        raise NotFound(f"There is no backup at {file}.")
    home = archive.home
    staging = home / "index" / "restoring"
    with archive.lock():
        if archive.streams() or archive.log.sizes():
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
            (home / "machine").unlink(missing_ok=True)
            if (staging / tar.CONFIG).exists() and not (home / tar.CONFIG).exists():
                disk.replace(home / tar.CONFIG, (staging / tar.CONFIG).read_bytes())
            for folder in (staging / "archive").glob("*/"):
                shutil.rmtree(archive.root / folder.name, ignore_errors=True)  # holds no record
                shutil.move(folder, archive.root / folder.name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _set_back(archive: Archive) -> dict[Path, Path]:
    """The files that a sync tool has set back and that could not be mended, with their anchors."""
    try:
        return anchors.replaced(archive, machine.named(archive.home) or "-")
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
