"""Edit TOML with its comments and layout kept. The same functions as in `jsonc`."""

import re
import tomllib
from typing import Any

import tomlkit

from everlog.install.jsonc import Keys, nested

loads = tomllib.loads


def put(text: str, keys: Keys, value: Any) -> str:
    document = tomlkit.parse(text)
    table: Any = document
    for depth, key in enumerate(keys[:-1]):
        if key not in table:
            return put(text, keys[: depth + 1], nested(keys[depth + 1 :], value))
        table = table[key]
    if keys[-1] not in table and isinstance(value, dict):
        # At the end of the file, where it comes between no table and the comment above it.
        added = f"{text}\n{tomlkit.dumps(nested(keys, value))}" if text else ""
        if added and _parses(added):
            return added
    table[keys[-1]] = value
    return tomlkit.dumps(document)


def delete(text: str, keys: Keys) -> str:
    # To tomlkit, the comment above the next table is part of this one, and would go with it.
    header = re.escape(".".join(map(str, keys)))
    cut = re.sub(rf"(?m)(?:^\n)?^\[{header}[.\]].*\n?(?:\n*[^\[#\n].*\n?)*", "", text)
    if _parses(cut) and loads(cut) == loads(_without(text, keys)):
        return cut
    return _without(text, keys)


def _without(text: str, keys: Keys) -> str:
    document = tomlkit.parse(text)
    table: Any = document
    for key in keys[:-1]:
        table = table[key]
    del table[keys[-1]]
    return tomlkit.dumps(document)


def _parses(text: str) -> bool:
    try:
        loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True
