"""Wire Everlog into the clients' own settings, and out again. See docs/clients.md."""

from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from everlog.errors import BadInput
from everlog.install import clients, entries
from everlog.install.clients import Client
from everlog.install.launch import Launch
from everlog.install.settings import MARK, Settings


class Change(msgspec.Struct):
    file: str
    steps: list[str]


class Wiring(msgspec.Struct):
    """What was done for one client, or would be."""

    client: str
    title: str
    changes: list[Change] = []
    refused: str | None = None  # why its files cannot be changed
    notices: list[str] = []  # what the user has to do


def connect(home: Path, names: Collection[str] = (), *, write: bool) -> list[Wiring]:
    """For the named clients, or all that are found. Without `write`, only say what would change."""
    chosen = [c for c in clients.known() if (c.name in names if names else c.found)]
    return [_connect(client, Launch.of(home), write) for client in chosen]


def disconnect(home: Path, names: Collection[str] = (), *, write: bool) -> list[Wiring]:
    chosen = [c for c in clients.known() if c.name in names or not names]
    done = (_disconnect(client, Launch.of(home), write) for client in chosen)
    return [wiring for wiring in done if wiring.changes or wiring.refused]


def read(client: Client, path: Path, source: Path | None = None) -> Settings:
    return Settings(path, (MARK,) if path.suffix == ".toml" else client.accepts, source)


def unreadable(client: Client, settings: Settings) -> Iterator[str]:
    for reason in settings.unaccepted():
        yield f"{client.title} does not read {settings.path} while it has {reason}."


def _connect(client: Client, launch: Launch, write: bool) -> Wiring:
    wiring = Wiring(client.name, client.title)
    try:
        # A client is wired whole or not at all, so all its files are edited before one is saved.
        edited = []
        for path in client.files:
            settings = read(client, path)
            untouched = not entries.present(client, settings)
            wiring.notices += unreadable(client, settings)
            if steps := entries.add(client, settings, launch):
                settings.check_writable()
                edited.append((settings, untouched, steps))
        for settings, untouched, steps in edited:
            if write:
                if untouched:
                    settings.back_up()
                settings.save()
            wiring.changes.append(Change(str(settings.path), steps))
    except BadInput as error:
        wiring.refused = str(error)
    if wiring.changes and client.manual:
        wiring.notices.append(client.manual)
    return wiring


def _disconnect(client: Client, launch: Launch, write: bool) -> Wiring:
    wiring = Wiring(client.name, client.title)
    for path in client.files:
        try:
            settings = read(client, path)
            if steps := entries.remove(client, settings):
                settings.check_writable()
                if write and not _undo(client, settings, launch):
                    settings.save()
                wiring.changes.append(Change(str(path), steps))
        except BadInput as error:
            wiring.refused = str(error)
    return wiring


def _undo(client: Client, settings: Settings, launch: Launch) -> bool:
    """Where setup's is the only change since, put back what was there, if anything."""
    current, original = read(client, settings.path), read(client, settings.path, settings.backup)
    try:
        # Both are brought up to date, since an earlier version may have written the entries.
        entries.add(client, current, launch)
        entries.add(client, original, launch)
    except BadInput:  # the user has given the server's name to another
        return False
    if original.content() != current.content():
        return False
    if settings.backup.exists():
        settings.save(settings.backup.read_bytes())
        settings.backup.unlink()
    elif settings.path.is_symlink():
        return False
    else:
        settings.path.unlink()
    return True
