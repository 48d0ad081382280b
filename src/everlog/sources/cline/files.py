"""Where Cline keeps a session: in a folder of JSON documents, each of which it rewrites whole.

`ID.json` describes the session, `ID.messages.json` has its messages, and `ID.compaction.json` what
the model is given in their place. Any other `*.messages.json` is a subagent's.
"""

from collections.abc import Iterator
from pathlib import Path

from everlog.sources.client_folders import Folders
from everlog.sources.fields import cwds
from everlog.sources.finder import Finder

_MESSAGES = ".messages.json"


def transcripts(known: Folders) -> list[Path]:
    return [path for root in known["cline"] for path in root.glob("sessions/*/*.json")]


def companions(transcript: Path) -> Iterator[tuple[Path, str | None]]:
    if transcript.name == transcript.parent.name + _MESSAGES:
        others = sorted(transcript.parent.glob("*.json"))
        yield from ((path, None) for path in others if path != transcript)


def workspace(transcript: Path) -> str | None:
    description = transcript.parent / f"{transcript.parent.name}.json"
    return next(iter(cwds(description.read_bytes())), None) if description.is_file() else None


FINDER = Finder(transcripts, companions)
