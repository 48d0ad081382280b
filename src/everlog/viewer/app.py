"""The routes, and the boundary at which every failure becomes a page."""

import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from everlog import Memory
from everlog.errors import BadInput, Error, NotFound
from everlog.reopening import ReopeningMemory
from everlog.viewer import masking, organising, pages
from everlog.viewer.request import PageRequest, failure

Page = Callable[[PageRequest], Response]

_READING: dict[str, Page] = {
    "/": pages.home,
    "/briefing": pages.briefing,
    "/search": pages.search,
    "/sessions": pages.sessions,
    "/session": pages.session,
    "/session/download": organising.download,
    "/record/{id}": pages.record,
    "/raw/{id}": pages.raw,
    "/secret/{id}": pages.secret,
    "/files": pages.files,
    "/file": pages.file,
    "/file/content": pages.file_content,
    "/episodes": pages.episodes,
    "/episode/{id}": pages.episode,
    "/decisions": pages.decisions,
    "/commands": pages.commands,
    "/resume": pages.resume,
    "/facts": pages.facts,
    "/marks": pages.marks,
    "/tokens": organising.tokens,
}
_WRITING: dict[str, Page] = {
    "/facts": pages.change_fact,
    "/marks": pages.change_mark,
    "/session": organising.change_labels,
}
_LARGEST_FORM = 64_000  # bytes


def build(home: ReopeningMemory) -> Starlette:
    latest = home.memory()

    def memory() -> Memory:
        nonlocal latest
        if (current := home.memory()) is not latest:
            masking.clear()  # a secret may have been forgotten
            latest = current
        return current

    def answer(page: Page, request: Request, values: dict[str, str]) -> Response:
        try:
            return page(PageRequest(memory(), request.url.path, values, request.path_params))
        except Error as error:
            status = {NotFound: 404, BadInput: 400}.get(type(error), 500)
            return failure(status, str(error))
        except Exception:  # a bug: the page says so in a sentence, and the terminal has the trace
            logging.getLogger("everlog").exception("The page %s failed.", request.url.path)
            return failure(500, "This is a bug; the terminal has the details to report.")

    def endpoint(page: Page) -> Callable[[Request], Awaitable[Response]]:
        async def handle(request: Request) -> Response:
            values = await _form(request) if request.method == "POST" else request.query_params
            return await run_in_threadpool(answer, page, request, dict(values))

        return handle

    return Starlette(
        routes=[
            *(Route(path, endpoint(page)) for path, page in _READING.items()),
            *(Route(path, endpoint(page), methods=["POST"]) for path, page in _WRITING.items()),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers={HTTPException: _refused},
    )


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for part in request.stream():
        body += part
        if len(body) > _LARGEST_FORM:
            raise HTTPException(413, f"A form may have up to {_LARGEST_FORM:,} bytes")
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    missing = error.status_code == 404
    return failure(error.status_code, "There is no such page." if missing else f"{error.detail}.")
