"""Where Claude Code keeps transcripts and their sidecars."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath, PureWindowsPath

from everlog.sources.client_folders import Folders
from everlog.sources.fields import UUID
from everlog.sources.finder import Finder, prompt_history
from everlog.text.regex import Regex

_SIDECAR = Regex(
    r"""(?:^|/)(
        [^/]+/tool-results/.+
      | file-history/[^/]+/[^/]+@v\d+
      | [^/]+/subagents/.*\.(?:meta\.json|record)
    )$""",
    re.VERBOSE,
)
_SAVED_OUTPUT = Regex(r"([^/\\\n]+)[/\\]tool-results[/\\]([^/\\\s]+)")


def transcripts(known: Folders) -> list[Path]:
    return [path for root in known["claude-code"] for path in root.glob("projects/*/*.jsonl")]


def companions(transcript: Path) -> Iterator[tuple[Path, str | None]]:
    """List a transcript's sidecars and subagents by folder. No path inside it is followed."""
    # Most transcripts have none, and making paths would take longer than finding that out.
    session = str(transcript).removesuffix(transcript.suffix)
    backups = f"{transcript.parent.parent.parent}/file-history/{transcript.stem}"
    for folder in filter(
        os.path.isdir, (f"{session}/tool-results", f"{session}/subagents", backups)
    ):
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in sorted(names)):
                key = _key(path)
                if (key or path.suffix == ".jsonl") and not path.is_symlink():
                    yield path, key


def session_of(path: str) -> str | None:
    found = UUID.search(PureWindowsPath(path).name)  # which reads both kinds of separator
    return found[0] if found else None


def sidecar_key(path: PurePath) -> str | None:
    """Recognise a sidecar without its transcript, by the session id in its path."""
    key = _key(path)
    return key if key and UUID.search(key) else None


def _key(path: PurePath) -> str | None:
    found = _SIDECAR.search(path.as_posix())
    return found[1] if found else None


def output_key(notice: str) -> str | None:
    """The sidecar that a `<persisted-output>` notice points to."""
    found = _SAVED_OUTPUT.search(notice, 0, 1000)
    return f"{found[1]}/tool-results/{found[2]}" if found else None


def backup_key(session: str, name: str) -> str:
    return f"file-history/{session}/{name}"


FINDER = Finder(transcripts, companions)
HISTORY = prompt_history("claude-code")
