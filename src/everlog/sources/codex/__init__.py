"""Codex. docs/sources.md says what each kind of line becomes."""

import os
from pathlib import Path

from everlog.sources.codex import entries
from everlog.sources.codex.thread import CLIENT, State
from everlog.sources.contract import Adapter
from everlog.sources.fields import cwds


def transcripts() -> list[Path]:
    root = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    return [
        Path(parent, name)
        for folder in ("sessions", "archived_sessions")
        for parent, _, names in os.walk(root / folder)
        for name in names
        if name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))
    ]


ADAPTER = Adapter(
    CLIENT,
    version=1,
    recognises=entries.recognises,
    state=State,
    parse=entries.parse,
    transcripts=transcripts,
    folders=lambda data: cwds(data) or entries.ENVIRONMENT.findall(data.decode("utf-8", "replace")),
)
