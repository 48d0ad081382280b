"""The branch that a session is on: what its client noted, and what git has said since."""

import re
from typing import NamedTuple

from everlog.folders import full_path, within
from everlog.git import runs
from everlog.git.runs import Run
from everlog.index import Index
from everlog.index.activity.outcomes import COMMIT_LINE
from everlog.index.scope import Scope
from everlog.records import Record, micros
from everlog.sources import quirks

_START = rf"(?m)(?:^|{quirks.OUTPUT_START})"
_SWITCHED = re.compile(
    rf"{_START}(?:(?:Switched to (?:a new |and reset )?branch|Already on|Reset branch) '([^'\n]+)'"
    r"|Note: switching to ')|[Ss]witched to branch ([\w./-]+)$"
)
_STATUS = re.compile(rf"{_START}(?:On branch (\S+)|HEAD detached|## (\S+)\.\.\.\S)")
_DELETED = re.compile(r"Deleted (?:local )?branch (\S+)")
_CREATES = ("-b", "-B", "-c", "-C", "--create")


class Branch(NamedTuple):
    name: str | None  # None if the session is on none, or has left it for one that is not known
    record: Record  # that shows it


def of_session(index: Index, session: int, until: int) -> Branch | None:
    """None if nothing says."""
    scope = Scope().among("session", [session]).until(until)
    noted = next((record for record in scope.latest(index, 5) if record.branch), None)
    if noted and noted.client not in quirks.NOTES_BRANCH_ONCE:
        # The user may have switched by hand before their last prompt, and such a client sees that.
        since = scope.prompts().latest(index, few=True)
        scope = scope.since(micros(since[0].ts)) if since else scope
    deleted: set[str] = set()
    found = Branch(noted.branch, noted) if noted else None
    for run in runs.latest(index, scope, until):
        if _in_own_folder(run):
            if shown := _shown(run):
                found = shown
                break
            deleted.update(_DELETED.findall(run.result.text))
    return found._replace(name=None) if found and found.name in deleted else found


def _in_own_folder(run: Run) -> bool:
    """A worktree, like any other folder, has a branch of its own."""
    folder, own = full_path(run.folder or "", None), full_path(run.action.cwd or "", None)
    return within(folder, own) and "worktrees/" not in folder.removeprefix(own)


def _shown(run: Run) -> Branch | None:
    """The branch after the last program of a command that changed or named it."""
    output = run.result.text
    for program in reversed(run.programs):
        said = [word for word in program.git if word not in ("-q", "--quiet")]
        match said or program.words[:3]:
            case ["switch" | "checkout", *_] | ["gh", "pr", "checkout" | "merge"] if (
                switched := _SWITCHED.findall(output)
            ):
                return Branch("".join(switched[-1]) or None, run.result)
            case ["switch" | "checkout", option, name, *_] if option in _CREATES:
                if run.succeeded(program):
                    return _named(name, run)
            case ["switch", name] | ["branch", "-m" | "-M", name] if run.succeeded(program):
                return _named(name, run)
            case ["checkout", _] if said != program.git and run.succeeded(program):
                return Branch(None, run.result)  # a quiet one, of a branch or of a file
            case ["status", *_] if status := _STATUS.findall(output):
                return Branch("".join(status[-1]) or None, run.result)
            case ["commit", *_] if commits := COMMIT_LINE.findall(output):
                return Branch(None if " " in commits[-1][0] else commits[-1][0], run.result)
    return None


def _named(name: str, run: Run) -> Branch:
    return Branch(None if name.startswith("-") or "$" in name else name, run.result)
