"""Which folder of the archive a home writes to. A copy of a home must never share it."""

import hashlib
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from everlog import disk, paths
from everlog.errors import ArchiveDamaged

# The installation's id, which a plain clone keeps, and the mainboard's, which is noted at boot.
_WINDOWS_IDS = (
    (r"SOFTWARE\Microsoft\Cryptography", "MachineGuid"),
    (r"SYSTEM\HardwareConfig", "LastConfig"),
)


def named(home: Path) -> str | None:
    """The name that the home has had so far."""
    path = home / paths.MACHINE
    if not path.exists():
        return None
    name = path.read_text("utf-8", "replace").strip()
    if not re.fullmatch(r"[\w-]+", name):
        raise ArchiveDamaged(f"{path} does not name a machine; delete it to get a new name.")
    return name


def belongs_here(home: Path) -> bool:
    """False for a copy that has no name of its own yet, and for another computer's home."""
    name, proof = named(home), home / paths.MACHINE_PROOF
    return not name or (proof.exists() and proof.read_bytes() == _proof(home, name))


def claim(home: Path) -> str:
    """The name to write under: a new one if the home is new, or a copy. Needs the lock."""
    name = named(home)
    if not (name and belongs_here(home)):
        name = os.urandom(6).hex()
        disk.replace(home / paths.MACHINE, f"{name}\n".encode())
        disk.replace(home / paths.MACHINE_PROOF, _proof(home, name))
    return name


def _proof(home: Path, name: str) -> bytes:
    """A copy has another inode, and a cloned disk another system id. A renamed home has neither.

    The host's name is of no use: laptops change it with the network.
    """
    inode = (home / paths.MACHINE).stat().st_ino
    return hashlib.sha256(f"{name} {inode} ".encode() + _system_id()).hexdigest().encode() + b"\n"


def _system_id() -> bytes:
    """What tells this computer from another with a clone of its disk. Empty if nothing does."""
    found = b""
    if sys.platform == "win32":
        import winreg

        for key, name in _WINDOWS_IDS:
            access = winreg.KEY_READ | winreg.KEY_WOW64_64KEY  # the same for a 32-bit Python
            with (
                suppress(OSError),
                winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, key, 0, access) as opened,
            ):
                found += str(winreg.QueryValueEx(opened, name)[0]).encode()
    elif sys.platform == "darwin":
        import ctypes

        uuid, timeout = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(5, 0)
        if ctypes.CDLL(None).gethostuuid(uuid, timeout) == 0:
            found = uuid.raw
    else:
        with suppress(OSError):
            found = Path("/etc/machine-id").read_bytes()
    return found
