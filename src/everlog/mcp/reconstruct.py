"""Tools for what happened to a project: its files, commits and problems."""

from datetime import tzinfo
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from everlog import Memory, Record, display, secrets
from everlog.errors import BadInput
from everlog.mcp import quote, reply
from everlog.mcp.briefing import Here
from everlog.mcp.caller import Caller
from everlog.mcp.reply import Reply
from everlog.mcp.tool import Count, Filtered, Paged, Tool

if TYPE_CHECKING:
    from everlog import Commit, Episode
    from everlog.replay.history import Change

# In characters. `read` gives any record whole.
_SHORT, _LONG = 300, 1500
_MOST_LISTED = 3

Moment = Annotated[str, Meta(description="A time, record id or commit hash. Default: the latest")]


class Status(Tool, kw_only=True):
    """Where a project stands: its branch, last commits, open problems, plan, to-do list, changed
    files and last exchange.
    """

    project: Here = ""

    def run(self, memory: Memory, caller: Caller) -> Reply:
        found, zone = memory.status(self.project or None, cwd=caller.cwd), memory.zone
        active = f"last active {display.moment(found.active, zone)}" if found.active else None
        items = [quote.title(found.project, found.root, active)]
        named = [("Branch", found.branch), ("Plan", found.plan), ("To do", found.todo)]
        for label, item in named:
            if item:
                title = f"{label}: {display.moment(item.ts, zone)} | {quote.id(item.id)}"
                items.append(quote.block(title, display.masked_start(item.text, _LONG)))
        for pull in found.pull_requests:
            title = f"Pull request: {display.moment(pull.ts, zone)} | {quote.id(pull.id)}"
            text = display.joined(" | ", pull.text, pull.state, pull.title)
            items.append(quote.block(title, display.masked_start(text, _SHORT)))
        items += [quote.record(said, zone, _LONG, "Last said") for said in found.exchange]
        if touched := [f"{quote.line(file.path)} ({file.changes})" for file in found.files]:
            items.append(quote.block("Files, with the number of changes:", "\n".join(touched)))
        items += [_commit(commit, zone) for commit in found.commits]
        items += [episode(problem, zone) for problem in found.open_episodes]
        shown = reply.page(items, 0).with_notices(found.notices)
        return shown._replace(more=shown.more and "`commits` and `episodes` give the rest.")


class Episodes(Filtered, kw_only=True):
    """Past problems, each with its error, the attempts that failed and the fix that worked. Ask
    before debugging an error that may have come up before. The latest first.
    """

    query: Annotated[str, Meta(description="Words of the error or fix")] = ""
    status: Annotated[str, Meta(description="open, resolved or closed")] = ""
    everything: Annotated[bool, Meta(description="Routine slips too")] = False
    limit: Annotated[int, Meta(ge=1)] = 5

    def run(self, memory: Memory, caller: Caller) -> Reply:
        found = memory.episodes(
            self.query,
            status=self.status or None,
            everything=self.everything,
            limit=self.count + 1,
            offset=self.offset,
            **self.filters,
        )
        return reply.page([episode(one, memory.zone) for one in found], self.offset, self.count)


class Commits(Filtered, kw_only=True):
    """Git commits made in past sessions, with the prompt that led to each. The latest first."""

    query: Annotated[str, Meta(description="A hash, #PR or words of the message")] = ""

    def run(self, memory: Memory, caller: Caller) -> Reply:
        found = memory.commits(self.query, limit=self.count + 1, offset=self.offset, **self.filters)
        return reply.page([_commit(one, memory.zone) for one in found], self.offset, self.count)


