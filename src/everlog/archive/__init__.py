"""The archive: originals and the daily log. docs/storage.md describes format 1."""

from everlog.archive.archive import FORMAT, FORMAT_FILE, Archive

__all__ = ["FORMAT", "FORMAT_FILE", "Archive"]
