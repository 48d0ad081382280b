"""Write the user's choice of a language model into `config.toml`."""

import shutil
from pathlib import Path

from everlog import config, disk, paths
from everlog.install import toml
from everlog.llm.agents import TOOLLESS_COMMAND

OLLAMA = "http://localhost:11434/v1"
_LOCAL_TIMEOUT = 180  # seconds; a laptop reads a long session slowly


def is_chosen(home: Path) -> bool:
    settings = config.load(home).llm
    return bool(settings.url or settings.command)


def has_claude_code() -> bool:
    """Claude Code is the only client that can be started without tools."""
    return shutil.which("claude") is not None


def use_claude_code(home: Path) -> None:
    _write(home, command=TOOLLESS_COMMAND)


def use_endpoint(home: Path, url: str, model: str) -> None:
    _write(home, url=url, model=model, timeout=_LOCAL_TIMEOUT)


def _write(home: Path, **settings: object) -> None:
    path = (home / paths.CONFIG).resolve()
    text = path.read_text("utf-8-sig") if path.exists() else ""
    for key, value in settings.items():
        text = toml.put(text, ("llm", key), value)
    disk.replace(path, text.encode())
