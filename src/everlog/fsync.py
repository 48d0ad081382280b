"""The one way to get written bytes onto the disk."""

import errno
import os
import sys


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
