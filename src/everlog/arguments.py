"""Checks on what callers pass in."""

from collections.abc import Collection, Iterable

from everlog.errors import BadInput
from everlog.records import encodable

LONGEST_QUERY = 100_000  # characters
_LARGEST_COUNT = 2**31


def choose(name: str, value: str, options: Collection[str]) -> None:
    if value not in options:
        raise BadInput(f"The {name} must be one of {', '.join(options)}, not {value!r}.")


def page(limit: int, offset: int) -> tuple[int, int]:
    if limit < 0 or offset < 0:
        raise BadInput("A limit, offset or count cannot be negative.")
    return min(limit, _LARGEST_COUNT), min(offset, _LARGEST_COUNT)


def listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def query(text: str) -> str:
    if len(text) > LONGEST_QUERY:
        raise BadInput(f"A query may have up to {LONGEST_QUERY:,} characters.")
    return encodable(text)
