"""Write and remove the files that are all Everlog's, such as a client's plugin or hook script."""

import os
from pathlib import Path

from everlog import disk
from everlog.errors import BadInput
from everlog.sources.wiring import MARK, HookCommand, OwnFile


def is_ours(path: Path) -> bool:
    """Also one that another installation wrote, or for another home."""
    content = _read(path)
    return MARK.encode() in content or (path.stem == "everlog" and b"--home" in content)


def is_taken(path: Path) -> bool:
    """Whether a file of the user's has that name."""
    return os.path.lexists(path) and not is_ours(path)


def step(file: OwnFile, command: HookCommand) -> str | None:
    """What it takes to bring the file up to date."""
    if not file.path.exists():
        return f"add {file.path.name}"
    runs = not file.executable or os.access(file.path, os.X_OK)
    if runs and _read(file.path) == file.content(command).encode():
        return None
    return f"update {file.path.name}"


def write(file: OwnFile, command: HookCommand) -> None:
    try:
        disk.replace(file.path.resolve(), file.content(command).encode())
        file.path.chmod(0o700 if file.executable else 0o600)
    except OSError as error:
        raise BadInput(f"{file.path} could not be written ({error.strerror}).") from error


def remove(path: Path) -> None:
    try:
        path.unlink()
    except OSError as error:
        raise BadInput(f"{path} could not be removed ({error.strerror}).") from error


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise BadInput(f"{path} could not be read ({error.strerror}).") from error
