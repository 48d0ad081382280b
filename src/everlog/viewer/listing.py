"""Diffs and files as numbered rows."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup

from everlog import Record, secrets
from everlog.records import Step
from everlog.replay import diffs
from everlog.viewer import markup, masking

_HUNK = re.compile(r"@@ -[\d,]+ \+(\d{1,9})")
_KINDS = {"+": "added", "-": "removed", "@": "hunk", "\\": "hunk"}
_LONGEST_LINE = 2000  # characters
_LARGEST_SIDE = 100_000  # characters; larger ones are not compared, which may take quadratic time


class Row(NamedTuple):
    kind: str  # "added", "removed", "same" or "hunk"
    number: int | None
    html: Markup


class Listing(NamedTuple):
    rows: list[Row]
    added: int = 0
    removed: int = 0
    left_out: int = 0  # rows


def of_diff(diff: str, path: str, known: Iterable[str] = (), most: int = 2000) -> Listing:
    lines = diff.removesuffix("\n").split("\n") if diff else []
    kinds = [_KINDS.get(line[:1], "same") for line in lines]
    # Without the marks before them, the lines of a key are seen to be one.
    bare = "\n".join(line[line[:1] in "+- " :] for line in lines)
    rows: list[Row] = []
    number = None  # in the new file
    for kind, text in zip(kinds[:most], _lines(bare, known), strict=False):
        if kind == "hunk":
            if text.startswith("@@"):
                number = int(found[1]) if (found := _HUNK.match(text)) else None
            if rows:
                rows.append(Row(kind, None, markup.plain(text)))
        elif kind == "removed" or number is None:
            rows.append(Row(kind, None, _coloured(text, path)))
        else:
            rows.append(Row(kind, number, _coloured(text, path)))
            number += 1
    return Listing(rows, kinds.count("added"), kinds.count("removed"), max(len(lines) - most, 0))


def of_step(record: Record, step: Step, most: int) -> Listing:
    text = record.value(step.text)
    if step.op != "patch":
        old = record.value(step.old)
        if min(len(old), len(text)) <= _LARGEST_SIDE:
            text = diffs.of_fragments(old, text)
        else:
            text = diffs.of_fragments(old, "") + diffs.of_fragments("", text)
    return of_diff(text, step.path or "", secrets.secret_lines(record.text), most)


def of_file(content: str, path: str, parts: list[tuple[int, int]], most: int = 5000) -> Listing:
    """`parts` are the known stretches of lines. In `content`, one line stands for each gap."""
    lines = _lines(content.removesuffix("\n"), ())
    rows = [
        Row("same" if number else "hunk", number, _coloured(text, path if number else ""))
        for text, number in zip(lines[:most], _numbers(parts), strict=False)
    ]
    return Listing(rows, left_out=max(len(lines) - most, 0))


def _numbers(parts: list[tuple[int, int]]) -> Iterator[int | None]:
    for first, last in parts:
        if first > 1:
            yield None
        yield from range(first, last + 1)
    yield None


def _lines(text: str, known: Iterable[str]) -> list[str]:
    return masking.mask(text, known=known).split("\n")


def _coloured(line: str, path: str) -> Markup:
    line = line.removesuffix("\r")
    if len(line) > _LONGEST_LINE:
        line = f"{line[:_LONGEST_LINE]}… ({len(line) - _LONGEST_LINE:,} more characters)"
    return markup.code(line, path.rpartition(".")[2])
