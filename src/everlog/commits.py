"""Commits and other git operations, as far as the commands' own output confirms them."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache

import msgspec

from everlog.git import branches, pulls, rebases, runs
from everlog.index import Index, exchanges
from everlog.index.activity import Shows, calls, commands, shell
from everlog.index.activity.calls import Call
from everlog.index.activity.outcomes import COMMIT_LINE
from everlog.index.activity.shell import Program
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import Record, command_of, from_micros, micros
from everlog.sources import quirks

_HASH = re.compile(r"[0-9a-f]{4,64}")
_STAT = re.compile(r"\r?\n(?: (?:Author|Date|Committer): .*\n)* \d+ files? changed")
_NOT_DONE = re.compile(r"^(?:fatal|error):|^nothing (?:added )?to commit|^no changes added", re.M)
_MESSAGE = re.compile(r"-[aqsnv]*m(.*)|--message(?:=(.*))?", re.DOTALL)
_QUIET = re.compile(r"-[asn]*q[asnm]*|--quiet")


class Commit(msgspec.Struct):
    id: str  # of the record that holds the command
    ts: datetime
    operation: str  # git's subcommand, or "amend"
    hash: str | None  # as git printed it; a quiet commit may have printed none
    branch: str | None
    message: str  # whole if the command gave it; for an operation that is no commit, the command
    session: str | None
    cwd: str | None  # after any `cd` in the command
    prompt: Record | None  # that led to it
    rebased: str | None = None  # the hash that was asked for, if a rebase gave it that one
    message_from: str | None = None  # the id of the earlier command whose message an amend kept


def latest(
    index: Index, scope: Scope, query: str = "", everything: bool = False, until: int = calls.END
) -> Iterator[Commit]:
    """Those with this hash, of this pull request, or with these words in the message or branch.

    The latest come first.
    """
    query = query.casefold().strip()
    number = pulls.number(query)
    in_pull = _in_pull(index, number, until) if number else None
    found = False
    for call, commit in _every(index, scope, everything, until):
        if _matches(commit, query) or (in_pull and in_pull(call, commit)):
            found = True
            yield _explained(index, call, commit)
    if not found and _HASH.fullmatch(query):
        yield from _rebased(index, scope, query, until)


def _every(
    index: Index, scope: Scope, everything: bool, until: int
) -> Iterator[tuple[Call, Commit]]:
    for call in calls.of_git(index, scope, until, everything):
        action, result = index.record(call.n), index.record(call.result or 0)
        if action and result:
            for commit in reversed(_made(call, action, result, everything)):
                # Such a client's note is of the session's start, and git printed no branch.
                if action.client in quirks.NOTES_BRANCH_ONCE and not call.shows & Shows.COMMIT:
                    branch = branches.of_session(index, call.session, call.done)
                    commit.branch = branch.name if branch else None
                yield call, commit


def _explained(index: Index, call: Call, commit: Commit) -> Commit:
    commit.prompt = exchanges.prompt_of(index, call.n)
    return commit


def _matches(commit: Commit, query: str) -> bool:
    # Git prints a short hash, and the user may have the whole one.
    if commit.hash and _HASH.fullmatch(query) and commit.hash.startswith(query[: len(commit.hash)]):
        return True
    text = f"{commit.message} {commit.branch or ''}".casefold()
    if (number := pulls.number(query)) and not query.isdigit():
        return bool(re.search(rf"(?:#|\bpr |/pull/){number}\b", text))
    return all(word in text for word in query.split())


def _in_pull(index: Index, number: int, until: int) -> Callable[[Call, Commit], bool]:
    """A test of whether a commit is on the branch of the pull request with this number."""
    projects = Projects(index)

    @cache
    def pull_of(root: str) -> pulls.PullRequest | None:
        known = pulls.known(index, projects.scope(projects.at(root)).until(until), until)
        return next((pull for pull in known if pull.number == number), None)

    def holds(call: Call, commit: Commit) -> bool:
        root = projects.root_of(call.place)
        pull = pull_of(root) if root else None
        if not pull or not pull.branch or pull.branch != commit.branch:
            return False
        return pull.state != "merged" or call.done <= micros(pull.ts)

    return holds


def _rebased(index: Index, scope: Scope, hash: str, until: int) -> Iterator[Commit]:
    """The last commit of the same project with the subject that was shown under this hash."""
    projects = Projects(index)
    for new in rebases.find(index, hash, until):
        for call, commit in _every(index, scope, False, new.seen):
            same_project = projects.root_of(call.place) == projects.root_of(new.place)
            if same_project and commit.message.partition("\n")[0].strip() == new.subject:
                commit.rebased = new.hash
                yield _explained(index, call, commit)
                return


def _made(call: Call, action: Record, result: Record, everything: bool) -> list[Commit]:
    """The commits that one call made, in order."""

    def commit(operation: str, hash: str | None, branch: str | None, message: str) -> Commit:
        ts = from_micros(call.done)
        where = (action.session, runs.folder(programs, quirks.working_folder(action)))
        return Commit(
            action.id, ts, operation, hash, branch or action.branch, message, *where, None
        )

    programs = shell.programs(command_of(action))
    makers = [p for p in programs if p.git and p.git[0] in commands.GIT_COMMITS]
    # A script may commit too. What `cat` or `git log` prints was committed at some other time.
    scripted = any(not p.git and not commands.only_looks(p) for p in programs)
    found = []
    unexplained = list(makers)
    for line in COMMIT_LINE.finditer(result.text):
        subject = line["subject"].removesuffix(quirks.OUTPUT_END)
        maker = _maker(unexplained, subject)
        if maker in unexplained:
            unexplained.remove(maker)
        # One command may make several commits, in a rebase or a loop.
        if maker or ((makers or scripted) and _STAT.match(result.text, line.end())):
            operation = _operation(maker or (makers[0] if makers else None))
            message = (maker and _message(maker)) or subject
            found.append(commit(operation, line["hash"], line["branch"], message))

    succeeded = not call.shows & (Shows.ERROR | Shows.PENDING) and not _NOT_DONE.search(result.text)
    for program in programs:
        if program in unexplained and program.git[0] == "commit":
            message = _message(program)
            hash = _logged(result.text, message)
            quiet = any(map(_QUIET.fullmatch, program.git))
            later = programs[programs.index(program) + 1 :]
            if quiet and succeeded and (hash or all(p.after == "&&" for p in later)):
                found.append(commit(_operation(program), hash, None, message))
        elif program in makers and program not in unexplained:
            continue
        elif everything and succeeded and commands.GIT_OPERATIONS.intersection(program.git[:1]):
            found.append(commit(program.git[0], None, None, " ".join(["git", *program.git])))
    return found


def _maker(programs: list[Program], subject: str) -> Program | None:
    """The command whose message starts so; failing that, one whose message is not known."""
    for program in programs:
        if " ".join(_message(program).split()).startswith(" ".join(subject.split())):
            return program
    unknown = [p for p in programs if not _message(p)]
    return next((p for p in unknown if p.git[0] == "commit"), unknown[0] if unknown else None)


def _operation(program: Program | None) -> str:
    if program is None:
        return "commit"
    return "amend" if "--amend" in program.git else program.git[0]


def _message(program: Program) -> str:
    """Empty where the shell or an editor supplied it."""
    parts, args = [], iter(program.git)
    for arg in args:
        if option := _MESSAGE.fullmatch(arg):
            parts.append(option[1] or option[2] or next(args, ""))
    message = "\n\n".join(parts) or program.stdin
    return "" if message.startswith("$") else message.strip()


def _logged(output: str, message: str) -> str | None:
    """The hash that a following `git log --oneline` gives for this message."""
    subject = re.escape(message.partition("\n")[0])
    found = message and re.search(rf"^([0-9a-f]{{7,64}}) (?:\(.*\) )?{subject}$", output, re.M)
    return found[1] if found else None
