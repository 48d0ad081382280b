"""The commits that a project's history still holds, as far as the recorded commands show."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, pairwise
from typing import NamedTuple

from everlog import commits
from everlog.commits import Commit
from everlog.folders import full_path, within
from everlog.index import Index
from everlog.index.activity import Shows, calls, commands, shell
from everlog.index.activity.shell import Program
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import Record, command_of, from_micros
from everlog.sources import quirks

_BACK = re.compile(r"HEAD(?:~(\d*)|(\^+))")
_HOME = re.compile(r"(?:\w:)?/(?:home|Users)/[^/]+|/root")


class _Step(NamedTuple):
    """A commit, or a command that may have undone some without printing a new one."""

    ts: datetime
    folder: str
    commit: Commit | None
    program: Program | None = None


def latest(index: Index, scope: Scope, most: int, until: int = calls.END) -> list[Commit]:
    """The last `most` commits, less those made elsewhere or undone since; the latest first."""
    made = list(islice(commits.latest(index, scope, until=until), most))[::-1]
    if not made:
        return []
    place = _Places(index, scope)
    steps = [_Step(c.ts, folder, c) for c in made if (folder := place.of_commit(c))]
    amends = {commit.id for commit in made if commit.operation == "amend"}
    for action, ts in _rewrites(index, scope.since(made[0].ts), until):
        for program, folder in _located(action):
            amend = "--amend" in program.git and action.id not in amends
            if folder and (amend or _steps_back(program) or _rebases(program)):
                steps.append(_Step(ts, folder, None, program))
    history: list[_Step] = []
    for step in sorted(steps, key=lambda step: step.ts):
        _apply(history, step)
    return [step.commit for step in reversed(history) if step.commit]


def _apply(history: list[_Step], step: _Step) -> None:
    commit, program = step.commit, step.program
    earlier = [one for one in history if _same_line(one, step)]
    if program and (count := _steps_back(program)):
        for one in earlier[-count:]:
            history.remove(one)
        return
    if program and _rebases(program):
        moved = [one.commit for one in earlier if one.commit]
        for rebased in moved:
            if rebased.branch == moved[-1].branch:
                rebased.hash = None  # git does not print the new ones
        return
    if earlier and (commit is None or commit.operation == "amend"):
        old = earlier[-1].commit
        if old and program and "--no-edit" in program.git:
            old.hash = None  # it keeps its message, under a hash that was not printed
            return
        if old and commit and old.message.partition("\n")[0] == commit.message:
            commit.message, commit.message_from = old.message, old.message_from or old.id
        history.remove(earlier[-1])
    history.append(step)


def _same_line(one: _Step, other: _Step) -> bool:
    """Whether two steps were on one branch or, where git did not print both, in one checkout."""
    if one.commit and other.commit and one.commit.hash and other.commit.hash:
        return one.commit.branch == other.commit.branch
    inner, outer = sorted((one.folder, other.folder), key=len, reverse=True)
    return within(inner, outer) and "worktrees/" not in inner.removeprefix(outer)


def _rebases(program: Program) -> bool:
    return program.git[0] == "rebase" and not {"--abort", "--continue"} & set(program.git)


def _steps_back(program: Program) -> int:
    """How many commits a reset takes off the branch."""
    match [word for word in program.git if word == "--" or not word.startswith("-")]:
        case ["reset", target] if back := _BACK.fullmatch(target):
            return len(back[2]) if back[2] else int(back[1] or 1)
    return 0


def _rewrites(index: Index, scope: Scope, until: int) -> Iterator[tuple[Record, datetime]]:
    """The commands that mention an amend, a reset or a rebase, unless they have failed."""
    rows = scope.among("n", calls.holding(index, "amend OR reset OR rebase", ())).select(index, "n")
    for call in calls.among(index, rows):
        failed = call.result and call.done <= until and call.shows & (Shows.ERROR | Shows.REFUSED)
        if (call.shows & Shows.COMMIT or not failed) and (action := index.record(call.n)):
            yield action, from_micros(call.ts)


class _Places:
    """Tells a project's own repository from one that a session stepped into."""

    def __init__(self, index: Index, scope: Scope) -> None:
        self._index, roots = index, Projects(index).roots_by_folder()
        self._tops = {full_path(top, None): root for top, root in roots.items()}
        inits = scope.among("n", calls.holding(index, '"git init"', ())).first(index)
        self._nested = {
            full_path(_init_target(program), folder)
            for action in inits
            for program, folder in _located(action)
            if folder and program.git[0] == "init"
        } - set(self._tops)

    def of_commit(self, commit: Commit) -> str | None:
        """The folder of a commit, if that is certain to be in its session's project."""
        if not (action := self._index.by_id(commit.id)):
            return None
        # A script does not show where it commits, so only git's own commands count.
        makers = [(p, at) for p, at in _located(action) if p.git[0] in commands.GIT_COMMITS]
        subject = commit.message.partition("\n")[0]
        named = [at for p, at in makers if subject and subject in " ".join([*p.git, p.stdin])]
        found = named or [folder for _, folder in makers]
        own = self._root(full_path(action.cwd or "", None))
        if own and found and all(folder and self._root(folder) == own for folder in found):
            return found[-1]
        return None

    def _root(self, folder: str) -> str | None:
        tops = (top for top in (*self._tops, *self._nested) if within(folder, top))
        return self._tops.get(max(tops, key=len, default=""))


def _init_target(program: Program) -> str:
    words = program.git
    values = (word for before, word in pairwise(words) if before != "-b")
    return next((word for word in values if not word.startswith("-")), ".")


def _located(action: Record) -> Iterator[tuple[Program, str | None]]:
    """Each git command of a call with its folder, which is None if only the shell knew it."""
    cwd: str | None = full_path(quirks.working_folder(action) or "", None)
    for program in shell.programs(command_of(action)):
        match program.words:
            case ["cd" | "pushd" | "popd", *rest]:
                cwd = _moved(cwd, rest[-1] if rest else "-", action)
            case ["git", *rest] if program.git:
                options, folder = rest[: -len(program.git)], cwd
                for option, value in pairwise([*options, ""]):
                    if option == "-C":
                        folder = _moved(folder, value, action)
                    elif option.startswith("--git-dir"):
                        folder = None
                yield program, folder


def _moved(cwd: str | None, path: str, action: Record) -> str | None:
    if path.startswith("~/") and (home := _HOME.match(full_path(action.cwd or "", None))):
        path = home[0] + path[1:]
    if path.startswith(("~", "-")) or "$" in path or "`" in path:
        return None
    return full_path(path, cwd) if cwd or path.startswith("/") else None
