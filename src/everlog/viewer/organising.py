"""A session's name, star and tags, its download, and the page of tokens."""

import re
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response

from everlog import secrets
from everlog.errors import BadInput
from everlog.viewer.request import PageRequest

_DAYS = 31  # on a page
_LONGEST_FILE_NAME = 60  # characters


def change_labels(request: PageRequest) -> Response:
    """Each form changes one thing, so a stale tab undoes nothing else."""
    found = request.memory.label(
        request.values.get("id", ""),
        name=request.values.get("name"),
        star={"yes": True, "no": False}.get(request.get("star")),
        tag=request.get("tag"),
        untag=request.get("untag"),
    )
    return request.redirect(request.to("/session", id=found.id, page=request.number("page")))


def download(request: PageRequest) -> Response:
    memory, mask = request.memory, not request.get("unmasked")
    session = memory.conversation(request.values.get("id", ""), size=1).session
    if not session.id:
        raise BadInput("Only a session with an id can be downloaded.")
    words = re.findall(r"\w+", secrets.mask(session.title or "").lower())
    name = quote("-".join(words)[:_LONGEST_FILE_NAME].rstrip("-") or "session")
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}.html"}
    return HTMLResponse("".join(memory.export("html", mask=mask, session=session.id)), 200, headers)


def tokens(request: PageRequest) -> Response:
    day, filters = request.get("day") or None, request.filters.copy()
    filters.update({"since": day, "until": day})
    by = {group: request.memory.tokens(group, **filters) for group in ("day", "project", "model")}
    return request.render(
        "tokens.html", by=by, day=day, offset=request.number("offset"), size=_DAYS
    )
