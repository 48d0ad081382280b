"""Send a prompt to an OpenAI-compatible endpoint, or to a command."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from everlog import disk
from everlog.config import LanguageModelSettings

_LONGEST_REPLY = 1 << 20  # bytes
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Failed(Exception):
    """Why there is no reply, as a clause for a notice. It never quotes a prompt or a key."""


class Unreached(Failed):
    """The prompt never got to a model, so it cost nothing."""


class Reply(NamedTuple):
    text: str
    tokens: int | None = None  # of prompt and reply together, where the model counts them


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Usage(msgspec.Struct):
    total_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def post(settings: LanguageModelSettings, prompt: str, max_tokens: int) -> Reply:
    request = {
        "model": settings.model or "default",
        "messages": [{"role": "user", "content": prompt}],
        "max_tokens": max_tokens,
        "temperature": 0,
    }
    try:
        done = msgspec.json.decode(_fetch(settings, request), type=_Completion)
    except msgspec.DecodeError as error:
        raise Failed("the endpoint's reply is not a chat completion") from error
    text = "".join(choice.message.content or "" for choice in done.choices[:1])
    return Reply(text, done.usage.total_tokens if done.usage else None)


def _fetch(settings: LanguageModelSettings, request: object) -> bytes:
    import httpx2 as httpx

    headers = {}
    if name := settings.key_variable:
        if not (key := os.environ.get(name, "").strip()):
            raise Unreached("the variable that `key_variable` names is not set")
        headers["Authorization"] = f"Bearer {key}"
    deadline, body = time.monotonic() + settings.timeout, b""
    try:
        url = httpx.URL((settings.url or "").strip())
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        with httpx.stream(
            "POST",
            url.copy_with(path=f"{path}/chat/completions"),
            json=request,
            headers=headers,
            timeout=settings.timeout,
            trust_env=url.host not in _LOOPBACK,  # what is meant for this machine takes no proxy
        ) as response:
            if not response.is_success:
                raise Unreached(f"the endpoint answered with status {response.status_code}")
            for chunk in response.iter_bytes():
                body += chunk
                # The client's own timeout starts anew with every chunk.
                if time.monotonic() > deadline:
                    raise _too_slow(settings)
                if len(body) > _LONGEST_REPLY:
                    raise Failed("the endpoint's reply is too long")
    except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
        raise Unreached("`url` is not an address such as http://localhost:11434/v1") from error
    except ImportError as error:
        raise Unreached("a SOCKS proxy is set, which needs the package `socksio`") from error
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise Unreached("the endpoint cannot be reached") from error
    except httpx.TimeoutException as error:
        raise _too_slow(settings) from error
    except (httpx.HTTPError, ValueError) as error:
        raise Failed(f"the request failed ({type(error).__name__})") from error
    return body


def run(settings: LanguageModelSettings, prompt: str, folder: Path) -> Reply:
    disk.make_folder(folder)
    try:
        process = subprocess.Popen(
            _arguments(settings.command or ""),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | {"EVERLOG_HOOKS": "off", "EVERLOG_LLM": "off", "PWD": str(folder)},
            start_new_session=True,
            encoding="utf-8",
            errors="replace",
        )
    except (OSError, ValueError) as error:
        raise Unreached(f"the command cannot be started ({error})") from error
    with process:
        try:
            text, _ = process.communicate(prompt, settings.timeout)
        except subprocess.TimeoutExpired as error:
            raise _too_slow(settings) from error
        finally:
            if process.returncode is None:
                _end(process)
    if process.returncode:
        raise Failed(f"the command ended with status {process.returncode}")
    return Reply(text[:_LONGEST_REPLY])


def split(command: str | tuple[str, ...]) -> list[str]:
    """A command's words, empty ones included. A backslash is part of a path on Windows."""
    if isinstance(command, str):
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    return list(command)


def _arguments(command: str | tuple[str, ...]) -> list[str]:
    """No shell is involved, and on Windows `claude` is a .cmd file."""
    program, *rest = split(command) or [""]
    program = os.path.expanduser(program)  # noqa: PTH111 - pathlib would turn "" into "."
    return [shutil.which(program) or program, *rest]


def _end(process: "subprocess.Popen[str]") -> None:
    """End the command together with whatever it has started."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _too_slow(settings: LanguageModelSettings) -> Failed:
    return Failed(f"no reply came within {settings.timeout:g} seconds")
