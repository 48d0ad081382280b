"""A disk that remembers what has been synced, and shows what a crash would leave at each step."""

import errno
import os
import shutil
from pathlib import Path

from everlog.archive import machine


class Disk:
    """Calls `on_step` before each sync, rename and removal. Every write is followed by a sync."""

    def __init__(self, patch, home, on_step):
        self.home, self.steps = home, 0
        self._on_step, self._busy = on_step, False
        self._content, self._names, self._pins = {}, {}, []
        for path in (home, *home.rglob("*")) if home.exists() else ():
            self._synced(path)
        patch.setattr(os, "fsync", self._fsync)
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, self._stepping(getattr(Path, name)))

    def close(self):
        for pin in self._pins:
            os.close(pin)

    def after_crash(self, target, kind):
        """Of what is unsynced, `killed` keeps all, `torn` half and `cut` nothing."""
        index = self.home / "index"
        if kind == "cut":
            self._write_synced(self.home.stat().st_ino, target)
        else:
            shutil.copytree(self.home, target, ignore=shutil.ignore_patterns("*-shm"))
        for path in self.home.glob("archive/**/*.*") if kind == "torn" else ():
            safe = len(self._content.get(path.stat().st_ino, b""))
            os.truncate(target / path.relative_to(self.home), (safe + path.stat().st_size) // 2)
        # SQLite syncs by itself, and may lose all that its journals hold.
        for path in index.glob("*.db") if kind == "cut" else ():
            (target / "index").mkdir(exist_ok=True)
            shutil.copy(path, target / "index")
        return target

    def _write_synced(self, inode, target):
        target.mkdir(parents=True)
        for name, (child, folder) in self._names.get(inode, {}).items():
            if folder:
                self._write_synced(child, target / name)
            elif ".db" not in name:
                (target / name).write_bytes(self._content.get(child, b""))

    def _synced(self, path):
        if path.is_dir():
            children = {p.name: (self._pin(p), p.is_dir()) for p in path.iterdir()}
            self._names[path.stat().st_ino] = children
        else:
            self._content[self._pin(path)] = path.read_bytes()

    def _pin(self, path):
        """An open file's number is never given to another."""
        inode = path.stat().st_ino
        if inode not in self._content:
            self._content[inode] = b""
            self._pins.append(os.open(path, os.O_RDONLY))
        return inode

    def _fsync(self, handle):
        self._step()
        inode = os.fstat(handle).st_ino
        for path in (self.home, *self.home.rglob("*")):
            if path.stat().st_ino == inode:
                self._synced(path)

    def _stepping(self, operation):
        def stepping(path, *arguments, **choices):
            if path.is_relative_to(self.home) and path.exists():
                self._step()
            return operation(path, *arguments, **choices)

        return stepping

    def _step(self):
        if self.home.exists():
            self.steps += 1
            self._on_step(self)


def same_machine(patch):
    """A crashed home is copied aside, and must not count as another machine for that."""
    patch.setattr(machine, "_proof", lambda home, name: name.encode())


def full_at(step):
    def on_step(disk):
        if disk.steps == step:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return on_step
