"""Every derived store in a home. Each can be deleted at any time, and comes back by itself.

A store of another version is never migrated: it starts empty, and only the index's vectors are
carried over. A change to a database's tables makes another version by itself. Raise `version` when
only their content changes.
"""

import os
import zlib
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from everlog import disk, paths


class Purge(Enum):
    """How `forget` gets a text out of a store."""

    DELETE = auto()
    REWRITE = auto()  # in place, by the store's owner, since other processes have it open
    KEEP = auto()  # it holds no text


class Store(NamedTuple):
    path: str  # below the home
    version: int
    purge: Purge


# Words, vectors and tool activity. `index.renew` rebuilds it from the log; `index.amend` forgets.
INDEX = Store("index/index.db", 1, Purge.REWRITE)
# The index's replacement, while it is being built.
NEXT_INDEX = Store("index/next.db", INDEX.version, Purge.DELETE)
# What has been captured and parsed. `ingest.ledger` rebuilds it from the originals.
LEDGER = Store("index/ledger.db", 1, Purge.REWRITE)
# The statements that may be standing facts. `facts.cache` rebuilds it from the index.
FACTS = Store("index/facts.db", 10, Purge.DELETE)
# Each day's excerpts. `briefing.days` rebuilds it from the index.
BRIEFING = Store("index/briefing.db", 6, Purge.DELETE)
# Each session's known errors and hints. `views.error_view` rebuilds it from the index.
EPISODES = Store("index/episodes.db", 1, Purge.DELETE)
# The tombstones that have been applied. Without it, `blanking.sweep` applies all of them again.
APPLIED = Store("index/swept.json", 1, Purge.KEEP)
# The streams that newer adapters have parsed again. Without it, `home.upgrade` repeats that.
CORRECTED = Store("index/corrected.json", 1, Purge.KEEP)
# The tokens that the language model has used today. Without it, the count starts from zero.
TOKENS = Store("index/llm-tokens.json", 1, Purge.KEEP)
# An empty file, touched when curation runs unasked. Without it, the next round starts at once.
CURATED = Store("index/curated", 1, Purge.KEEP)
# What hooks read. `views.prepare` rebuilds each view from the index.
VIEWS = Store(paths.VIEWS, 4, Purge.DELETE)

ALL = (
    INDEX,
    NEXT_INDEX,
    LEDGER,
    FACTS,
    BRIEFING,
    EPISODES,
    APPLIED,
    CORRECTED,
    TOKENS,
    CURATED,
    VIEWS,
)
DATABASES = tuple(store for store in ALL if store.path.endswith(".db"))


def user_version(tables: str, version: int) -> int:
    """The number by which a database shows that it has these tables, and this version."""
    return zlib.crc32(f"{version} {tables}".encode()) % 2**30 + 1


def purge(home: Path) -> None:
    """Delete the stores that `forget` does not rewrite, and any file that is not listed here."""
    import shutil

    kept = [Path(store.path).stem for store in ALL if store.purge is not Purge.DELETE]
    kept.append(Path(paths.WRITING).name)
    for folder, _, names in os.walk(home / VIEWS.path):
        for name in names:
            _delete(Path(folder, name))
    shutil.rmtree(home / VIEWS.path, ignore_errors=True)  # a hook may be adding a file
    for path in (home / paths.INDEX).iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name.partition(".")[0] not in kept:  # with their journals
            _delete(path)


def _delete(path: Path) -> None:
    disk.once_closed(lambda: path.unlink(missing_ok=True))
