"""Trace a hash that no commit command printed back to the commit that a rebase rewrote."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from everlog.git import runs
from everlog.git.runs import Run
from everlog.index import Index
from everlog.index.activity import Shows
from everlog.index.activity.outcomes import COMMIT_LINE
from everlog.index.scope import Scope

_LOGGED = re.compile(r"(?m)^[*| ]*([0-9a-f]{7,64}) (?:\([^)\n]*\) )?(.+)$")
_PUSHED = re.compile(r"(?m)^[ +]*[0-9a-f]{7,64}\.{2,3}([0-9a-f]{7,64}) +(\S+) -> (?!origin/)\S+")
_REBASED = re.compile(r"Successfully rebased and updated refs/heads/(\S+)\.")
_MOVES = {"merge", "pull", "reset", "cherry-pick", "revert", "commit"}


class Rewritten(NamedTuple):
    hash: str  # the new one
    subject: str  # which a rebase leaves as it was
    place: int
    seen: int  # when


def find(index: Index, wanted: str, until: int) -> Iterator[Rewritten]:
    """The commits that a log or a push showed under a hash which starts so."""
    for run in runs.latest(index, Scope(), until):
        output = run.result.text
        if wanted[:7] not in output:
            continue
        shown = [(hash, subject.strip()) for hash, subject in _LOGGED.findall(output)]
        shown += [(hash, _tip(index, run, branch)) for hash, branch in _PUSHED.findall(output)]
        for hash, subject in shown:
            if subject and hash.startswith(wanted[: len(hash)]):
                yield Rewritten(hash, subject, run.call.place, run.call.done)


def _tip(index: Index, push: Run, branch: str) -> str:
    """The subject of the session's last commit on a branch, if only rebases have moved it since."""
    rebased = False
    for run in runs.latest(index, Scope().among("session", [push.call.session]), push.call.done):
        onto = _REBASED.findall(run.result.text)
        rebased = rebased or branch in onto or (branch == "HEAD" and bool(onto))
        if run.call.shows & Shows.COMMIT:
            made_on, _, subject = COMMIT_LINE.findall(run.result.text)[-1]
            same = branch in (made_on, "HEAD") or made_on == "detached HEAD"
            return str(subject).strip() if rebased and same else ""
        moved = any(_MOVES.intersection(program.git[:1]) for program in run.programs)
        if moved and not onto and not run.call.shows & Shows.ERROR:
            break
    return ""
