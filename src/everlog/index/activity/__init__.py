"""What tools did: the rows from which files, commits and episodes are reconstructed."""

from everlog.folders import full_path
from everlog.index.activity.tables import CHANGES, TABLES, Does, Shows, add, remove
from everlog.records import command_of

__all__ = ["CHANGES", "TABLES", "Does", "Shows", "add", "command_of", "full_path", "remove"]
