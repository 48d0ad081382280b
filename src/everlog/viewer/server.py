"""Listen on loopback for as long as the command runs."""

import os
import socket
import threading
import webbrowser
from contextlib import suppress
from typing import Self

import uvicorn

from everlog import stores
from everlog.errors import BadInput
from everlog.paths import StrPath
from everlog.reopening import ReopeningMemory
from everlog.viewer.app import build
from everlog.viewer.guard import HOST, Guard

# The same port each time keeps bookmarks and copied links working.
_USUAL_PORT = 7341


class Server:
    """Connections are accepted from the start, and answered once it runs."""

    def __init__(self, home: StrPath | None, timezone: str | None, port: int | None = None) -> None:
        self._memory = ReopeningMemory(home, timezone, stores.APPLIED.path)
        app = build(self._memory)
        self._socket = _listen(port)
        self._guard = Guard(app, self._socket.getsockname()[1])
        self.url = self._guard.url()
        self._uvicorn = uvicorn.Server(
            uvicorn.Config(
                self._guard,
                lifespan="off",
                ws="none",
                log_level="error",  # an access log would hold the token and every query
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=2,
            )
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self._memory.close()

    def open_browser(self) -> None:
        # Other users can read a browser's command line, so the address there works only once.
        address = self._guard.url(once=True)
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def run(self) -> None:
        with suppress(KeyboardInterrupt):  # the ordinary way to end it
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, _USUAL_PORT))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise BadInput(f"Port {port} cannot be used ({reason}); leave --port out.") from error
