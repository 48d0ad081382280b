"""A reply, the ways in which one fails to come, and sending a prompt to a command."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from everlog import disk, display
from everlog.config import LanguageModelSettings

LONGEST_REPLY = 1 << 20  # bytes
_LONGEST_ERROR = 300  # characters


class Failed(Exception):
    """Why there is no reply, as a clause for a notice. What it quotes is masked."""

    def __init__(self, reason: str, *, said: str = "", wait: float = 0) -> None:
        """`said` is the model's own error, and `wait` the seconds that it asks to be left alone."""
        shown = display.masked_line(display.without_colours(said), _LONGEST_ERROR).rstrip(".")
        super().__init__(f"{reason}: {display.harmless(shown)}" if shown else reason)
        self.reason, self.wait = reason, wait


class Unreached(Failed):
    """The prompt never got to a model, so it cost nothing."""


class Reply(NamedTuple):
    text: str
    tokens: int | None = None  # of prompt and reply together, where the model counts them
    cut_short: bool = False  # at the limit of tokens


def run(settings: LanguageModelSettings, prompt: str, folder: Path) -> Reply:
    disk.make_folder(folder)
    try:
        process = subprocess.Popen(
            _arguments(settings.command or ""),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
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
            text, errors = process.communicate(prompt, settings.timeout)
        except subprocess.TimeoutExpired as error:
            raise too_slow(settings) from error
        finally:
            if process.returncode is None:
                _end(process)
    if process.returncode:
        # Claude Code prints its errors, such as a missing login, on standard output.
        said = (errors.strip() or text)[:LONGEST_REPLY]
        raise Failed(f"the command ended with status {process.returncode}", said=said)
    return Reply(text[:LONGEST_REPLY])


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


def too_slow(settings: LanguageModelSettings) -> Failed:
    return Failed(f"no reply came within {settings.timeout:g} seconds")
