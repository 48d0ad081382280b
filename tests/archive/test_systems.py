"""What differs between operating systems. Their own calls are stood in for."""

import ctypes
import errno
import hashlib
import os
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from everlog import Memory, disk
from everlog.archive import machine


def on_macos(patch, full_sync):
    """Gives the list of plain `fsync` calls."""
    fcntl, plain = pytest.importorskip("fcntl"), []
    patch.setattr(disk, "sys", SimpleNamespace(platform="darwin"))
    patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    patch.setattr(fcntl, "fcntl", full_sync)
    patch.setattr(os, "fsync", plain.append)
    return plain


def test_on_macos_every_sync_empties_the_drives_cache(tmp_path, monkeypatch):
    synced = set()
    plain = on_macos(monkeypatch, lambda handle, call: synced.add((os.fstat(handle).st_ino, call)))
    (tmp_path / "out").mkdir()
    with Memory(tmp_path / "home") as memory:
        memory.add("Keep this.")
        backup = Path(memory.backup(tmp_path / "out" / "all.tar.zst").file)
        assert memory._home.index.db.pragma("fullfsync") == 1
    written = [*(tmp_path / "home" / "archive").rglob("*"), backup, backup.parent]
    assert {(path.stat().st_ino, 51) for path in written} <= synced
    assert plain == []


@pytest.mark.parametrize("code", [errno.ENOTSUP, errno.EIO])
def test_only_a_file_system_without_a_full_sync_gets_a_plain_one(monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    plain = on_macos(monkeypatch, refuse)
    with pytest.raises(OSError) if code == errno.EIO else nullcontext():
        disk.sync(7)
    assert plain == ([] if code == errno.EIO else [7])


def windows(patch, board):
    values = {"MachineGuid": "the same on a clone", "LastConfig": board}
    registry = SimpleNamespace(
        HKEY_LOCAL_MACHINE=0,
        KEY_READ=1,
        KEY_WOW64_64KEY=2,
        OpenKey=lambda *_: nullcontext(),
        QueryValueEx=lambda _, name: (values[name], 1),
    )
    patch.setitem(sys.modules, "winreg", registry)
    patch.setattr(machine, "sys", SimpleNamespace(platform="win32"))


def macos(patch, board):
    def gethostuuid(uuid, timeout):
        uuid.value = board.encode()
        return 0

    patch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(gethostuuid=gethostuuid))
    patch.setattr(machine, "sys", SimpleNamespace(platform="darwin"))


@pytest.mark.parametrize("system", [windows, macos])
def test_a_cloned_disk_in_another_computer_gets_a_new_name(tmp_path, monkeypatch, system):
    system(monkeypatch, "desk")
    name = machine.claim(tmp_path)
    assert machine.claim(tmp_path) == name
    system(monkeypatch, "laptop")
    assert machine.claim(tmp_path) != name


@pytest.mark.skipif(sys.platform != "linux", reason="the proof differs on other systems")
def test_a_linux_home_of_the_first_release_keeps_its_name(tmp_path):
    (tmp_path / "machine").write_text("0123456789ab\n")
    proved = f"0123456789ab {(tmp_path / 'machine').stat().st_ino} ".encode()
    with suppress(OSError):
        proved += Path("/etc/machine-id").read_bytes()
    (tmp_path / "machine.proof").write_text(f"{hashlib.sha256(proved).hexdigest()}\n")
    assert machine.claim(tmp_path) == "0123456789ab"
