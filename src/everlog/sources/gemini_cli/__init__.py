"""Gemini CLI. docs/sources.md says what each kind of line becomes."""

from everlog.sources.contract import Adapter
from everlog.sources.gemini_cli import entries, files

ADAPTER = Adapter(
    entries.CLIENT,
    version=1,
    recognises=entries.recognises,
    state=entries.State,
    parse=entries.parse,
    transcripts=files.transcripts,
    companions=files.companions,
    sidecar_key=files.sidecar_key,
    folders=files.folders,
    workspace=files.workspace,
)
