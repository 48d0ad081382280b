"""List the entry points in the group `everlog.clients`.

Importing `importlib.metadata` takes longer than a whole hook may, so this reads the same files.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

GROUP = "everlog.clients"
OWN = "everlog"
_CHECKOUT = Path(__file__).parents[2].with_name("pyproject.toml")


class EntryPoint(NamedTuple):
    name: str
    target: str  # "module:NAME"
    package: str


def find() -> Iterator[EntryPoint]:
    """Everlog's own come first."""
    # The metadata of an editable install is as old as that install, whatever was pulled since.
    own = _section(str(_CHECKOUT), f'[project.entry-points."{GROUP}"]', OWN)
    in_checkout = bool(own) and Path(__file__).parents[2].name == "src"
    if in_checkout:
        yield from own
    packages = _packages()
    for package in sorted(packages, key=lambda name: (name != OWN, name)):
        if package != OWN or not in_checkout:
            yield from _section(f"{packages[package]}/entry_points.txt", f"[{GROUP}]", package)


def _packages() -> dict[str, str]:
    """Each installed package's metadata folder. The first on the import path counts."""
    found: dict[str, str] = {}
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")  # noqa: PTH208 - a Path for each would be slow
        except OSError:
            continue
        for name in names:
            if name.endswith((".dist-info", ".egg-info")):
                package = name.rpartition(".")[0].partition("-")[0].lower().replace("_", "-")
                found.setdefault(package, f"{folder or '.'}/{name}")
    return found


def _section(path: str, heading: str, package: str) -> list[EntryPoint]:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            text = file.read().decode("utf-8", "replace")
    except OSError:
        return []
    lines = text.partition(heading)[2].partition("\n[")[0].splitlines()
    pairs = (line.partition("=") for line in lines if not line.lstrip().startswith(("#", ";")))
    return [
        EntryPoint(name.strip(), target.partition("[")[0].strip(' "'), package)
        for name, _, target in pairs
        if target
    ]
