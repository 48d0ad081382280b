"""What a run of a check shows, and whether it is the check that failed before."""

from typing import TYPE_CHECKING

from everlog.index.activity import Does, Shows
from everlog.index.activity.calls import Call

if TYPE_CHECKING:
    from everlog.index.activity.outcomes import Errors

FAMILIES = ("test", "lint", "build")
# Plain numbers: arithmetic on enums is slow, and this runs for every call of a session.
_ERROR, _FAILURE, _FAILED_TEST = Shows.ERROR.value, Shows.FAILURE.value, Shows.FAILED_TEST.value
_HIDES_EXIT = Does.HIDES_EXIT.value


def of(call: Call) -> list[list[str]]:
    """The checks that a command chains, each as its family or program and the words after that."""
    return [line.split() for line in call.checks.splitlines() if line.strip()]


def families(call: Call) -> set[str]:
    return {check[0] for check in of(call)}


def failed(call: Call) -> bool:
    """Output alone counts only for a known kind of check: other programs print errors as data."""
    if call.shows & _ERROR:
        return True
    return bool(call.shows & _FAILURE) and not families(call).isdisjoint(FAMILIES)


def passed(call: Call) -> bool:
    """Whether there is evidence of success: an exit code, a summary, or a compiler's silence."""
    if call.shows & (_ERROR | _FAILURE | Shows.NO_TESTS):
        return False
    if not call.does & _HIDES_EXIT or call.shows & (Shows.SUCCESS | Shows.COMMIT):
        return True
    quiet = call.shows & Shows.SILENT and not call.does & Does.FILTERS
    return bool(quiet) and "test" not in families(call)


def that_failed(failure: Call) -> list[str]:
    """The check that failed, of those that one command chains."""
    checks = of(failure)
    tested = bool(failure.shows & _FAILED_TEST)
    known = [check for check in checks if check[0] in FAMILIES]
    fitting = [check for check in known if (check[0] == "test") == tested]
    return (fitting or known or checks[::-1])[0]


def fails_again(run: Call, failure: Call) -> bool:
    """Whether a run that failed is one more of the check that failed before."""
    (family, *words), (other, *others) = that_failed(failure), that_failed(run)
    if run.shows & failure.shows & _FAILED_TEST and run.errors and failure.errors:
        # Another test's failure is another problem, unless the very same command shows it.
        return shares_error(run.errors, failure.errors) or run.wording == failure.wording
    if other != family:
        return False
    return family in ("lint", "build") or _within(words, others) or _within(others, words)


def repeats(run: Call, failure: Call, errors: str = "") -> bool:
    """Whether a run that passed holds the check that failed.

    A narrower run does if it selects something that the failure's `errors` name.
    """
    family, *words = that_failed(failure)
    for other, *others in of(run):
        if other != family:
            if (family, other) in (("build", "test"), ("git-merge", "git-commit")):
                return True
        elif family in ("lint", "build"):
            # One linter says nothing about another's findings.
            if _within(words, others) or _within(others, words) or run.shows & Shows.SUCCESS:
                return True
        elif family != "test":
            # Another program's arguments are not selections: with fewer, it does something else.
            if _within(words, others):
                return True
        else:
            switched_on = all(word[1:] in _bare(others) for word in words if word.startswith("+"))
            if switched_on and (_within(others, words) or _selects(others, errors, besides=words)):
                return True
    return False


def _selects(words: list[str], errors: str, besides: list[str]) -> bool:
    """Whether the tests that these words choose are among those that the errors name."""
    chosen = [word for word in _bare(words) if word not in _bare(besides)]
    by_name = [word for word in chosen if word.startswith("test")]
    return any(word in errors.lower() for word in by_name or chosen)


def shares_error(errors: str | None, earlier: str | None) -> bool:
    return bool(errors and earlier and set(errors.split()) & set(earlier.split()))


def same_failure(errors: "Errors", earlier: "Errors") -> bool | None:
    """Whether two failures share a test and a message, where they name any. None if neither."""
    shared = [bool(new & old) for new, old in zip(errors, earlier, strict=True) if new and old]
    return all(shared) if shared else None


def same_errors(errors: "Errors", earlier: "Errors") -> bool:
    """Whether every earlier error came back. With fewer, the attempt did some good."""
    return any(earlier) and errors.tests >= earlier.tests and errors.messages >= earlier.messages


def _bare(words: list[str]) -> list[str]:
    return [word.lstrip("+") for word in words]


def _within(some: list[str], others: list[str]) -> bool:
    return all(any(a.startswith(b) or b.startswith(a) for b in _bare(others)) for a in _bare(some))
