"""Who is calling: the client, its project and its session."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from everlog import Memory, Record
from everlog.errors import BadInput, NotFound
from everlog.folders import portable, within

# A session that is calling has said or done something in this time.
_ACTIVE = timedelta(minutes=10)
_STEPS = ("text", "thinking", "action", "result")


class Caller(NamedTuple):
    client: str  # as it calls itself, such as "codex-mcp-client"
    cwd: Path | None  # the client's workspace. An app may have none.
    started: datetime  # when the server did
    session: str | None = None  # if the call names it
    first_session: str | None = None  # the one that started the server, and may have ended since
    call: str | None = None  # the id under which the client logs this call


def session_of(memory: Memory, caller: Caller) -> str | None:
    """The calling session. A server outlives `/clear`, so the transcripts have to tell."""
    if caller.session:
        return caller.session
    recent = [
        record
        for record in memory.records(since=datetime.now(UTC) - _ACTIVE)
        if record.type in _STEPS and record.session and caller.client.startswith(record.client)
    ]
    if logged := [record for record in recent if caller.call and record.call == caller.call]:
        return logged[-1].session
    first = caller.first_session
    if own := [record.ts for record in recent if record.session == first]:
        since = own[-1]
    elif first and not _is_known(memory, first):
        since = caller.started
    else:
        since = None
    # A session that ran beside the first one is another window's, and not its successor.
    beside = {record.session for record in recent if since and record.ts <= since}
    later = [r for r in recent if r.session not in beside and _is_near(r, caller.cwd)]
    return later[-1].session if later else first


def _is_known(memory: Memory, session: str) -> bool:
    try:
        return bool(memory.timeline(session=session, limit=1).hits)
    except (NotFound, BadInput):
        return False


def _is_near(record: Record, cwd: Path | None) -> bool:
    return not (record.cwd and cwd) or within(portable(record.cwd), portable(str(cwd)))
