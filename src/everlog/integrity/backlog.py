"""Which of the clients' transcripts the next sync would read, and which it would exclude."""

from collections.abc import Collection, Iterator
from contextlib import closing
from typing import NamedTuple

from everlog import config, paths
from everlog.home import Home
from everlog.ingest import client_files
from everlog.ingest.ledger import Ledger
from everlog.ingest.source import SourceFile


class Excluded(NamedTuple):
    entry: str  # of the setting `exclude`
    folders: set[str]  # that it keeps out
    stored: list[str]  # the projects that it covers, but that were stored before


def waiting(home: Home) -> list[SourceFile]:
    """The clients' files that have changed since they were last captured."""
    excluding = bool(config.load(home.path).capture.exclude)
    listed, _ = client_files.in_order(client_files.of_clients(home.path, to_read=excluding))
    ledger = Ledger(home.archive)
    with closing(ledger.db):
        if excluding:
            listed = home.exclusions().admitted(listed, ledger)
        if not (home.path / paths.MACHINE).exists():  # and only a writer may make it
            return listed
        return [f for f in listed if ledger.stamp_of(f.path) != f.stamp]


def excluded(home: Home, projects: Collection[str]) -> Iterator[Excluded]:
    """What each entry of `exclude` matches. `projects` are the roots of those that are stored."""
    if not home.config.capture.exclude:
        return
    from everlog.ingest.exclusions import Exclusions
    from everlog.ingest.patterns import Pattern

    listed, _ = client_files.in_order(client_files.of_clients(home.path))
    ledger = Ledger(home.archive)
    with closing(ledger.db):
        for entry in home.config.capture.exclude:
            exclusion = Exclusions([entry], home.config.projects.moved)
            folders = {*exclusion.transcripts(listed, ledger).values(), *Pattern(entry).on_disk()}
            yield Excluded(entry, folders, [root for root in projects if exclusion.covers(root)])
