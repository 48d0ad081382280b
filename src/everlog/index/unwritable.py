"""Tell a disk that takes no writes from other failures, in the system's errors and SQLite's."""

import errno
from pathlib import Path

import apsw

from everlog.errors import StorageFailed

_FULL, _DENIED = "the disk is full", "permission is denied"
_BY_NUMBER = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: "the disk quota is used up",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: _DENIED,
    errno.EPERM: _DENIED,
}
_BY_CLASS = {
    apsw.FullError: _FULL,
    apsw.IOError: "the disk is full or failing",
    apsw.ReadOnlyError: "it is read-only",
    apsw.CantOpenError: "it is read-only or the disk is full",
}


def reason(error: BaseException | None) -> str | None:
    """Why writing failed, or None.

    It follows the chain of errors, since a failed rollback may hide the first one. An error that
    is about another disk is raised `from None`, which ends the chain.
    """
    while error:
        if isinstance(error, OSError) and error.errno in _BY_NUMBER:
            return _BY_NUMBER[error.errno]
        if isinstance(error, apsw.Error) and type(error) in _BY_CLASS:
            return _BY_CLASS[type(error)]
        error = error.__cause__ if error.__suppress_context__ else error.__context__
    return None


def refusal(folder: Path, why: str) -> StorageFailed:
    return StorageFailed(
        f"{folder} cannot be written ({why}); what it holds is safe, "
        "and you can still read it and back it up."
    )
