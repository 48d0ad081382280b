"""Known files, and one file's states."""

from starlette.responses import Response

from everlog.errors import NotFound
from everlog.viewer import listing, veil
from everlog.viewer.visit import Visit

_FILES = 50
_CHANGES = 100  # on a page


def files(visit: Visit) -> Response:
    offset = visit.number("offset")
    found = visit.memory.files(visit.get("name"), limit=_FILES + 1, offset=offset, **visit.filters)
    return visit.render("files.html", found=found, offset=offset, size=_FILES)


def file(visit: Visit) -> Response:
    """The state after the record `at`, or the latest; with `outside`, what that record revealed."""
    memory, path, at = visit.memory, visit.values.get("path", ""), visit.get("at") or None
    outside, offset = bool(visit.get("outside")), visit.number("offset")
    state = memory.replay(path, at)
    if state.id is None and not at:
        raise NotFound("No conversation read or changed this file.")
    # The history up to a record starts with the change that the record stands for.
    near = memory.history(state.path, at, limit=2).changes
    change = next((c for c in near if (c.op == "outside") == outside or not at), None)
    history = memory.history(state.path, limit=_CHANGES, offset=offset)
    if change and not visit.get("offset"):
        while change not in history.changes and history.next_offset:
            offset = history.next_offset
            history = memory.history(state.path, limit=_CHANGES, offset=offset)

    position = history.changes.index(change) if change in history.changes else None
    newer = older = None
    if position is not None:
        at_all = offset + position
        beside = memory.history(state.path, limit=3, offset=max(at_all - 1, 0)).changes
        newer = beside[0] if at_all else None
        older = next(iter(beside[2 if at_all else 1 :]), None)
    before = memory.replay(state.path, older.id).content if older else None
    known = veil.lines_in(before, state.content)
    return visit.render(
        "file.html",
        state=state,
        history=history,
        change=change,
        position=position,
        newer=newer,
        older=older,
        offset=offset,
        size=_CHANGES,
        diff=change and listing.of_diff(change.diff, state.path, known),
        content=state.content and listing.of_file(state.content, state.path, state.known),
    )
