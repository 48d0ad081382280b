"""Recognise what a command's output or a prompt shows: a failure, a commit, a complaint."""

import re
import zlib
from itertools import takewhile
from typing import NamedTuple

from everlog import display
from everlog.index.activity import Shows, summaries
from everlog.records import Record
from everlog.sources import quirks
from everlog.text import cues, sentences
from everlog.text.regex import Regex

COMMIT_LINE = Regex(
    rf"(?:^|(?<=\r)|{quirks.OUTPUT_START})"
    r"\[(?P<branch>detached HEAD|[^\s\]]+)(?: \([^)\n]+\))? (?P<hash>[0-9a-f]{7,64})\]"
    r" (?P<subject>[^\r\n]*)",
    re.MULTILINE,
)
_HASH_END = Regex(r"[0-9a-f]\] ")
# Trouble that passes by itself, and that no change is meant to fix.
_TRANSIENT = Regex(r"index\.lock'|Sandbox\(Denied|nothing to commit|no changes added to commit")
# The system's own words for a sandbox, a missing network and a time limit.
_BLOCKED = Regex(
    r"(?i)operation not permitted|read-only file system|no such host|could not resolve host"
    r"|failure in name resolution|network is unreachable|\b(?:EPERM|ENOTFOUND|EAI_AGAIN)\b"
    r"|command timed out|(?:exit|with) code:? 124\b"
)
# Lines that name a test which failed. Go's `FAIL package` names none.
_FAILED_TEST = Regex(
    r"""\s*(?:---\ FAIL:\ |FAILED\ [^\s(]|FAIL:\ \S|FAIL\ +\S+\ >\ |not\ ok\ \d(?!.*\#\ TODO)
      | [●✗✘✖×]\ (?!Console|\d+\ problem)\S|\(fail\)\ |rspec\ \./|Failed\ \S+\ \[
      | (?:test\ |\S+\ >\ ).*\ FAILED$|.*<<<\ (?:FAILURE|ERROR)!)""",
    re.VERBOSE,
)
_GO_MESSAGE = Regex(r"\s+\w+_test\.go:\d+: \S")
_ASSERTS = Regex(r"(?i)expect|want|\bgot\b|fail|error|should|\bnot\b|\bnever\b|time.?out")
_DURATION = Regex(r"\s*[(\[]?[\d.]+ ?m?s[)\]]?$")
_VARIES = Regex(r"\b[0-9a-f]{7,}\b|[0-9.]")
_IN_SOURCE = Regex(r"(?:vet: )?\S+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+: error)|error\[E\d+\]")
# Lines that say what is wrong.
_DIAGNOSIS = Regex(
    r"""\s*(?:E\ {2,}\S
      | (?:Uncaught\ )?[\w.]*(?:Error|Exception)(?:\ \[\w+\])?:\s+(?!\(none\))\S
      | (?:error(?:\[\w+\]|\ TS\d+)?|fatal|panic|ERROR|FATAL):\ \S
      | \S+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+:(?=\ error))\ \S
      | CONFLICT\ \(|!\ \[rejected\]|npm\ (?:ERR!|error)\ |.{0,80}command\ not\ found)""",
    re.VERBOSE,
)
_HINT = Regex(
    r"rror|RROR|FAIL|fail|atal|FATAL|panic|xception|ERR!|not |CONFL|Traceb|make|\d: |^E |[●✗✘✖×!]"
    r"|Failed |rspec "
)
_SUPPOSES = Regex(r"(?i)\b(?:if|unless|whether|until|in case|would|should|make sure)\b[^,;]*$")
_ENDS = 6000  # of a long output, only so many characters at each end are read
_OPENING = 400  # a long prompt is a task or a pasted document, unless it opens with its complaint


class _Lines(NamedTuple):
    tests: list[str]  # that name a test which failed
    diagnoses: list[str]  # that say what is wrong
    verdicts: list[str]  # that only say that something is
    passed: bool  # a line says that something passed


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
    tests, diagnoses, verdicts, passed = _read(text)
    # Passing tests may well log errors.
    if tests or verdicts or (diagnoses and not passed):
        shows |= Shows.FAILURE
    if not shows & (Shows.FAILURE | Shows.ERROR):
        return shows | _success(text, passed), ""
    ends = _ends(text)
    found = {
        Shows.FAILED_TEST: tests or any(map(summaries.counts_failed_tests, verdicts)),
        Shows.DIAGNOSIS: tests or diagnoses,
        Shows.IN_SOURCE: any(map(_IN_SOURCE.match, diagnoses)),
        Shows.TRANSIENT: not tests and _TRANSIENT.search(ends),
        Shows.BLOCKED: _BLOCKED.search(ends),
    }
    shows |= sum(flag for flag, holds in found.items() if holds)
    # That a run failed twice does not show that it failed in the same way.
    return shows, fingerprints(text) or ("" if verdicts else _hashed(error_lines(text)))


def _success(text: str, passed: bool) -> Shows:
    if summaries.ran_nothing(_ends(text)):
        return Shows.NO_TESTS
    if passed:
        return Shows.SUCCESS
    return Shows(0) if _plain_lines(text) else Shows.SILENT


