"""The index: a disposable SQLite file that follows the log, and the queries on it."""

from everlog.index.database import Index, numbers

__all__ = ["Index", "numbers"]
