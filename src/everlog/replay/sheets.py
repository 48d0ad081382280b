"""A sheet is a file's text, in which some lines may be unknown.

Two lone surrogates, which no record can hold, stand for the unknown: so a sheet is a plain string,
and an edit inside a known part works on it as on a whole file.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest

GAP = "\ud800"  # one line
MORE = "\ud801"  # any number of lines, at the end
BLANK = MORE  # nothing is known
MOST_LINES = 2_000_000  # a larger line number is a mistake, and would fill the memory with gaps


def is_whole(sheet: str) -> bool:
    return GAP not in sheet and MORE not in sheet


def from_lines(known: Mapping[int, str], total: int | None) -> str:
    """`known` counts from 1. `total` counts what follows the last newline as a line, even empty."""
    if not known or (count := max(total or 0, *known)) > MOST_LINES:
        return BLANK
    lines = [known.get(number, GAP) for number in range(1, count + 1)]
    return "\n".join([*lines, MORE] if total is None else lines)


def merge(one: str, other: str) -> str | None:
    """All that two sheets know, or None if they cannot both be true."""
    if other == BLANK or one == other:
        return one
    if one == BLANK:
        return other
    if ("\r\n" in one) != ("\r\n" in other):
        # Some clients show every file with bare newlines.
        windows, bare = (one, other) if "\r\n" in one else (other, one)
        agreed = merge(windows.replace("\r\n", "\n"), bare)
        return None if agreed is None else windows if is_whole(windows) else agreed
    if is_whole(one) and is_whole(other):
        return None
    short, long = sorted((one.split("\n"), other.split("\n")), key=lambda s: len(s) - (MORE in s))
    if short[-1] == MORE:
        short.pop()
    elif len(short) != len(long) - (long[-1] == MORE):
        return None
    else:
        del long[len(short) :]
    for number, line in enumerate(short):
        if long[number] == GAP:
            long[number] = line
        elif line != GAP and line != long[number]:
            return None
    return "\n".join(long)


def agreed(one: str, other: str) -> str:
    """The lines that are the same in both, at the same place."""
    pairs = list(zip_longest(one.split("\n"), other.split("\n")))
    lines = [GAP if a != b or a == MORE else a for a, b in pairs if a is not None and b is not None]
    return "\n".join(lines if pairs[-1][0] == pairs[-1][1] != MORE else [*lines, MORE])


def splice(sheet: str, first: int, removed: int, added: int) -> str:
    """Put unknown lines in the place of others."""
    if first > MOST_LINES:
        return BLANK
    lines = sheet.split("\n")
    if lines[-1] == MORE:
        lines[-1:-1] = [GAP] * (first + removed - len(lines))
    lines[first - 1 : first - 1 + removed] = [GAP] * added
    return "\n".join(lines)


def line_at(sheet: str, offset: int) -> int:
    return sheet.count("\n", 0, offset) + 1


def lines(sheet: str) -> list[str]:
    """With their newlines. Only `\\n` ends a line, as for git and editors."""
    *ended, last = sheet.split("\n")
    return [f"{line}\n" for line in ended] + [last] * bool(last)


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines are the same before the first that differs."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def runs(sheet: str, first: int = 1) -> Iterator[tuple[bool, int, list[str]]]:
    """Each stretch of known or unknown lines: which it is, its first number and its lines."""
    for known, group in groupby(lines(sheet), is_whole):
        run = list(group)
        yield known, first, run
        first += len(run)
