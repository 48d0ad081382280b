"""Every durable write goes through here. Each function returns once its change is on disk."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

DRAFT_SUFFIX = ".everlog-part"
_READER_SECONDS = 3.0
Stamp = tuple[int, int, int]  # inode, size, time of the last change


def sync(handle: int) -> None:
    """Flush an open file or folder. On macOS, `fsync` alone leaves it in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            # Some file systems, such as network shares, do not have it.
            if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL):
                raise
    os.fsync(handle)


def owner_only(path: str, flags: int) -> int:
    """An `opener` for files that nobody else may read."""
    return os.open(path, flags, 0o600)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        _sync_folder(path.parent)


def append(path: Path, chunks: Iterable[bytes]) -> None:
    new = not path.exists()
    if new:
        make_folder(path.parent)
    with open(path, "ab", opener=owner_only) as file:
        file.writelines(chunks)
        file.flush()
        sync(file.fileno())
    if new:
        _sync_folder(path.parent)


@contextmanager
def draft_for(path: Path, name: str = "") -> Iterator[Path]:
    """A hidden file beside `path`, to write and then rename. Otherwise it is removed afterwards.

    With a fixed `name`, the draft that a killed process has left is removed too.
    """
    draft = path.with_name(f".{name or os.urandom(4).hex()}{DRAFT_SUFFIX}")
    draft.unlink(missing_ok=True)
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def replace(path: Path, data: bytes) -> None:
    """Readers see the old content or the new, never a part."""
    with draft_for(path) as draft:
        append(draft, [data])
        rename(draft, path)


def once_closed(change: Callable[[], object]) -> None:
    """Replace or delete a file. Windows refuses while a reader has it open, so wait a little."""
    deadline = time.monotonic() + _READER_SECONDS
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            change()
            return
        time.sleep(0.02)
    change()


def rename(source: Path, target: Path) -> None:
    once_closed(lambda: source.replace(target))
    _sync_folder(target.parent)


def publish(draft: Path, target: Path) -> bool:
    """Give a draft its name, unless a file has that already."""
    try:
        os.link(draft, target)
    except FileExistsError:
        return False
    except OSError:  # a file system without hard links
        if os.path.lexists(target):
            return False
        draft.replace(target)
    _sync_folder(target.parent)
    return True


def remove(path: Path) -> None:
    if path.exists():
        once_closed(path.unlink)
        _sync_folder(path.parent)


def stamp(path: Path | os.DirEntry[str]) -> Stamp | None:
    """A value that changes whenever the file does. None if there is no file."""
    try:
        facts = path.stat()
    except FileNotFoundError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


def chunks(path: Path, start: int = 0) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        yield from iter(lambda: file.read(1 << 20), b"")


def truncate(path: Path, size: int) -> None:
    with path.open("r+b") as file:
        file.truncate(size)
        sync(file.fileno())


@contextmanager
def lock(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Hold an OS lock, which ends with its process. Yields False if it is taken and not awaited."""
    import filelock  # slow to import, and most readers never lock

    held = filelock.FileLock(path, mode=0o600)
    try:
        held.acquire(blocking=wait, poll_interval=0.002)
    except filelock.Timeout:
        yield False
        return
    try:
        yield True
    finally:
        held.release()


@contextmanager
def lock_to_read(path: Path) -> Iterator[None]:
    """Hold the same lock as `lock`, as far as a disk that takes no writes allows.

    Another user, or another mount of a read-only disk, may still be writing.
    """
    with ExitStack() as held:
        try:
            held.enter_context(lock(path))
        except OSError:
            if sys.platform != "win32":
                import fcntl

                with suppress(OSError):
                    fcntl.flock(held.enter_context(path.open("rb")), fcntl.LOCK_SH)
        yield


def _sync_folder(path: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and journals its entries itself.
        handle = os.open(path, os.O_RDONLY)
        try:
            sync(handle)
        finally:
            os.close(handle)
