"""Send a prompt to an OpenAI-compatible endpoint, with the parameters that its model accepts."""

import os
import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

import msgspec

from everlog.config import LanguageModelSettings
from everlog.llm.transport import LONGEST_REPLY, Failed, Reply, Unreached, too_slow

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REFUSED, _BUSY = (400, 422), (429, 503, 529)
_MOST_WAITS = 3


class _Response(NamedTuple):
    status: int
    body: bytes
    retry_after: str


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    total_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Endpoint:
    """It learns from refusals, which cost nothing, and so needs no list of models."""

    def __init__(self, settings: LanguageModelSettings) -> None:
        self._settings = settings
        self._limit = "max_tokens"
        # Ollama's models think unless they are told not to.
        self._options: dict[str, Any] = {"temperature": 0, "reasoning_effort": "none"}

    def post(self, prompt: str, max_tokens: int) -> Reply:
        deadline, waits = time.monotonic() + self._settings.timeout, 0
        while True:
            request = {
                "model": self._settings.model or "default",
                "messages": [{"role": "user", "content": prompt}],
                self._limit: max_tokens,
            }
            status, body, retry_after = self._fetch(request | self._options, deadline)
            if 200 <= status < 300:
                return self._reply(body)
            said, wait = self._error(body), _seconds(retry_after) if status in _BUSY else None
            if status in _REFUSED and self._adapt(said):
                continue
            if wait is not None and waits < _MOST_WAITS and time.monotonic() + wait < deadline:
                waits += 1
                time.sleep(wait)
                continue
            asked = f" and asked for a pause of {wait:,.0f} seconds" if wait else ""
            reason = f"the endpoint answered with status {status}{asked}"
            raise Unreached(reason, said=said, wait=wait or 0)

    def _adapt(self, refusal: str) -> bool:
        """Change the parameter that was refused. False if there is nothing left to try."""
        effort = self._options.get("reasoning_effort")
        if "max_completion_tokens" in refusal and self._limit == "max_tokens":
            self._limit = "max_completion_tokens"
        elif "temperature" in refusal and "temperature" in self._options:
            del self._options["temperature"]
        elif effort == "none" and re.search(r"\bnone\b", refusal):
            self._options["reasoning_effort"] = "low"
        elif effort:  # not every server names the parameter that it does not know
            del self._options["reasoning_effort"]
        else:
            return False
        return True

    def _reply(self, body: bytes) -> Reply:
        try:
            done = msgspec.json.decode(body, type=_Completion)
        except msgspec.DecodeError as error:
            reason = "the endpoint's reply is not a chat completion"
            raise Failed(reason, said=self._error(body)) from error
        return Reply(
            "".join(choice.message.content or "" for choice in done.choices[:1]),
            done.usage.total_tokens if done.usage else None,
            any(choice.finish_reason == "length" for choice in done.choices[:1]),
        )

    def _error(self, body: bytes) -> str:
        """The endpoint's own words, without the key, which some repeat."""
        try:
            parsed = msgspec.json.decode(body)
        except (ValueError, msgspec.DecodeError):
            parsed = None
        match parsed:
            case (
                {"error": {"message": str(said)}}
                | [{"error": {"message": str(said)}}]
                | {"error": str(said)}
                | {"message": str(said)}
            ):
                pass
            case _:
                said = body.decode(errors="replace")
        return said.replace(key, "[masked]") if (key := self._key()) else said

    def _key(self) -> str | None:
        if not (name := self._settings.key_variable):
            return None
        if not (key := os.environ.get(name, "").strip()):
            raise Unreached("the variable that `key_variable` names is not set")
        return key

    def _fetch(self, request: object, deadline: float) -> _Response:
        import httpx2 as httpx

        settings, body = self._settings, b""
        headers = {"Authorization": f"Bearer {key}"} if (key := self._key()) else {}
        try:
            url = httpx.URL((settings.url or "").strip())
            path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
            with httpx.stream(
                "POST",
                url.copy_with(path=f"{path}/chat/completions"),
                json=request,
                headers=headers,
                timeout=max(deadline - time.monotonic(), 0.001),
                trust_env=url.host not in _LOOPBACK,  # this machine is reached without a proxy
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    # The client's own timeout starts anew with every chunk.
                    if time.monotonic() > deadline:
                        raise too_slow(settings)
                    if len(body) > LONGEST_REPLY:
                        raise Failed("the endpoint's reply is too long")
        except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
            raise Unreached("`url` is not an address such as http://localhost:11434/v1") from error
        except ImportError as error:
            raise Unreached("a SOCKS proxy is set, which needs the package `socksio`") from error
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unreached("the endpoint cannot be reached") from error
        except httpx.TimeoutException as error:
            raise too_slow(settings) from error
        except (httpx.HTTPError, ValueError) as error:
            raise Failed(f"the request failed ({type(error).__name__})") from error
        return _Response(response.status_code, body, response.headers.get("Retry-After", ""))


def _seconds(retry_after: str) -> float | None:
    """The header holds a number of seconds, or a date."""
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date and date[0] < 10_000 else None
