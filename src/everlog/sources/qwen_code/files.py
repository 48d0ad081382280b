"""Where Qwen Code keeps transcripts."""

from collections.abc import Iterator
from pathlib import Path

from everlog.sources.client_folders import Folders
from everlog.sources.fields import UUID
from everlog.sources.finder import Finder


def transcripts(known: Folders) -> list[Path]:
    """Its logs of other things, such as `ID.ledger.jsonl`, lie in the same folders."""
    found = (path for root in known["qwen-code"] for path in root.glob("projects/*/chats/*.jsonl"))
    return sorted(path for path in found if UUID.fullmatch(path.stem.lower()))


def companions(transcript: Path) -> Iterator[tuple[Path, None]]:
    """List the transcripts of a session's subagents."""
    if transcript.parent.name == "chats":
        folder = transcript.parent.parent / "subagents" / transcript.stem
        yield from ((path, None) for path in sorted(folder.glob("agent-*.jsonl")))


FINDER = Finder(transcripts, companions)
