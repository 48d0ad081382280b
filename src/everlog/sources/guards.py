"""Keep an error in a plugin's adapter from stopping the capture of every other client."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

import apsw

from everlog.errors import Error
from everlog.records import Record
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source

Failed = Callable[[str, Exception], None]  # given the adapter's part, and what that raised

_LISTS = ("transcripts", "companions", "folders", "database", "unfinished")
_ANSWERS = ("recognises", "recognises_text", "sidecar_key", "workspace")
# These come from the home or the disk, through the adapter, and their callers know them.
_NOT_THE_PLUGINS = (Error, apsw.Error, MemoryError)


def guarded(adapter: Adapter[Any], failed: Failed) -> Adapter[Any]:
    """A part that raises an error gives nothing instead, and a line is reported as unparsed."""

    def guard(name: str) -> Callable[..., Any]:
        def call(*arguments: object) -> object:
            try:
                answer = getattr(adapter, name)(*arguments)
                return list(answer) if name in _LISTS else answer
            except _NOT_THE_PLUGINS:
                raise
            except Exception as error:  # noqa: BLE001 - a plugin may raise anything
                failed(name, error)
                return () if name in _LISTS else None

        return call

    def parse(entry: Json, state: object, source: Source) -> Parsed:
        try:
            items: Iterable[object] = list(adapter.parse(entry, state, source))
        except _NOT_THE_PLUGINS:
            raise
        except Exception as error:  # noqa: BLE001 - its message may quote the conversation
            items = [Problem(f"an error in the plugin ({type(error).__name__})")]
        for item in items:
            yield (
                item if isinstance(item, Record | Problem) else Problem("the plugin gave no record")
            )

    parts: dict[str, Any] = {name: guard(name) for name in (*_LISTS, *_ANSWERS)}
    return dataclasses.replace(adapter, parse=parse, **parts)
