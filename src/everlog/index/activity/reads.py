"""Codex has no tool to read files: it prints them through the shell."""

import re
from typing import NamedTuple

from everlog.records import Record

_PATH = r"""(?P<path>[^\s'"$`*?;&|<>(){}~\\-][^\s'"$`*?;&|<>(){}\\]*|'[^']+'|"[^"$`\\]+")"""
_RANGE = r"""sed -n ['"]?(?P<first>[1-9]\d{0,8}),(?P<last>\d{1,9})p['"]?"""
_FORMS = [
    re.compile(form)
    for form in (f"cat {_PATH}", f"{_RANGE} {_PATH}", rf"(?P<nl>nl -ba) {_PATH}(?: \| {_RANGE})?")
]
_FOLDER = re.compile(r"^workdir: (.+)", re.MULTILINE)


class Read(NamedTuple):
    path: str
    folder: str | None
    first: int
    last: int | None
    numbered: bool


def folder(record: Record) -> str | None:
    """Where a command ran."""
    named = _FOLDER.search(record.text)
    return named[1] if named else record.cwd


def through_shell(record: Record, command: str) -> Read | None:
    """Only a command that does nothing else. Other clients trim what a command prints."""
    if record.client != "codex" or "\ntty: true" in record.text:
        return None
    found = next(filter(None, (form.fullmatch(command.strip()) for form in _FORMS)), None)
    if not found:
        return None
    parts = found.groupdict()
    return Read(
        parts["path"].strip("'\""),
        folder(record),
        int(parts.get("first") or 1),
        int(last) if (last := parts.get("last")) else None,
        "nl" in parts,
    )
