"""The lines of a file that a result shows, as each client prints them."""

import re

from everlog.index.activity import command_of, reads
from everlog.records import Record
from everlog.replay import sheets

_NUMBERED = re.compile(r" *(\d{1,9})[→\t](.*)", re.DOTALL)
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
_CUT_AT = 2000  # UTF-16 units: Claude Code has cut longer lines without saying so


def by_notice(record: Record) -> str:
    """A backup, or a file that the client attached to a prompt."""
    if record.kind == "file-backup":
        return record.text
    attached = _ATTACHED.search(record.text)
    return attached[1] if attached else sheets.BLANK


def by_read(call: Record, result: Record) -> str:
    if read := reads.through_shell(call, command_of(call)):
        return _by_shell(read, result.text)
    if result.client != "gemini-cli":
        return by_numbers(result)
    if part := _GEMINI_PART.match(result.text):
        lines = result.text[part.end() :].split("\n")
        return _sheet(dict(enumerate(lines, int(part[1]))), int(part[2]))
    if _GEMINI_NO_TEXT.match(result.text):
        return sheets.BLANK
    lines = result.text.split("\n")
    return _sheet(dict(enumerate(lines, 1)), len(lines))


def by_numbers(result: Record) -> str:
    known = _numbered(result.text)
    if 0 in known:  # asked for from offset 0, and numbered so
        known = {number + 1: line for number, line in known.items()}
    _, count, total = result.lines or (0, None, None)
    return _sheet(known, total if len(known) == count else None)


def _by_shell(read: reads.Read, text: str) -> str:
    heading = _CODEX_HEADING.match(text)
    if heading and "Process running" in heading[0]:
        return sheets.BLANK
    output = text[heading.end() :] if heading else text
    if _CODEX_CUT.search(output):
        return sheets.BLANK
    lines = output.removesuffix("\n").split("\n") if output else []
    known = _numbered(output) if read.numbered else dict(enumerate(lines, read.first))
    last = read.first + len(lines) - 1
    # Fewer lines than were asked for: the file has ended. `nl` hides whether with a newline.
    if not known or read.numbered or last == read.last:
        return _sheet(known, None)
    if output.endswith("\n"):
        known[last + 1] = ""
    return _sheet(known, max(known))


def _numbered(text: str) -> dict[int, str]:
    """The first run of numbered lines."""
    known: dict[int, str] = {}
    for line in text.split("\n"):
        found = _NUMBERED.fullmatch(line)
        if found and (not known or int(found[1]) - 1 in known):
            known[int(found[1])] = found[2]
        elif known:
            break
    return known


def _sheet(known: dict[int, str], total: int | None) -> str:
    return sheets.from_lines({n: line for n, line in known.items() if not _is_cut(line)}, total)


def _is_cut(line: str) -> bool:
    if len(line) < _CUT_AT // 2:
        return False
    return len(line.encode("utf-16-le")) == 2 * _CUT_AT or line.endswith("[truncated]")
