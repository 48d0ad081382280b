"""Sessions, and the records in them."""

import msgspec
from starlette.responses import PlainTextResponse, Response

from everlog.index.overview import Conversation
from everlog.viewer import masking, thread
from everlog.viewer.visit import Visit

_SESSIONS = 40


def sessions(visit: Visit) -> Response:
    day, offset = visit.get("day") or None, visit.number("offset")
    filters = visit.filters.copy()
    filters.update({"since": day, "until": day})
    found = visit.memory.sessions(limit=_SESSIONS + 1, offset=offset, **filters)
    return visit.render("sessions.html", found=found, day=day, offset=offset, size=_SESSIONS)


def session(visit: Visit) -> Response:
    """A page by its number or, coming from the calendar, the one on which that day starts."""
    memory, id, day = visit.memory, visit.values.get("id", ""), visit.get("day")
    first = id and day and memory.timeline(session=id, since=day, limit=1, everything=True).hits
    page, around = visit.number("page", 1), first[0].id if first else None
    return _shown(visit, memory.conversation(id, around=around, page=page), None)


def record(visit: Visit) -> Response:
    id = visit.memory.show(visit.id, context=0).record.id
    return _shown(visit, visit.memory.conversation(around=id), id)


def raw(visit: Visit) -> Response:
    found = visit.memory.show(visit.id, context=0).record
    fields = {
        name: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for name, value in msgspec.to_builtins(found).items()
        if name != "text"
    }
    return visit.render("raw.html", record=found, fields=fields)


def secret(visit: Visit) -> Response:
    return PlainTextResponse(masking.reveal(visit.id))


def _shown(visit: Visit, found: Conversation, target: str | None) -> Response:
    items = thread.arrange(found.records)
    return visit.render(
        "conversation.html",
        conversation=found,
        items=items,
        prompts=[item.record for item in items if item.said and item.record.role == "user"],
        target=target,
        raw=bool(visit.get("raw")),
    )
