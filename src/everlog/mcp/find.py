"""Tools that find and read what was said."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Annotated

from msgspec import Meta

from everlog import Answer, Memory, display
from everlog.errors import BadInput
from everlog.mcp import quote, reconstruct, reply
from everlog.mcp.caller import Caller, session_of
from everlog.mcp.reply import Reply
from everlog.mcp.tool import Count, Filtered
from everlog.origin import Origin

_NEIGHBOUR = 200  # characters
_MOST_NEIGHBOURS = 5
_RESUMING = (
    "The user can continue one from a terminal: `everlog resume SESSION`, "
    "or with `--in CLIENT` in another assistant."
)
_TURN = 2000  # characters of each record in a session's timeline
# A turn that is younger than this is still in the model's context.
_FRESH = timedelta(minutes=2)

Context = Annotated[Count, Meta(description="Records to show on each side")]
Type = Annotated[str, Meta(description="Only text, thinking, action, result or note")]


class Recall(Filtered, kw_only=True):
    """Find what was said in past conversations, by time, words and meaning. Keep the user's time
    words in the query ("webhook fix last Tuesday", "what did we do yesterday"). Covers all projects
    unless one is named. Gives dated verbatim excerpts with ids; "…" marks a cut, which `read`
    expands. since/until take a date or a phrase, in every tool.
    """

    query: str
    also: Annotated[
        list[str], Meta(max_length=5, description="Other phrasings, or a guess at the answer")
    ] = []
    session: str = ""
    type: Type = ""
    actor: Annotated[str, Meta(description="Only user, assistant or a name")] = ""

    def run(self, memory: Memory, caller: Caller) -> Reply:
        filters = self.filters | {"session": self.session, "type": self.type, "actor": self.actor}
        asking = None if self.since or self.until else _asking(memory, caller)
        if asking:
            # The prompt that led to this call would be its best hit, and hide a weak match.
            filters["until"] = asking
        answer = memory.recall(
            self.query,
            also=self.also,
            limit=self.count,
            offset=self.offset,
            mode="auto",
            order="rank",
            cwd=caller.cwd,
            **filters,
        )
        if answer.window and answer.window.end == asking:
            answer.window = None
        items = [quote.hit(hit, memory.zone) for hit in answer.hits]
        # The budget drops the weakest, and what stays is shown by exchange, in the order of time.
        found = _page(answer, items, self.offset, memory.zone)
        kept = Answer(sorted(answer.hits[: len(found.items)], key=lambda hit: hit.ts))
        exchanges = [
            "\n".join(quote.hit(hit, memory.zone, follows=hit is not hits[0]) for hit in hits)
            for hits in kept.exchanges
        ]
        found = found._replace(items=exchanges)
        episodes = [reconstruct.episode(e, memory.zone) for e in answer.episodes]
        return reply.beside(found, episodes)


class Search(Filtered, kw_only=True):
    """Find the latest records that hold an exact text, such as an error, path, command or name,
    in any letter case. Covers tool calls and their output too.
    """

    text: str
    context: Context = 0
    session: str = ""
    type: Type = ""
    origin: Annotated[str, Meta(description=f"Only from {', '.join(Origin)}")] = ""

    def run(self, memory: Memory, caller: Caller) -> Reply:
        filters = self.filters | {"session": self.session, "type": self.type, "origin": self.origin}
        answer = memory.search(self.text, limit=self.count, offset=self.offset, **filters)
        latest_first = [
            _surrounded(memory, hit.id, quote.hit(hit, memory.zone), self.context)
            for hit in reversed(answer.hits)
        ]
        found = _page(answer, latest_first, self.offset, memory.zone)
        return found._replace(items=found.items[::-1])


class Read(Filtered, kw_only=True):
    """Read one whole record by `id` (offset counts characters), or else a session or period in
    order (offset counts records).
    """

    id: str = ""
    session: str = ""
    context: Context = 0
    everything: Annotated[bool, Meta(description="Thinking and tools too, not just dialogue")] = (
        False
    )
    limit: Annotated[int, Meta(ge=1)] = 50

    def run(self, memory: Memory, caller: Caller) -> Reply:
        if self.id:
            return self._record(memory)
        if not (self.session or any(self.filters.values())):
            raise BadInput("Give an id, a session, a project or a period; `sessions` lists some.")
        filters = self.filters | {"session": self.session}
        answer = memory.timeline(
            limit=self.count, offset=self.offset, everything=self.everything, **filters
        )
        items, session = [], None
        for n, hit in enumerate(answer.hits):
            placed = not n or hit.session != session
            title = quote.heading(hit, memory.zone, hit.project, placed=placed)
            items.append(quote.block(title, display.masked_start(hit.text, _TURN)))
            session = hit.session
        return _page(answer, items, self.offset, memory.zone)

    def _record(self, memory: Memory) -> Reply:
        shown = memory.show(self.id, context=0)
        found, title = shown.record, quote.heading(shown.record, memory.zone, shown.project)
        room = reply.ROOM // 3 if self.context else reply.ROOM  # the neighbours need theirs
        cut = reply.part(title, found.text, self.offset, room)
        return cut._replace(items=[_surrounded(memory, found.id, cut.items[0], self.context)])


class Sessions(Filtered, kw_only=True):
    """List sessions, the latest first, with titles and counts; or list the projects."""

    projects: bool = False

    def run(self, memory: Memory, caller: Caller) -> Reply:
        if self.projects:
            if any(self.filters.values()):
                raise BadInput("`projects` lists them all, and takes no filter.")
            roots = memory.stats().projects.items()
            items = [
                f"{quote.line(root)}: {display.count(count, 'record')}" for root, count in roots
            ]
            return reply.page(items[self.offset :], self.offset)
        items = []
        found = memory.sessions(limit=self.count + 1, offset=self.offset, **self.filters)
        for one in found:
            span = "undated" if one.undated else display.span(one.start, one.end, memory.zone)
            labels = [span, one.client, one.project, ", ".join(one.figures)]
            labels += ["starred" if one.starred else None, *(f"tag: {tag}" for tag in one.tags)]
            texts = [one.title, one.opening if one.titled_by in ("client", "user") else None]
            about = "\n".join(quote.line(text) for text in texts if text)
            items.append(quote.block(quote.title(*labels, one.id and f"session={one.id}"), about))
        advice = [_RESUMING] if any(one.resume for one in found) else []
        return reply.page(items, self.offset, self.count).with_notices(advice)


def _asking(memory: Memory, caller: Caller) -> datetime | None:
    """When the user gave the caller the prompt that it is working on, if that was just now."""
    session = session_of(memory, caller)
    said = [
        record.ts
        for record in memory.records(
            since=datetime.now(UTC) - _FRESH, origin=Origin.HUMAN, type="text"
        )
        if caller.client.startswith(record.client) and session in (None, record.session)
    ]
    return max(said, default=None)


def _surrounded(memory: Memory, id: str, item: str, context: int) -> str:
    if not context:
        return item
    near = memory.show(id, context=min(context, _MOST_NEIGHBOURS))
    before = [quote.record(other, memory.zone, _NEIGHBOUR, "before") for other in near.before]
    after = [quote.record(other, memory.zone, _NEIGHBOUR, "after") for other in near.after]
    return "\n".join([*before, item, *after])


def _page(answer: Answer, items: list[str], offset: int, zone: tzinfo) -> Reply:
    notices = [f"Window: {display.span(*answer.window, zone)} ({zone})."] if answer.window else []
    # The budget may end a page earlier than the library did, so its count is left out.
    notices += answer.caveats if answer.hits else answer.notices
    return reply.page(items, offset, more=answer.next_offset is not None).with_notices(notices)
