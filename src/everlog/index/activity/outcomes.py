"""Recognise what a command's output or a prompt shows: a failure, a commit, a complaint."""

import re
import zlib

from everlog import display
from everlog.index.activity import Shows
from everlog.records import Record
from everlog.sources import quirks
from everlog.text import cues

COMMIT_LINE = re.compile(
    rf"(?:^|(?<=\r)|{quirks.OUTPUT_START})"
    r"\[(?P<branch>detached HEAD|[^\s\]]+)(?: \([^)\n]+\))? (?P<hash>[0-9a-f]{7,64})\]"
    r" (?P<subject>[^\r\n]*)",
    re.MULTILINE,
)
_HASH_END = re.compile(r"[0-9a-f]\] ")
# Trouble that passes by itself, and that no change is meant to fix.
_TRANSIENT = re.compile(
    r"index\.lock'|Sandbox\(Denied|nothing to commit|no changes added to commit"
)
_FAILED_TEST = re.compile(
    r"""\s*(?:---\ FAIL:\ |FAILED\ \S|FAIL:?\s+\S+(?!.*build\ failed)(?:\s|$)|not\ ok\ \d|[●✗✖×]\ \S
      | (?:=+\ |Tests?:?\s+)?[1-9]\d*\ (?:failed|failing)\b|test\ .*\ FAILED$)""",
    re.VERBOSE,
)
# Lines that say what is wrong.
_DIAGNOSIS = re.compile(
    r"""\s*(?:E\ {2,}\S
      | (?:Uncaught\ )?[\w.]*(?:Error|Exception)(?:\ \[\w+\])?:\s+\S
      | (?:error(?:\[\w+\]|\ TS\d+)?|fatal|panic|ERROR|FATAL):\ \S
      | \S+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+:(?=\ error))\ \S
      | CONFLICT\ \(|!\ \[rejected\]|npm\ (?:ERR!|error)\ |.{0,80}command\ not\ found)""",
    re.VERBOSE,
)
# Lines that only say that something is.
_VERDICT = re.compile(
    r"\s*(?:FAIL\b|Traceback \(most|\[[\w:-]+\] ERROR |make(?:\[\d+\])?: \*\*\*"
    r"|(?:\*\* )?BUILD FAIL)"
)
_HINT = re.compile(
    r"rror|RROR|FAIL|fail|atal|FATAL|panic|xception|ERR!|not |CONFL|Traceb|make|\d: |^E |[●✗✖×!]"
)
_PASSED = re.compile(r"^(?:ok\s|PASS$|OK$|0 issues)|\b\d+ pass(?:ed|ing)\b", re.MULTILINE)
_ENDS = 6000  # of a long output, only so many characters at each end are read
_OPENING = 400  # a long prompt is a task or a pasted document, unless it opens with its complaint


def of_result(record: Record, *, read_output: bool) -> tuple[Shows, str]:
    """What a command's output shows, and short hashes of its errors, to tell if they recur."""
    text, shows = record.text, Shows(0)
    if record.error:
        shows |= Shows.ERROR | (Shows.REFUSED if quirks.REFUSED.search(text, 0, 200) else 0)
    if not read_output or shows & Shows.REFUSED:
        return shows, ""
    if quirks.PENDING.search(text, 0, 2000):
        shows |= Shows.PENDING
    if _HASH_END.search(text) and COMMIT_LINE.search(text):
        shows |= Shows.COMMIT
    tests, diagnoses, verdicts = _failures(text)
    # Passing tests may well log errors.
    if tests or verdicts or (diagnoses and not _PASSED.search(text[-_ENDS:])):
        shows |= Shows.FAILURE | (Shows.FAILED_TEST if tests else 0)
    if not shows & (Shows.FAILURE | Shows.ERROR):
        return shows, ""
    if _TRANSIENT.search(text, 0, _ENDS) and not tests:
        shows |= Shows.TRANSIENT
    return shows, fingerprints(text) or _hashed(error_lines(text))


def fingerprints(text: str) -> str:
    return _hashed(error_lines(text, 10, guess=False))


def _hashed(lines: list[str]) -> str:
    return " ".join(f"{zlib.crc32(re.sub(r'[0-9.]', '', s).encode()):x}" for s in lines)


def of_prompt(text: str) -> Shows:
    """Whether a prompt complains that something fails, or confirms that it works."""
    opening = text[:_OPENING]
    if re.search(cues.STILL_FAILING, opening):
        return Shows.COMPLAINT | Shows.AGAIN
    if re.search(cues.COMPLAINT, opening) or any(_failures(text[: 5 * _OPENING])):
        return Shows.COMPLAINT
    return Shows.CONFIRMS if re.search(cues.CONFIRMATION, opening) else Shows(0)


def error_lines(text: str, most: int = 3, *, guess: bool = True) -> list[str]:
    """The lines of a failure that say most. If none stands out, the `guess` is the first ones."""
    tests, diagnoses, _ = _failures(text)
    lines = [*tests[: max(1, most - len(diagnoses))], *diagnoses]
    if guess and not lines:
        plain = (line.strip() for line in display.without_colours(text[:_ENDS]).splitlines())
        lines = [line for line in plain if line and not quirks.HEADING.match(line)]
    return [line[:300] for line in dict.fromkeys(lines)][:most]


def _failures(text: str) -> tuple[list[str], list[str], list[str]]:
    if len(text) > 2 * _ENDS:
        text = f"{text[:_ENDS]}\n{text[-_ENDS:]}"
    found: tuple[list[str], list[str], list[str]] = ([], [], [])
    for labelled in filter(_HINT.search, display.without_colours(text).splitlines()):
        line = labelled.partition(" ")[2] if labelled.startswith(quirks.LABELS) else labelled
        for lines, pattern in zip(found, (_FAILED_TEST, _DIAGNOSIS, _VERDICT), strict=True):
            if pattern.match(line):
                lines.append(line.strip())
                break
    return found
