"""Problems, with their attempts and fixes."""

from starlette.responses import Response

from everlog.errors import NotFound
from everlog.viewer import thread
from everlog.viewer.visit import Visit

_PAGE = 20


def episodes(visit: Visit) -> Response:
    status, offset = visit.get("status") or None, visit.number("offset")
    found = visit.memory.episodes(
        visit.get("words"), status=status, limit=_PAGE + 1, offset=offset, **visit.filters
    )
    return visit.render("episodes.html", found=found, status=status, offset=offset, size=_PAGE)


def episode(visit: Visit) -> Response:
    id = visit.memory.show(visit.id, context=0).record.id
    found = visit.memory.episodes_of([id]).get(id)
    if found is None:
        raise NotFound("That record is part of no episode.")
    return visit.render("episode.html", episode=found, Item=thread.Item)
