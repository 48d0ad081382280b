"""A whole memory in one file: tar, then zstd, then age if wanted. See docs/backup.md."""

from everlog.backup.backup import Backup, restore, write

__all__ = ["Backup", "restore", "write"]
