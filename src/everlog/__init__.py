"""A local memory for AI assistants that keeps every word. Start with `Memory`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from everlog.errors import Error

if TYPE_CHECKING:
    from everlog.archive.restore import Restored
    from everlog.asynchronous import AsyncMemory
    from everlog.backup import Backup
    from everlog.briefing.brief import Briefing
    from everlog.briefing.context import TurnContext
    from everlog.briefing.marks import Mark
    from everlog.briefing.recent import Now
    from everlog.commits import Commit
    from everlog.curation.api import Curation
    from everlog.decisions import Decision
    from everlog.embedding import Embedded
    from everlog.episodes.episodes import Episode
    from everlog.facts.fact import Fact, Facts, Remembered
    from everlog.forget.report import Forgotten
    from everlog.index.browse import Context, Stats
    from everlog.index.filters import Filters
    from everlog.index.overview import Conversation
    from everlog.index.sessions import Session
    from everlog.index.usage import TokenUse
    from everlog.ingest.report import Report
    from everlog.integrity.verify import Verified
    from everlog.memory import Memory
    from everlog.recall.answer import Answer, Hit, Run
    from everlog.recall.commands import Command
    from everlog.records import Record
    from everlog.replay.history import History
    from everlog.replay.states import FileDiff, FileState
    from everlog.resume.api import Resumption
    from everlog.secrets.listing import Secret
    from everlog.status import Status

__all__ = [
    "Answer", "AsyncMemory", "Backup", "Briefing", "Command", "Commit", "Context", "Conversation",
    "Curation", "Decision", "Embedded", "Episode", "Error", "Fact", "Facts", "FileDiff",
    "FileState", "Filters", "Forgotten", "History", "Hit", "Mark", "Memory", "Now", "Record",
    "Remembered", "Report", "Restored", "Resumption", "Run", "Secret", "Session", "Stats", "Status",
    "TokenUse", "TurnContext", "Verified",
]  # fmt: skip

# Each is loaded on first use, so that importing the package costs next to nothing.
_EXPORTS = {
    "everlog.archive.restore": ["Restored"],
    "everlog.asynchronous": ["AsyncMemory"],
    "everlog.backup": ["Backup"],
    "everlog.briefing.context": ["TurnContext"],
    "everlog.briefing.brief": ["Briefing"],
    "everlog.briefing.marks": ["Mark"],
    "everlog.briefing.recent": ["Now"],
    "everlog.commits": ["Commit"],
    "everlog.decisions": ["Decision"],
    "everlog.embedding": ["Embedded"],
    "everlog.episodes.episodes": ["Episode"],
    "everlog.curation.api": ["Curation"],
    "everlog.facts.fact": ["Fact", "Facts", "Remembered"],
    "everlog.forget.report": ["Forgotten"],
    "everlog.index.browse": ["Context", "Stats"],
    "everlog.index.sessions": ["Session"],
    "everlog.index.filters": ["Filters"],
    "everlog.index.overview": ["Conversation"],
    "everlog.index.usage": ["TokenUse"],
    "everlog.ingest.report": ["Report"],
    "everlog.integrity.verify": ["Verified"],
    "everlog.memory": ["Memory"],
    "everlog.recall.answer": ["Answer", "Hit", "Run"],
    "everlog.recall.commands": ["Command"],
    "everlog.records": ["Record"],
    "everlog.replay.history": ["History"],
    "everlog.replay.states": ["FileDiff", "FileState"],
    "everlog.resume.api": ["Resumption"],
    "everlog.secrets.listing": ["Secret"],
    "everlog.status": ["Status"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'everlog' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