class Replay(Tool, kw_only=True):
    """A file's content at a past moment, rebuilt from recorded edits, even if it was never
    committed. Says whether it is exact, inferred, partial or unknown. offset counts characters.
    """

    path: str
    project: str = ""
    at: Moment = ""
    since: Annotated[str, Meta(description="Give the diff from this moment instead")] = ""
    session: str = ""
    lines: Annotated[str, Meta(description="Such as 40-45")] = ""
    offset: Count = 0

    def run(self, memory: Memory, caller: Caller) -> Reply:
        at, session = self.at or None, self.session or None
        if self.since and self.lines:
            raise BadInput("`lines` and `since` do not go together.")
        if self.since:
            diff = memory.diff(
                self.path,
                self.since,
                at,
                session,
                cwd=caller.cwd,
                project=self.project,
                masked=True,
            )
            states, status, text = [diff.before, diff.after], diff.status, diff.diff
        else:
            state = memory.replay(
                self.path,
                at,
                session,
                lines=self.lines,
                cwd=caller.cwd,
                project=self.project,
                masked=True,
            )
            states, status, text = [state], state.status, state.content
        times = " to ".join(display.moment(state.at, memory.zone) for state in states)
        title = quote.title(states[-1].path, times, status)
        notices = [
            notice for state in states for notice in (state.reason, *state.notices) if notice
        ]
        return reply.part(title, text or "", self.offset).with_notices(notices)


class FileHistory(Paged, kw_only=True):
    """The changes to a file, the latest first, each with its diff, prompt and reasoning. With
    `line`, the change that wrote that line.
    """

    path: str
    project: str = ""
    at: Moment = ""
    session: str = ""
    line: Count = 0

    def run(self, memory: Memory, caller: Caller) -> Reply:
        found = memory.history(
            self.path,
            self.at or None,
            self.session or None,
            line=self.line or None,
            limit=self.count,
            offset=self.offset,
            cwd=caller.cwd,
            project=self.project,
            masked=True,
        )
        items = [_change(change, memory.zone, found.path) for change in found.changes]
        shown = reply.page(items, self.offset, more=found.next_offset is not None)
        return shown.with_notices([f"File: {found.path}", *found.notices])


def episode(found: "Episode", zone: tzinfo) -> str:
    title = f"Problem ({found.status}): {quote.heading(found.problem, zone, found.project)}"
    error = secrets.mask_excerpt(found.problem.text, found.error)
    parts = [quote.block(title, display.masked_start(error, _LONG))]
    parts += _records(zone, ("Command", found.command))
    if found.attempts[_MOST_LISTED:]:
        parts.append(f"Earlier attempts left out: {len(found.attempts) - _MOST_LISTED}")
    for attempt in found.attempts[-_MOST_LISTED:]:
        label = "Dead end" if attempt.dead_end else "Tried"
        parts += _records(zone, *((label, change) for change in attempt.changes[:1]))
    if cause := found.cause:
        title = f"Cause, as the assistant stated it: {quote.id(cause.id)}"
        parts.append(quote.block(title, display.masked_start(cause.text, _LONG)))
    parts += _records(zone, ("Closed after", found.closed_by))
    if fix := found.fix:
        parts += _records(zone, ("Reasoning", fix.reasoning))
        parts += [quote.record(change, zone, 600, "Fix") for change in fix.changes[-_MOST_LISTED:]]
        if earlier := [display.short_id(change.id) for change in fix.changes[:-_MOST_LISTED]]:
            parts.append(quote.line(f"Earlier changes of the fix: {' '.join(earlier)}"))
        parts += _records(zone, ("Checked", fix.outcome))
    return "\n".join(parts)


def _commit(found: "Commit", zone: tzinfo) -> str:
    labels = [display.moment(found.ts, zone), found.operation, found.hash, found.branch, found.cwd]
    title = quote.title(*labels, found.rebased and f"later {found.rebased}", quote.id(found.id))
    message = quote.block(title, display.masked_start(found.message, _SHORT))
    return "\n".join([message, *_records(zone, ("Prompt", found.prompt))])


def _change(found: "Change", zone: tzinfo, path: str) -> str:
    what = "changed outside the record" if found.op == "outside" else found.op
    labels = [display.moment(found.ts, zone), what, found.client, quote.id(found.id)]
    labels += [f"perhaps by {quote.id(id)}" for id in found.suspects[:_MOST_LISTED]]
    if found.path != path:
        labels.append(f"in {quote.line(found.path)}")
    why = _records(zone, ("Prompt", found.prompt), ("Reasoning", found.reasoning))
    return "\n".join(
        [quote.block(" | ".join(labels), display.masked_start(found.diff, _LONG)), *why]
    )


def _records(zone: tzinfo, *labelled: tuple[str, Record | None]) -> list[str]:
    return [quote.record(record, zone, _SHORT, label) for label, record in labelled if record]