def fingerprints(text: str) -> str:
    found = _read(text)
    return _hashed([*found.tests[:5], *found.diagnoses[:5]])


class Errors(NamedTuple):
    """What tells one failure from another, without the numbers and ids that vary between runs."""

    tests: frozenset[str]
    messages: frozenset[str]


def errors_in(text: str) -> Errors:
    found = _read(text)
    names = (_DURATION.sub("", line.partition(" - ")[0]) for line in found.tests)
    return Errors(frozenset(names), frozenset(_VARIES.sub("", line) for line in found.diagnoses))


def _hashed(lines: list[str]) -> str:
    return " ".join(f"{zlib.crc32(re.sub(r'[0-9.]', '', s).encode()):x}" for s in lines)


def of_prompt(text: str) -> Shows:
    """Whether a prompt complains that something fails, or confirms that it works."""
    if complaint := complaint_in(text):
        again = re.search(cues.STILL_FAILING, complaint)
        return Shows.COMPLAINT | Shows.AGAIN if again else Shows.COMPLAINT
    pasted = _read(text[: 5 * _OPENING])
    if pasted.tests or pasted.diagnoses or any(map(str.isupper, (v[:4] for v in pasted.verdicts))):
        return Shows.COMPLAINT
    said = sentences.split(text[:_OPENING])[:2]
    return Shows.CONFIRMS if any(re.match(cues.CONFIRMATION, s) for s in said) else Shows(0)


def complaint_in(prompt: str) -> str | None:
    """The sentence in which a prompt says, and does not just suppose, that something fails."""
    for start, end in sentences.spans(prompt[: 2 * _OPENING]):
        said = sentences.unquoted(prompt[start:end])
        cue = re.search(cues.STILL_FAILING, said) or re.search(cues.COMPLAINT, said)
        if cue and start + cue.start() < _OPENING and not _SUPPOSES.search(said, 0, cue.start()):
            return prompt[start:end]
    return None


def error_lines(text: str, most: int = 3, *, guess: bool = True) -> list[str]:
    """The lines of a failure that say most. If none stands out, the `guess` is the first ones."""
    tests, diagnoses, verdicts, _ = _read(text)
    lines = [*tests[: max(1, most - len(diagnoses))], *diagnoses]
    if guess and not lines:
        lines = [*verdicts[:1], *_plain_lines(text)]
    return [line[:300] for line in dict.fromkeys(lines)][:most]


def diagnosis_lines(text: str) -> list[str]:
    """The lines that say what is wrong, without those that only name a test."""
    return list(dict.fromkeys(_read(text).diagnoses))


def failed_test_lines(text: str) -> list[str]:
    """The lines that name a test which failed."""
    return _read(text).tests


def is_blocked(line: str) -> bool:
    """Whether a line says that a sandbox, the network or a time limit stood in the way."""
    return bool(_BLOCKED.search(line))


def verdict_lines(text: str) -> list[str]:
    """The lines that say that a run failed, and not why."""
    return _read(text).verdicts


def last_lines(text: str, most: int = 2) -> list[str]:
    """How an output ends, without what the client adds to it."""
    return [line[:200] for line in _plain_lines(text[-_ENDS:])[-most:]]


def _plain_lines(text: str) -> list[str]:
    lines = (line.strip() for line in display.without_colours(text[:_ENDS]).splitlines())
    return [line for line in lines if line and not quirks.HEADING.match(line)]


def _ends(text: str) -> str:
    return f"{text[:_ENDS]}\n{text[-_ENDS:]}" if len(text) > 2 * _ENDS else text


def _go_message(lines: list[str], at: int) -> list[str]:
    """Go prints why a test failed after the line with its name or, with `-v`, before it.

    It prints a test's log in the same form, so of several lines only one that objects is taken.
    """
    verbose = any(line.startswith("=== RUN") for line in lines[:at])
    near = reversed(lines[:at]) if verbose else lines[at + 1 :]
    own = takewhile(lambda line: line[:1] in " \t" and not _FAILED_TEST.match(line), near)
    messages = [line.strip() for line in own if _GO_MESSAGE.match(line)]
    return messages if len(messages) == 1 else list(filter(_ASSERTS.search, messages))[:1]


def _read(text: str) -> _Lines:
    tests: list[str] = []
    diagnoses: list[str] = []
    verdicts: list[str] = []
    printed: list[str] = []  # by the program under test, perhaps on purpose
    passed = False
    lines = display.without_colours(_ends(text)).splitlines()
    for number, labelled in enumerate(lines):
        line = labelled.partition(" ")[2] if labelled.startswith(quirks.LABELS) else labelled
        hinted = _HINT.search(line)
        if hinted and _FAILED_TEST.match(line):
            tests.append(line.strip())
            diagnoses += _go_message(lines, number)
        elif hinted and _DIAGNOSIS.match(line):
            diagnoses.append(line.strip())
            printed += [line.strip()] if line.lower().startswith("error") else []
        elif (verdict := summaries.verdict(line)) is False:
            verdicts.append(line.strip())
        elif verdict:
            passed = True
    if any(_GO_MESSAGE.match(f" {line}") for line in diagnoses):
        diagnoses = [line for line in diagnoses if line not in printed]
    return _Lines(tests, diagnoses, verdicts, passed)
