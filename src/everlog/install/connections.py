"""Connect and disconnect clients, by editing all of each one's settings files."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from everlog.errors import BadInput
from everlog.install import clients, entries, own_files
from everlog.install.clients import Client
from everlog.install.launch import HookCommand, Launch
from everlog.install.settings import Settings
from everlog.sources.wiring import BYTE_ORDER_MARK, OwnFile


class FileEdit(msgspec.Struct):
    file: str
    steps: list[str]


class Connection(msgspec.Struct):
    """What was done for one client, or would be."""

    client: str
    title: str
    changes: list[FileEdit] = []
    refused: str | None = None  # why its files cannot be changed
    notices: list[str] = []  # what the user has to do


def connect(
    home: Path, names: Collection[str] = (), *, write: bool, allow_tools: bool = False
) -> list[Connection]:
    """Connect the named clients, or all that are found. Without `write`, only plan it.

    With `allow_tools`, they may call Everlog's tools without a permission prompt.
    """
    chosen = [c for c in clients.known() if (c.name in names if names else c.found)]
    return [_connect(client, Launch.of(home), write, allow_tools) for client in chosen]


def disconnect(home: Path, names: Collection[str] = (), *, write: bool) -> list[Connection]:
    chosen = [c for c in clients.known() if c.name in names or not names]
    done = (_disconnect(client, Launch.of(home), write) for client in chosen)
    return [one for one in done if one.changes or one.refused or one.notices]


def read(client: Client, path: Path, source: Path | None = None) -> Settings:
    accepted = (BYTE_ORDER_MARK,) if path.suffix == ".toml" else client.wiring.accepts
    return Settings(path, accepted, source)


def content(client: Client, path: Path) -> dict[str, Any]:
    return dict(read(client, path).get(kind=dict))


def has_plugin(client: Client) -> bool:
    return client.wiring.has_plugin(partial(content, client))


def taken(client: Client) -> Iterator[str]:
    for file in client.wiring.own_files:
        if own_files.is_taken(file.path):
            yield f"{file.path} is not Everlog's, so it stays, and Everlog's hook there is missing."


def stale_files(
    client: Client, launch: Launch, allow_tools: bool = False
) -> list[tuple[OwnFile, str]]:
    """Everlog's own files that are missing or out of date, each with the step to take."""
    command = HookCommand(launch, client.name)
    wanted = client.wiring.own_files + (client.wiring.allowing_files if allow_tools else ())
    free = [file for file in wanted if not own_files.is_taken(file.path)]
    return [(file, step) for file in free if (step := own_files.step(file, command))]


def unreadable(client: Client, settings: Settings) -> Iterator[str]:
    for reason in settings.unaccepted():
        yield f"{client.title} does not read {settings.path} while it has {reason}."


def _connect(client: Client, launch: Launch, write: bool, allow_tools: bool) -> Connection:
    connection = Connection(client.name, client.title)
    try:
        # All or nothing: each of the files is edited before any is saved.
        edited = []
        for path in client.wiring.files:
            settings = read(client, path)
            untouched = not entries.present(client.wiring, settings)
            connection.notices += unreadable(client, settings)
            steps = entries.add(client, settings, launch)
            if allow_tools:
                steps += entries.allow(client.wiring, settings)
            if steps:
                settings.check_writable()
                edited.append((settings, untouched, steps))
        connection.notices += taken(client)
        stale = stale_files(client, launch, allow_tools)
        told = list(client.wiring.notices(partial(content, client)))
        for settings, untouched, steps in edited:
            if write:
                if untouched:
                    settings.back_up()
                settings.save()
            connection.changes.append(FileEdit(str(settings.path), steps))
        for file, step in stale:
            if write:
                own_files.write(file, HookCommand(launch, client.name))
            connection.changes.append(FileEdit(str(file.path), [step]))
        if connection.changes:
            connection.notices += told
    except BadInput as error:
        connection.refused = str(error)
    if connection.changes and client.wiring.manual:
        connection.notices.append(client.wiring.manual)
    return connection


def _disconnect(client: Client, launch: Launch, write: bool) -> Connection:
    connection = Connection(client.name, client.title)
    for path in client.wiring.files:
        try:
            settings = read(client, path)
            if steps := entries.remove(client.wiring, settings):
                settings.check_writable()
                if write and not _undo(client, settings, launch):
                    settings.save()
                connection.changes.append(FileEdit(str(path), steps))
        except BadInput as error:
            connection.refused = str(error)
    for file in client.wiring.own_files + client.wiring.allowing_files:
        try:
            if own_files.is_ours(file.path):
                if write:
                    own_files.remove(file.path)
                connection.changes.append(FileEdit(str(file.path), [f"remove {file.path.name}"]))
        except BadInput as error:
            connection.refused = str(error)
    if not connection.refused and has_plugin(client):
        connection.notices.append(f"Everlog's plugin is still on. Remove it in {client.title}.")
    return connection


def _undo(client: Client, settings: Settings, launch: Launch) -> bool:
    """If nothing but setup has changed the file, put back what was there before."""
    current, original = read(client, settings.path), read(client, settings.path, settings.backup)
    try:
        # Both are brought up to date, since an earlier version may have written the entries.
        for version in (current, original):
            entries.add(client, version, launch)
            entries.allow(client.wiring, version)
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
