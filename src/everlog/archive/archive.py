"""The archive's folder: its format, its machines, their files and the write lock."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

from everlog import disk, paths
from everlog.archive import machine
from everlog.archive.log import Log
from everlog.disk import Stamp
from everlog.errors import ArchiveDamaged, ArchiveTooNew

FORMAT = 1
FORMAT_FILE = json.dumps({"format": FORMAT}).encode() + b"\n"
# Conflict copies and temporary files of folder-sync tools do not match.
_STREAM = re.compile(r"[0-9a-f]{16}-\d+\.zst")
_KINDS = (("*/log/", ".jsonl"), ("*/originals/*/", ".zst"))


class Archive:
    """Every machine's folder to read from, and this machine's to append to."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.root = home / paths.ARCHIVE
        self.aside = home / paths.DAMAGED
        self.anchors = home / paths.ANCHORS
        self.log = Log(self.root)
        self._check_format()

    @cached_property
    def machine(self) -> str:
        """The name of this machine's folder. Ask only while holding the write lock."""
        return machine.claim(self.home)

    def name(self, path: Path) -> str:
        return path.as_posix().removeprefix(f"{self.root.as_posix()}/")

    def is_own(self, path: Path) -> bool:
        return path.is_relative_to(self.root / self.machine)

    def set_aside(self, path: Path, chunks: Iterable[bytes]) -> Path:
        """Keep damaged bytes of an archive's file, outside the archive."""
        name = "_".join([*path.relative_to(self.root).parts, os.urandom(4).hex()])
        disk.append(self.aside / name, chunks)
        return self.aside / name

    def lock(self, *, wait: bool = True) -> AbstractContextManager[bool]:
        """The write lock: one holder at a time, across processes."""
        return disk.lock(self.home / paths.LOCK, wait=wait)

    def lock_to_read(self) -> AbstractContextManager[None]:
        """Keeps writers out, and works on a full or read-only disk too."""
        return disk.lock_to_read(self.home / paths.LOCK)

    def stamps(self, *, originals: bool = True, without: str | None = None) -> dict[str, Stamp]:
        """Day files and streams by name, with a sync tool's conflict copies of them.

        `without` names a machine to leave out.
        """
        found = {}
        for pattern, suffix in _KINDS if originals else _KINDS[:1]:
            for folder in map(self.name, self.root.glob(pattern)):
                if folder.partition("/")[0] == without:
                    continue
                with suppress(FileNotFoundError), os.scandir(self.root / folder) as entries:
                    for entry in entries:
                        wanted = suffix in entry.name and entry.name[0] not in ".~"
                        if wanted and (stamp := disk.stamp(entry)):
                            found[f"{folder}/{entry.name}"] = stamp
        return found

    def arrivals(self) -> dict[str, int]:
        """The sizes of the files in other machines' logs, which grow without our doing."""
        own = None
        with suppress(ArchiveDamaged):
            own = machine.named(self.home)
        return {
            name: size for name, (_, size, _) in self.stamps(originals=False, without=own).items()
        }

    def streams(self, machine: str = "*", client: str = "*") -> list[Path]:
        """The originals of one machine, or of all."""
        return [self.root / name for name in self.stream_names(machine, client)]

    def stream_names(self, machine: str = "*", client: str = "*") -> list[str]:
        """The same by `name`, which is several times quicker in a long history."""
        found: list[str] = []
        for folder in sorted(self.root.glob(f"{machine}/originals/{client}")):
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                inside, entries = self.name(folder), os.listdir(folder)  # noqa: PTH208
                found += (f"{inside}/{one}" for one in sorted(filter(_STREAM.fullmatch, entries)))
        return found

    def _check_format(self) -> None:
        path = self.root / "format.json"
        if not path.exists():
            disk.make_folder(self.home)
            if not any(self.home.iterdir()):
                self.home.chmod(0o700)
            disk.replace(path, FORMAT_FILE)
        try:
            found = int(json.loads(path.read_bytes())["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise ArchiveDamaged(
                f"{path} does not name a format, so nothing was changed; delete it to go on."
            ) from error
        if found > FORMAT:
            raise ArchiveTooNew(
                f"{self.root} uses format {found} and this version reads up to {FORMAT}, "
                "so nothing was changed; upgrade Everlog."
            )
