"""Add up the tokens that the transcripts report, by day, project and model."""

from collections.abc import Collection
from datetime import date

import msgspec

from everlog.index import Index
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import QUARTER_HOUR, from_micros

GROUPS = ("day", "project", "model", "client")


class TokenUse(msgspec.Struct, kw_only=True):
    """The tokens of one group. What it was not grouped by, or is not known, is None."""

    day: date | None = None  # in the memory's zone
    project: str | None = None  # its name
    root: str | None = None  # the project's folder
    model: str | None = None
    client: str | None = None
    input: int = 0
    output: int = 0
    cached: int = 0  # the part of the input that was read from the cache


def grouped(index: Index, scope: Scope, by: Collection[str]) -> list[TokenUse]:
    """The latest day first, and within a day the group with the most tokens."""
    rows = index.rows(
        f"""SELECT iif(r.n IN undated, NULL, ts / {QUARTER_HOUR}), place, model,
            (SELECT client FROM places WHERE n = r.place),
            total(input), total(output), total(cached)
        FROM usage CROSS JOIN records r USING (n) WHERE {scope.sql} GROUP BY 1, 2, 3""",
        *scope.values,
    )
    projects, groups = Projects(index).by_place, dict[tuple[object, ...], TokenUse]()
    for quarter, place, model, client, input, output, cached in rows:
        use = TokenUse()
        if "day" in by and quarter is not None:
            use.day = from_micros(quarter * QUARTER_HOUR).astimezone(index.zone).date()
        if "project" in by and place in projects:
            use.project, use.root = projects[place].name, projects[place].root
        use.model, use.client = model if "model" in by else None, client if "client" in by else None
        use = groups.setdefault(msgspec.structs.astuple(use), use)
        use.input += int(input)
        use.output += int(output)
        use.cached += int(cached)
    return sorted(groups.values(), key=_order, reverse=True)


def _order(use: TokenUse) -> tuple[date, int]:
    return use.day or date.min, use.input + use.output
