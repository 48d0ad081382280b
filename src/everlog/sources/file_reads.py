"""Recover a file's lines from the way in which each client prints them."""

import re
from typing import NamedTuple

from everlog.records import Record, command_of
from everlog.sources import quirks

_PATH = r"""(?P<path>[^\s'"$`*?;&|<>(){}~\\-][^\s'"$`*?;&|<>(){}\\]*|'[^']+'|"[^"$`\\]+")"""
_RANGE = r"""sed -n ['"]?(?P<first>[1-9]\d{0,8}),(?P<last>\d{1,9})p['"]?"""
_SHELL_READS = [
    re.compile(form)
    for form in (f"cat {_PATH}", f"{_RANGE} {_PATH}", rf"(?P<nl>nl -ba) {_PATH}(?: \| {_RANGE})?")
]
_NUMBERED = re.compile(r" *(\d{1,9})[→\t](.*)", re.DOTALL)
_OPENCODE_NUMBERED = re.compile(r"(?:<content>)?(\d{1,9})[:|] (.*)", re.DOTALL)
_CLINE_NUMBERED = re.compile(r" *(\d{1,9}) \| (.*)", re.DOTALL)
_ATTACHED = re.compile(
    r"content\.file\.content: (.*)\ncontent\.file\.numLines: (\d+)\n"
    r"content\.file\.startLine: 1\ncontent\.file\.totalLines: \2\b",
    re.DOTALL,
)
_GEMINI_PART = re.compile(
    r"\s*IMPORTANT: The file content has been truncated\.\n"
    r"Status: Showing lines (\d{1,9})-\d+ of (\d{1,9}) .*?--- FILE CONTENT \(truncated\) ---\n",
    re.DOTALL,
)
_GEMINI_NO_TEXT = re.compile(
    r"\s*(?:\Z|Binary content|Cannot display content|\[File content|Read lines|Output too large"
    r"|<tool_output_masked>|IMPORTANT: )"
)
_CODEX_HEADING = re.compile(r"(?:Command|Chunk ID|Exit code): .*?\nOutput:\n", re.DOTALL)
_CODEX_CUT = re.compile(
    r"\ATotal output lines|…\d+ \w+ truncated…|\[\.\.\. (?:omitted|output trunc)"
)
_CUT_MARKS = ("[truncated]", "(line truncated to 2000 chars)")
_CUT_AT = 2000  # UTF-16 units: Claude Code has cut longer lines without saying so


# The known lines by their numbers, and how many the file has, if that is known.
Lines = tuple[dict[int, str], int | None]


class ShellRead(NamedTuple):
    path: str
    folder: str | None
    first: int
    last: int | None
    numbered: bool


def shell_read(call: Record) -> ShellRead | None:
    """The file that a command of Codex only prints. Other clients trim what a command prints."""
    if call.client != "codex" or "\ntty: true" in call.text:
        return None
    command = command_of(call).strip()
    found = next(filter(None, (form.fullmatch(command) for form in _SHELL_READS)), None)
    if not found:
        return None
    parts = found.groupdict()
    path, first = parts["path"].strip("'\""), int(parts.get("first") or 1)
    last = int(parts["last"]) if parts.get("last") else None
    return ShellRead(path, quirks.working_folder(call), first, last, "nl" in parts)


def attached(notice: Record) -> str | None:
    """The content of a backup, or of a file that the client attached whole to a prompt."""
    if notice.kind == "file-backup":
        return notice.text
    found = _ATTACHED.search(notice.text)
    return found[1] if found else None


def read_lines(call: Record, result: Record) -> Lines:
    """The lines that the result of reading a file shows."""
    if read := shell_read(call):
        return _shell_lines(read, result.text)
    if result.client == "opencode":  # which hides whether a file ends with a newline
        return _uncut(_numbered(result.text, _OPENCODE_NUMBERED), None)
    if result.client == "pi":
        first, count, total = result.lines or (1, 0, None)
        return dict(enumerate(result.text.split("\n")[:count], first)), total
    if result.client == "cline":
        return _uncut(_numbered(result.text, _CLINE_NUMBERED), None)
    if result.client in ("copilot-cli", "qwen-code"):  # they mix lines with notes, unmarked
        return {}, None
    if result.client != "gemini-cli":
        return numbered_lines(result)
    if part := _GEMINI_PART.match(result.text):
        lines = result.text[part.end() :].split("\n")
        return _uncut(dict(enumerate(lines, int(part[1]))), int(part[2]))
    if _GEMINI_NO_TEXT.match(result.text):
        return {}, None
    lines = result.text.split("\n")
    return _uncut(dict(enumerate(lines, 1)), len(lines))


def numbered_lines(result: Record) -> Lines:
    """The lines that a result prints with their numbers, as `cat -n` does."""
    known = _numbered(result.text)
    if 0 in known:  # asked for from offset 0, and numbered so
        known = {number + 1: line for number, line in known.items()}
    _, count, total = result.lines or (0, None, None)
    return _uncut(known, total if len(known) == count else None)


def _shell_lines(read: ShellRead, text: str) -> Lines:
    heading = _CODEX_HEADING.match(text)
    if heading and "Process running" in heading[0]:
        return {}, None
    output = text[heading.end() :] if heading else text
    if _CODEX_CUT.search(output):
        return {}, None
    lines = output.removesuffix("\n").split("\n") if output else []
    known = _numbered(output) if read.numbered else dict(enumerate(lines, read.first))
    last = read.first + len(lines) - 1
    # Fewer lines than were asked for: the file has ended. `nl` hides whether with a newline.
    if not known or read.numbered or last == read.last:
        return _uncut(known, None)
    if output.endswith("\n"):
        known[last + 1] = ""
    return _uncut(known, max(known))


def _numbered(text: str, form: re.Pattern[str] = _NUMBERED) -> dict[int, str]:
    """The first run of numbered lines."""
    known: dict[int, str] = {}
    for line in text.split("\n"):
        found = form.fullmatch(line)
        if found and (not known or int(found[1]) - 1 in known):
            known[int(found[1])] = found[2]
        elif known:
            break
    return known


def _uncut(known: dict[int, str], total: int | None) -> Lines:
    return {n: line for n, line in known.items() if not _is_cut(line)}, total


def _is_cut(line: str) -> bool:
    if len(line) < _CUT_AT // 2:
        return False
    return len(line.encode("utf-16-le")) == 2 * _CUT_AT or line.endswith(_CUT_MARKS)
