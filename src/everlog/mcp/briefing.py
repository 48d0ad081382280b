"""Tools for the briefing and handoff notes. None of them changes a mark."""

from typing import Annotated, ClassVar

from msgspec import Meta

from everlog import Memory, display, secrets
from everlog.mcp import quote, reply
from everlog.mcp.caller import Caller, session_of
from everlog.mcp.reply import Reply
from everlog.mcp.tool import Filtered, Tool

Here = Annotated[str, Meta(description="Default: the current one")]


class Now(Tool, kw_only=True):
    """Where we are: the time, the user's topic marks and the latest topics in all their sessions.
    `briefing` adds the last handoff note, open work and the past days.
    """

    project: Here = ""
    briefing: bool = False

    def run(self, memory: Memory, caller: Caller) -> Reply:
        now = memory.now(project=self.project, cwd=caller.cwd)
        if not self.briefing:
            return Reply([secrets.mask(now.text)], now.notices)
        brief = memory.brief(project=self.project, cwd=caller.cwd)
        return Reply(
            [secrets.mask(now.text), secrets.mask(brief.text)], now.notices + brief.notices
        )


class Decisions(Filtered, kw_only=True):
    """What the user answered, refused, approved or accepted. The latest first."""

    query: str = ""

    def run(self, memory: Memory, caller: Caller) -> Reply:
        found = memory.decisions(
            self.query, limit=self.count + 1, offset=self.offset, **self.filters
        )
        items = []
        for one in found:
            labels = [display.moment(one.ts, memory.zone), one.project, quote.id(one.id)]
            labels.append(one.source and f"source {quote.id(one.source)}")
            items.append(quote.block(quote.title(*labels), one.sentence()))
        return reply.page(items, self.offset, self.count)


class Note(Tool, kw_only=True):
    """Save a handoff note that the next session in this project starts with: what was done, where
    things stand and what is left. Use it when asked to, or before unfinished work is put down.
    """

    read_only: ClassVar[bool] = False

    text: str
    project: Here = ""

    def run(self, memory: Memory, caller: Caller) -> Reply:
        session = session_of(memory, caller)
        saved = memory.note(
            self.text, role="assistant", session=session, cwd=caller.cwd, project=self.project
        )
        project = memory.show(saved.id, context=0).project
        return Reply(
            [f"Noted as {quote.id(saved.id)}, for {quote.line(project or 'every project')}."]
        )
