"""Which folder of the archive a home writes to. A copy of a home must never share it."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from everlog.archive import disk
from everlog.errors import ArchiveDamaged


def named(home: Path) -> str | None:
    """The name that the home has had so far."""
    path = home / "machine"
    if not path.exists():
        return None
    name = path.read_text("utf-8", "replace").strip()
    if not re.fullmatch(r"[\w-]+", name):
        raise ArchiveDamaged(f"{path} does not name a machine; delete it to get a new name.")
    return name


def claim(home: Path) -> str:
    """The name to write under: a new one if the home is new, or a copy. Needs the lock."""
    name, proof = named(home), home / "machine.proof"
    if not (name and proof.exists() and proof.read_bytes() == _proof(home, name)):
        name = os.urandom(6).hex()
        disk.replace(home / "machine", f"{name}\n".encode())
        disk.replace(proof, _proof(home, name))
    return name


def _proof(home: Path, name: str) -> bytes:
    """A copy has another inode, and a cloned disk another system id. A renamed home has neither.

    The host's name is of no use: laptops change it with the network.
    """
    system = b""
    with suppress(OSError):
        system = Path("/etc/machine-id").read_bytes()
    inode = (home / "machine").stat().st_ino
    return hashlib.sha256(f"{name} {inode} ".encode() + system).hexdigest().encode() + b"\n"
