"""What `doctor` checks for one client: that it is connected, and that nothing switches that off."""

import shutil
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from everlog.install import connections, entries, own_files
from everlog.install.clients import Client
from everlog.install.launch import Launch
from everlog.sources import registry
from everlog.sources.wiring import Switch


class Fault(NamedTuple):
    state: str  # "warning" or "problem"
    detail: str
    mend: str | None


def faults(client: Client, launch: Launch) -> Iterator[Fault]:
    for path in client.wiring.files:
        for reason in connections.unreadable(client, connections.read(client, path)):
            yield Fault("problem", reason, "Save the file without that.")
    for switch in client.wiring.switches:
        yield from _switched_off(switch, connections.content(client, switch.file))
    for notice in connections.taken(client):
        yield Fault("warning", notice, "Move that file away, then run `everlog setup`.")
    if fault := _connection(client, launch):
        yield fault


def _switched_off(switch: Switch, content: object) -> Iterator[Fault]:
    for keys, value in _values(content, switch.keys):
        if switch.unless_listed:
            off = isinstance(value, list) and bool(value) and switch.off not in value
            mend = f"Add `{switch.off}` to that list."
        elif isinstance(value, list):
            off, mend = switch.off in value, "Take Everlog out of that list."
        else:
            off, mend = value == switch.off, "Remove that setting."
        if off:
            detail = f"`{'.'.join(keys)}` in {switch.file} switches {switch.what} off."
            yield Fault("warning" if "*" in switch.keys else "problem", detail, mend)


def _values(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    if not keys:
        yield (), value
    elif isinstance(value, dict):
        for key in value:
            if keys[0] in (key, "*"):
                yield from (((key, *rest), found) for rest, found in _values(value[key], keys[1:]))


def _connection(client: Client, launch: Launch) -> Fault | None:
    wiring = client.wiring
    read = [connections.read(client, path) for path in wiring.files]
    connected = any(entries.present(wiring, settings) for settings in read)
    if not connected and not any(own_files.is_ours(file.path) for file in wiring.own_files):
        if not connections.has_plugin(client):
            return Fault("problem", "Not connected.", "Run `everlog setup`.")
        if not shutil.which("everlog"):
            detail = "The plugin is on, but the `everlog` command is not on PATH."
            return Fault("problem", detail, "Put it there, or run `everlog setup`.")
        return None
    hooks = entries.every_hook(wiring.hooks, read[0]) if wiring.hooks else []
    commands = {read[0].get(*keys, "command") for keys in hooks}
    steps = [step for settings in read for step in entries.add(client, settings, launch)]
    steps += [step for _, step in connections.stale_files(client, launch)]
    # The hooks of an earlier version have no guard, or none is on a failed command.
    declared = registry.client(client.name)
    kinds = declared.dialect.kinds if declared and declared.dialect else {}
    later = {f"add hooks on {event}" for event, kind in kinds.items() if kind == "failure"}
    if commands == {launch.unguarded_hook(client)} and all(
        "update hooks" in step or step in later for step in steps
    ):
        detail = "The hooks are in an earlier form, which fails if Everlog's Python is removed."
        return Fault("warning", detail, "Run `everlog setup` to update them.")
    if steps and later.issuperset(steps):
        return Fault("warning", "No hook is on failed commands.", "Run `everlog setup` to add it.")
    if steps:
        detail = "Connected in part, or to another home or installation."
        return Fault("problem", detail, f"Run `everlog setup` to {'; '.join(steps)}.")
    trusted = wiring.hooks and wiring.hooks.trusted
    if trusted and not trusted(partial(connections.content, client), hooks):
        return Fault("warning", "The hooks are not trusted yet.", wiring.manual)
    return None
