"""Tools that list the standing facts, and add one that a quotation proves."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from everlog import Fact, Memory, display, secrets
from everlog.mcp import quote, reply
from everlog.mcp.briefing import Here
from everlog.mcp.caller import Caller, session_of
from everlog.mcp.reply import Reply
from everlog.mcp.tool import Paged, Tool


class Facts(Paged, kw_only=True):
    """The user's standing rules, decisions, preferences and to-dos, with their own words."""

    query: str = ""
    project: Here = ""
    limit: Annotated[int, Meta(ge=1)] = 30

    def run(self, memory: Memory, caller: Caller) -> Reply:
        found = memory.facts(
            self.project, caller.cwd, question=self.query, limit=self.count + 1, offset=self.offset
        )
        items = [_shown(memory, fact) for fact in found.facts]
        return reply.page(items, self.offset, self.count).with_notices(found.notices)


class Remember(Tool, kw_only=True):
    """Keep something that the user said or agreed to for later sessions. It is stored only if
    `quote` is in a message that they typed, or in your proposal that they then accepted.
    To close a finished to-do, give its id in `closes`, kind to-do, and its quotation.
    """

    read_only: ClassVar[bool] = False

    statement: Annotated[str, Meta(description="One line that stands alone, in their language")]
    kind: Literal["rule", "decision", "preference", "personal", "to-do"]
    quote: Annotated[str, Meta(description="Their sentence, copied exactly")]
    scope: Annotated[str, Meta(description="project or global")] = ""
    replaces: Annotated[list[str], Meta(description="Ids of facts that no longer hold")] = []
    closes: list[str] = []
    project: Here = ""

    def run(self, memory: Memory, caller: Caller) -> Reply:
        done = memory.remember(
            self.statement,
            kind=self.kind,
            quote=self.quote,
            scope=self.scope,
            replaces=self.replaces,
            closes=self.closes,
            project=self.project,
            cwd=caller.cwd,
            session=session_of(memory, caller),
        )
        items = [f"Remembered: {_shown(memory, done.fact)}"] if done.fact else []
        items += [f"No longer stands: {_shown(memory, fact)}" for fact in done.retired]
        items += [f"Near, and still stands: {_shown(memory, fact)}" for fact in done.near]
        advice = "If a near fact no longer holds, call again with its id in `replaces`."
        return reply.beside(Reply(notices=done.notices, more=advice if done.near else ""), items)


def _shown(memory: Memory, fact: Fact) -> str:
    def masked(record: str, span: tuple[int, int]) -> str:
        return secrets.mask_slice(memory.show(record, context=0).record.text, *span)

    author = f"worded by {fact.actor}" if fact.quotation else fact.actor
    labels = [display.moment(fact.ts, memory.zone), author, fact.kind]
    labels += [fact.project or "global", "pinned" if fact.pinned else ""]
    # A message may hold several facts, and `read` takes only the record's id.
    labels += [quote.id(fact.record), "" if fact.quotation else f"fact={fact.id}"]
    text = masked(fact.record, fact.span)
    if source := fact.quotation:
        said = quote.line(masked(source.record, source.span), 400)
        text += f"\n{source.label} ({quote.id(source.record)}): {said}"
    return quote.block(quote.title(*labels), text)
