"""Let in only this user's browser, and tell it to run nothing but the viewer's own code."""

import secrets
from urllib.parse import parse_qsl, quote, unquote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
}
_REFUSAL = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Everlog</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="/static/icon.svg">
<link rel="stylesheet" href="/static/base.css"><main class="empty"><h1>This page is private</h1>
<p>{}</p></main></html>"""
_NO_TOKEN = """Open the address that <code>everlog serve</code> printed. It is new on every run,
and will bring you back to this page."""
_PATIENCE = 600  # seconds for which a refused page is remembered


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        self._token = secrets.token_urlsafe(24)
        self._ticket: str | None = None
        # Browsers keep cookies by host, and two homes may be open at once.
        self._cookie = f"everlog-{port}"
        self._wanted = f"everlog-{port}-wanted"
        ending = "" if port == 80 else f":{port}"
        self._hosts = (HOST + ending, f"localhost{ending}")

    def url(self, *, once: bool = False) -> str:
        if once:
            self._ticket = secrets.token_urlsafe(24)
        return f"http://{HOST}:{self._port}/?token={self._ticket if once else self._token}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # The browser's cache would be a copy on disk that `forget` cannot reach.
                headers["cache-control"] = "no-cache" if _is_public(scope) else "no-store"
            await send(message)

        await (self._intercept(Request(scope)) or self._app)(scope, receive, with_headers)

    def _intercept(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        # Another name is a site that has pointed its own at this machine.
        if host not in self._hosts:
            return _refusal(f"The viewer answers only as {HOST} or localhost.")
        if origin != f"http://{host}" and (origin or request.method not in ("GET", "HEAD")):
            return _refusal("The request did not come from the viewer's own pages.")
        if _is_public(request.scope):
            return None
        known = _same(request.cookies.get(self._cookie, ""), self._token)
        if (given := request.query_params.get("token")) is None:
            return None if known else self._postponed(request)
        if self._ticket and _same(given, self._ticket):
            self._ticket = None
        elif not (known or _same(given, self._token)):
            return _refusal(_NO_TOKEN)
        return self._admission(request)

    def _postponed(self, request: Request) -> Response:
        """Refuse, but note the page in the browser, so that the token's address leads on to it."""
        response = _refusal(_NO_TOKEN)
        if request.method == "GET" and request.headers.get("sec-fetch-dest") == "document":
            wanted = quote(_asked(request), safe="")
            response.set_cookie(self._wanted, wanted, _PATIENCE, httponly=True, samesite="lax")
        return response

    def _admission(self, request: Request) -> Response:
        """Move the token into a cookie, so that no link that is copied later holds it."""
        address = _asked(request)
        wanted = request.cookies.get(self._wanted)
        if wanted and address == "/":
            path, _, query = unquote(wanted).partition("?")
            address = _address(unquote(path), query)
        response = RedirectResponse(address, 303)
        if wanted:
            response.delete_cookie(self._wanted)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return response


def _asked(request: Request) -> str:
    return _address(request.scope["path"], str(request.query_params))


def _address(path: str, query: str) -> str:
    """An address within the viewer, without the token."""
    query = urlencode([pair for pair in parse_qsl(query) if pair[0] != "token"])
    return f"/{quote(path.lstrip('/'))}{'?' * bool(query)}{query}"


def _is_public(scope: Scope) -> bool:
    """Style and script, which are the same for everyone."""
    return bool(scope["path"].startswith("/static/"))


def _same(given: str, wanted: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, wanted)


def _refusal(reason: str) -> Response:
    return HTMLResponse(_REFUSAL.format(reason), 403)
