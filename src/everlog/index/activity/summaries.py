"""Read the lines in which a test runner, a linter or a build says how it ended.

Most count their tests, as "3 failed" or as "Failures: 3". The rest print a word of their own.
"""

import re

from everlog.text.regex import Regex

_BAD = r"fail(?:ed|ing|ures?|s)?|errors?|errored"
_GOOD = r"pass(?:ed|ing|es)?|succeeded|tests?(?:\ run)?|examples?|runs?|specs?"
_OTHER = r"""skip(?:ped|s)?|ignored|pending|todo|total|warnings?|deselected|x(?:failed|passed)
    |assertions?|measured|filtered\ out|flaky|problems?|issues?|completed|doctests?|cancelled"""
_COUNT = Regex(
    rf"""(?<![\w.:/-])(?P<before>\d+)\ (?:(?:tests?|specs?)\ )?
            (?:(?P<bad>{_BAD})|(?P<good>{_GOOD})|{_OTHER})\b(?!:)
      | \b(?:(?P<bad_label>{_BAD})|(?P<good_label>{_GOOD})|{_OTHER})(?::\ *|=|\ (?=\d+$))
            (?P<after>\d+)\b(?!\ [a-z]+\b(?!:))""",
    re.VERBOSE | re.IGNORECASE,
)
# A summary holds counts and little else. A test's name or a log line may hold a count too.
_MOST_OTHER_WORDS = 4
_WORD = Regex(r"(?<![\w.])[A-Za-z]{3,}(?![\w.])")
_NAMES_A_TEST = Regex(r"\s*(?:[✓✔√]|ok \d|\(pass\)|--- |=== RUN|\S+:\d+:)")
_FAILED = Regex(
    r"""\s*(?:FAIL(?:ED|URES?)?\b|Failed!|Traceback\ \(most|\[[\w:-]+\]\ ERROR\ task
      | make(?:\[\d+\])?:\ \*\*\*|(?:\*\*\ |\[\w+\]\ )?(?:BUILD|TEST|Build)\ FAIL
      | [1-9]\d*\ issues?:)""",
    re.VERBOSE,
)
_PASSED = Regex(
    r"""\s*(?:ok\s+\S+\s+(?:\(cached\)|[\d.]+s)(?!.*no\ tests\ to\ run)|ok\ \d+(?!.*\#\ SKIP)
      | PASS\b|OK\b|0\ issues|All\ (?:checks|tests)\ passed|Success:|Build\ succeeded
      | (?:\*\*\ |\[\w+\]\ )?(?:BUILD|TEST)\ SUCCE|Finished\ .*target|Build\ complete)""",
    re.VERBOSE,
)
_HINT = Regex(r"(?i)pass|fail|error|\bok\b|succe|issue|trace|make|finished|complete")
_NONE_RAN = Regex(r"(?i)no tests? (?:to run|ran|found|files? found)|^Ran 0 tests|--- SKIP")
_SOME_RAN = Regex(r"--- PASS|^ok\s+\S+\s+\S+$|\b[1-9]\d* pass", re.MULTILINE)


def verdict(line: str) -> bool | None:
    """Whether a line says that a run passed or that it failed. None if it says neither."""
    if len(line) > 300 or not _HINT.search(line):
        return None
    if _FAILED.match(line):
        return False
    counted = _counted(line)
    return True if counted is None and _PASSED.match(line) else counted


def counts_failed_tests(line: str) -> bool:
    return _counted(line) is False and bool(re.search(r"(?i)fail", line))


def ran_nothing(output: str) -> bool:
    """Whether a runner found no test, or skipped all that it found."""
    if "--- SKIP" in output:
        return "--- PASS" not in output
    return bool(_NONE_RAN.search(output)) and not _SOME_RAN.search(output)


def _counted(line: str) -> bool | None:
    counts = list(_COUNT.finditer(line))
    if not counts or _NAMES_A_TEST.match(line):
        return None
    if len(_WORD.findall(_COUNT.sub("", line))) > _MOST_OTHER_WORDS:
        return None
    bad = [int(c["before"] or c["after"]) for c in counts if c["bad"] or c["bad_label"]]
    good = [c for c in counts if (c["good"] or c["good_label"]) and int(c["before"] or c["after"])]
    if any(bad):
        return False
    # "12 tests" alone does not say how they ended.
    return True if good and (bad or any("pass" in c[0].lower() for c in good)) else None
