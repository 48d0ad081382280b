"""Episodes that the user closed by command.

Each command is a record of type `closure`. Its `data` has `episode`, the episode's id, and
`closed`, which is false if it was opened again. The latest record of an episode counts.
"""

from typing import TYPE_CHECKING

from everlog.episodes.problem import Problem
from everlog.errors import BadInput
from everlog.index import Index
from everlog.index.scope import Scope

if TYPE_CHECKING:
    from everlog.episodes.episodes import Episode
    from everlog.home import Home


def write(home: "Home", episode: "Episode", reason: str, *, closed: bool) -> None:
    if episode.fix:
        raise BadInput("That episode is resolved, so it is neither open nor closed.")
    said = reason.strip() or ("Closed by command." if closed else "Opened again by command.")
    data = {"episode": episode.id, "closed": closed}
    home.add("closure", said, role="user", cwd=episode.problem.cwd, data=data)


def apply(index: Index, problems: list[Problem], until: int) -> None:
    """Close or reopen each problem without a fix as the user had said by `until`."""
    unfixed = [problem for problem in problems if not problem.fix]
    if not unfixed:
        return
    for n, record in index.records(Scope().of_type("closure").until(until).in_order(index)):
        said = record.data or {}
        row = index.number_of(str(said.get("episode")))
        for problem in unfixed:
            if row and row in (problem.n, problem.report):
                problem.closed_by = n if said.get("closed") else None
