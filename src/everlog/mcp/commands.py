"""The tool that tells how something was run before."""

from datetime import tzinfo
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from everlog import Memory, Run, display
from everlog.mcp import quote, reply
from everlog.mcp.caller import Caller
from everlog.mcp.reply import Reply
from everlog.mcp.tool import Filtered

if TYPE_CHECKING:
    from everlog import Command


class Commands(Filtered, kw_only=True):
    """How something was run before ("e2e tests", "deploy"): shell commands, with the last form
    that succeeded and how often each ran.
    """

    query: str = ""
    looks: Annotated[bool, Meta(description="Also cat, grep, git log and the like")] = False
    limit: Annotated[int, Meta(ge=1)] = 5

    def run(self, memory: Memory, caller: Caller) -> Reply:
        found = memory.commands(
            self.query,
            looks=self.looks,
            limit=self.count + 1,
            offset=self.offset,
            cwd=caller.cwd,
            **self.filters,
        )
        return reply.page([_command(one, memory.zone) for one in found], self.offset, self.count)


def _command(found: "Command", zone: tzinfo) -> str:
    runs = [_run(label, run, zone) for label, run in found.shown]
    return "\n".join([quote.title(found.name, found.project, found.tally), *runs])


def _run(label: str, run: Run, zone: tzinfo) -> str:
    return quote.block(
        f"{label}: {display.moment(run.ts, zone)} | {quote.id(run.id)}", quote.run(run)
    )
