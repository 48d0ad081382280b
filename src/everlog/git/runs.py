"""The commands that ran git or `gh pr`, each with its output."""

from collections.abc import Iterator
from typing import NamedTuple

from everlog.folders import full_path
from everlog.index import Index
from everlog.index.activity import Shows, calls, shell
from everlog.index.activity.calls import Call
from everlog.index.activity.shell import Program
from everlog.index.scope import Scope
from everlog.records import Record, command_of
from everlog.sources import quirks


class Run(NamedTuple):
    call: Call
    action: Record
    result: Record

    @property
    def programs(self) -> list[Program]:
        return shell.programs(command_of(self.action))

    @property
    def folder(self) -> str | None:
        return folder(self.programs, quirks.working_folder(self.action))

    def succeeded(self, program: Program) -> bool:
        """Whether the exit code shows that one of its programs succeeded."""
        later = self.programs[self.programs.index(program) + 1 :]
        return not self.call.shows & Shows.ERROR and all(p.after == "&&" for p in later)


def latest(index: Index, scope: Scope, until: int = calls.END) -> Iterator[Run]:
    """The latest first."""
    for call in calls.using_git(index, scope, until):
        action, result = index.record(call.n), index.record(call.result or 0)
        if action and result:
            yield Run(call, action, result)


def folder(programs: list[Program], cwd: str | None) -> str | None:
    """Where the last git command ran."""
    found = cwd
    for program in programs:
        match program.words:
            case ["cd", path] if not path.startswith(("$", "~", "-")):
                cwd = full_path(path, cwd)
            case ["git", "-C", path, *_] if not path.startswith(("$", "~")):
                found = full_path(path, cwd)
            case ["git" | "gh", *_]:
                found = cwd
    return found
