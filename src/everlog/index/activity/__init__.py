"""What tools did: the rows from which files, commits and episodes are reconstructed."""

from everlog.index.activity.tables import (
    TABLES,
    Does,
    Rows,
    Shows,
    add,
    call_does,
    calls_in,
    drop_unused,
    first_results,
    key_of,
    remove,
    results_of,
    rows_of,
)

__all__ = [
    "TABLES",
    "Does",
    "Rows",
    "Shows",
    "add",
    "call_does",
    "calls_in",
    "drop_unused",
    "first_results",
    "key_of",
    "remove",
    "results_of",
    "rows_of",
]
