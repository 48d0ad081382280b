"""The routes, and the boundary at which every failure becomes a page."""

import logging
import threading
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

from everlog import config
from everlog.errors import BadInput, Error, NotFound
from everlog.index.tombstones import Applied
from everlog.memory import Memory
from everlog.paths import StrPath
from everlog.viewer import masking
from everlog.viewer.pages import conversation, episodes, files, home, search, standing
from everlog.viewer.visit import Visit, failure

Page = Callable[[Visit], Response]

_READING: dict[str, Page] = {
    "/": home.home,
    "/briefing": home.briefing,
    "/search": search.search,
    "/sessions": conversation.sessions,
    "/session": conversation.session,
    "/record/{id}": conversation.record,
    "/raw/{id}": conversation.raw,
    "/secret/{id}": conversation.secret,
    "/files": files.files,
    "/file": files.file,
    "/episodes": episodes.episodes,
    "/episode/{id}": episodes.episode,
    "/facts": standing.facts,
    "/marks": standing.marks,
}
_WRITING: dict[str, Page] = {"/facts": standing.change_fact, "/marks": standing.change_mark}
_LARGEST_FORM = 64_000  # bytes


class Shelf:
    """Keeps the memory open, and with it the model, until the settings change or a `forget`."""

    def __init__(self, home: StrPath | None, timezone: str | None) -> None:
        self._timezone, self._turn = timezone, threading.Lock()
        self._memory = Memory(home, timezone)
        self._opened = self._identity()

    def memory(self) -> Memory:
        with self._turn:
            if self._opened != self._identity():
                self._memory.close()
                masking.clear()
                self._memory = Memory(self._memory.home, self._timezone)
                self._opened = self._identity()
            return self._memory

    def close(self) -> None:
        self._memory.close()

    def _identity(self) -> list[int | None]:
        home = self._memory.home
        return [config.changed(home / "config.toml"), config.changed(Applied.path(home))]


def build(shelf: Shelf) -> Starlette:
    def answer(page: Page, request: Request, values: dict[str, str]) -> Response:
        try:
            return page(Visit(shelf.memory(), request.url.path, values, request.path_params))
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
