"""What tools did: the rows from which files, commits and episodes are reconstructed."""

from everlog.index.activity.tables import TABLES, Does, Shows, add, drop_unused, remove, results_of

__all__ = ["TABLES", "Does", "Shows", "add", "drop_unused", "remove", "results_of"]
