"""Claude Code. docs/sources.md says what each kind of line becomes."""

from everlog.sources.claude_code import entries, files
from everlog.sources.claude_code.line import CLIENT, State
from everlog.sources.contract import Adapter
from everlog.sources.fields import cwds

ADAPTER = Adapter(
    CLIENT,
    version=1,
    recognises=entries.recognises,
    state=State,
    parse=entries.parse,
    transcripts=files.transcripts,
    companions=files.companions,
    sidecar_key=files.sidecar_key,
    folders=cwds,
)
