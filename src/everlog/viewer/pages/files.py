"""Known files, and one file's states."""

from starlette.responses import Response

from everlog import secrets
from everlog.viewer import listing
from everlog.viewer.visit import Visit

_FILES = 50
_CHANGES = 100  # on a page


def files(visit: Visit) -> Response:
    offset = visit.number("offset")
    found = visit.memory.files(visit.get("name"), limit=_FILES + 1, offset=offset, **visit.filters)
    return visit.render("files.html", found=found, offset=offset, size=_FILES)


def file(visit: Visit) -> Response:
    """The state after the record `at`, or the latest; with `outside`, what that record revealed."""
    story = visit.memory.file_story(visit.values.get("path", ""), visit.get("at") or None)
    state, changes, at = story.state, story.changes, story.position
    if at is not None and visit.get("outside") and changes[at + 1 :]:
        # A call that reveals a change from outside, and then makes its own, stands for both.
        at += changes[at + 1].id == changes[at].id
    change = None if at is None else changes[at]
    known = secrets.secret_lines(story.before, state.content)
    return visit.render(
        "file.html",
        state=state,
        changes=changes,
        change=change,
        newer=changes[at - 1] if at else None,
        older=None if at is None else next(iter(changes[at + 1 :]), None),
        offset=visit.number("offset", (at or 0) // _CHANGES * _CHANGES),
        size=_CHANGES,
        diff=change and listing.of_diff(change.diff, state.path, known),
        content=state.content and listing.of_file(state.content, state.path, state.known),
    )
