"""Cursor: its agent's transcripts, and the conversation rows of the editor's database."""

from everlog.sources.contract import Adapter
from everlog.sources.cursor import entries, files

ADAPTER = Adapter(
    entries.CLIENT,
    version=1,
    recognises=entries.recognises,
    state=entries.State,
    parse=entries.parse,
    transcripts=files.transcripts,
    folders=files.folders,
    workspace=files.workspace,
    database=files.conversations,
    repeats=True,
)
