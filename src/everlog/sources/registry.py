"""The installed clients and their adapters, each imported when it is first needed.

A plugin that cannot be used is left out, and `faults` says why.
"""

import re
from collections.abc import Iterator, MutableMapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from everlog.errors import Error
from everlog.sources import entry_points
from everlog.sources.declaration import Client
from everlog.sources.entry_points import OWN, EntryPoint

if TYPE_CHECKING:
    from everlog.sources.client_folders import Folders
    from everlog.sources.contract import Adapter
    from everlog.sources.finder import Finder

_faults: dict[EntryPoint, str] = {}


@cache
def client(name: str) -> Client | None:
    """One client's declaration. No other is imported."""
    # Everlog's own come first, and need no look at the other packages.
    point = next((point for point in entry_points.find() if point.name == name), None)
    return _declared(point) if point else None


@cache
def clients() -> list[Client]:
    """All that can be used, by name."""
    return [found for _, point in sorted(_points().items()) if (found := _declared(point))]


def names() -> list[str]:
    """Of all that are installed, usable or not. Nothing is imported."""
    return list(_points())


def title(name: str) -> str:
    found = client(name)
    return found.title if found else name


def version(name: str) -> int | None:
    """The version of a client's adapter, without importing it. None if it is not installed."""
    if adapter := ADAPTERS.loaded.get(name):
        return adapter.version
    found = client(name)
    return found.version if found else None


def present(known: "Folders") -> list[str]:
    """The clients that may have files in these folders, in the order of their adapters."""
    return [
        one.name
        for one in sorted(clients(), key=lambda one: one.order)
        if known.get(one.beside or one.name) or _points()[one.name].package != OWN
    ]


def finder(name: str) -> "Finder | None":
    """What lists the files of one of Everlog's own clients without its adapter, if it has that."""
    found = client(name)
    return (
        _load(found.finder) if found and found.finder and _points()[name].package == OWN else None
    )


def faults() -> list[str]:
    """One sentence for each plugin that has been found unusable so far, in whole or in part."""
    _points()
    return [
        f"The client `{point.name}` of the package {point.package} {fault.rstrip('.')}."
        for point, fault in _faults.items()
    ]


def forget_loaded() -> None:
    """Look for the installed clients again."""
    for cached in (client, clients, _points, _declared):
        cached.cache_clear()
    _faults.clear()
    ADAPTERS.loaded.clear()


@cache
def _points() -> dict[str, EntryPoint]:
    found: dict[str, EntryPoint] = {}
    for point in entry_points.find():
        if (first := found.setdefault(point.name, point)) is not point:
            _faults[point] = f"is left out: the package {first.package} has one of that name"
    if OWN not in found:
        raise Error(
            "Everlog's list of clients is missing from this installation; install it again."
        )
    return found


@cache
def _declared(point: EntryPoint) -> Client | None:
    try:
        found = _load(point.target)
        if point.package != OWN:
            _check(point, found)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - a plugin may raise anything
        _leave_out(point, error)
        return None
    return found if isinstance(found, Client) else None


def _check(point: EntryPoint, found: object) -> None:
    if not isinstance(found, Client) or found.name != point.name:
        raise ValueError(f"{point.target} is not a Client of that name")
    if not re.fullmatch(r"[a-z][a-z0-9-]*", found.name):  # it becomes a folder's name
        raise ValueError("a name may hold only a to z, digits and hyphens")
    if not isinstance(found.order, int) or not isinstance(found.version, int):
        raise ValueError("its order and version must be whole numbers")
    re.compile(found.transcript_pattern or "")
    if found.folders:
        [folder.is_absolute() for folder in found.folders()]
    if found.wiring:
        found.wiring().folder.is_absolute()


def _load(target: str) -> Any:
    module, _, name = target.partition(":")
    return getattr(import_module(module.strip()), name.strip())


def _leave_out(point: EntryPoint, error: BaseException) -> None:
    if point.package == OWN:
        raise error
    reason = f"{type(error).__name__}: {error}".removeprefix("ValueError: ")
    _faults.setdefault(point, f"is left out: {reason}")


class _Adapters(MutableMapping[str, "Adapter[Any]"]):
    """By client, in the order in which they are asked to recognise a file."""

    def __init__(self) -> None:
        self.loaded: dict[str, Adapter[Any] | None] = {}

    def __getitem__(self, name: str) -> "Adapter[Any]":
        if name not in self.loaded and (declared := client(name)):
            self.loaded[name] = _adapter(declared)
        if adapter := self.loaded.get(name):
            return adapter
        raise KeyError(name)

    def __setitem__(self, name: str, adapter: "Adapter[Any]") -> None:
        self.loaded[name] = adapter

    def __delitem__(self, name: str) -> None:
        del self.loaded[name]

    def __iter__(self) -> Iterator[str]:
        declared = [one.name for one in sorted(clients(), key=lambda one: one.order)]
        return (name for name in dict.fromkeys([*declared, *self.loaded]) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _adapter(declared: Client) -> "Adapter[Any] | None":
    point = _points()[declared.name]

    def failed(part: str, error: Exception) -> None:
        _faults.setdefault(point, f"failed in its adapter's `{part}` ({type(error).__name__})")

    try:
        adapter: Adapter[Any] = _load(declared.adapter)
        if (adapter.client, adapter.version) != (declared.name, declared.version):
            raise ValueError(f"{declared.adapter} has another name or version than its Client")
        if point.package != OWN:
            from everlog.sources.guards import guarded

            adapter = guarded(adapter, failed)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - a plugin may raise anything
        _leave_out(point, error)
        return None
    return adapter


ADAPTERS = _Adapters()
