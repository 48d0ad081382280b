"""Work with the text of a file of which some lines may be unknown.

Two lone surrogates, which no record can hold, stand for the unknown: so the text is a plain
string, and an edit inside a known part works on it as on a whole file.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest

from everlog import display
from everlog.errors import BadInput

GAP = "\ud800"  # one line
MORE = "\ud801"  # any number of lines, at the end
UNKNOWN = MORE  # nothing is known
MOST_LINES = 2_000_000  # a larger line number is a mistake, and would fill the memory with gaps


def is_whole(text: str) -> bool:
    return GAP not in text and MORE not in text


def from_lines(known: Mapping[int, str], total: int | None) -> str:
    """`known` counts from 1. `total` counts what follows the last newline as a line, even empty."""
    if not known or (count := max(total or 0, *known)) > MOST_LINES:
        return UNKNOWN
    lines = [known.get(number, GAP) for number in range(1, count + 1)]
    return "\n".join([*lines, MORE] if total is None else lines)


def merge(one: str, other: str) -> str | None:
    """All that two partial texts show, or None if they cannot both be true."""
    if other == UNKNOWN or one == other:
        return one
    if one == UNKNOWN:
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


def splice(text: str, first: int, removed: int, added: int) -> str:
    """Put unknown lines in the place of others."""
    if first > MOST_LINES:
        return UNKNOWN
    lines = text.split("\n")
    if lines[-1] == MORE:
        lines[-1:-1] = [GAP] * (first + removed - len(lines))
    lines[first - 1 : first - 1 + removed] = [GAP] * added
    return "\n".join(lines)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def lines(text: str) -> list[str]:
    """Split into lines with their newlines. Only `\\n` ends a line, as for git and editors."""
    *ended, last = text.split("\n")
    return [f"{line}\n" for line in ended] + ([last] if last else [])


def check_line(text: str, number: int) -> None:
    """Refuse a line number that is known to lie past the end."""
    count = len(lines(text))
    if number > count and not text.endswith(MORE):
        raise BadInput(f"The file then had only {display.count(count, 'line')}.")


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines are the same before the first that differs."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def runs(text: str, first: int = 1) -> Iterator[tuple[bool, int, list[str]]]:
    """Each stretch of known or unknown lines: which it is, its first number and its lines."""
    for known, group in groupby(lines(text), is_whole):
        run = list(group)
        yield known, first, run
        first += len(run)
