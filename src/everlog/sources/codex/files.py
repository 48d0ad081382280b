"""Where Codex keeps transcripts."""

import os
from pathlib import Path

from everlog.sources.client_folders import Folders
from everlog.sources.finder import Finder, prompt_history


def transcripts(known: Folders) -> list[Path]:
    return [
        Path(parent, name)
        for root in known["codex"]
        for folder in ("sessions", "archived_sessions")
        for parent, _, names in os.walk(root / folder)
        for name in names
        if name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))
    ]


FINDER = Finder(transcripts)
HISTORY = prompt_history("codex")
