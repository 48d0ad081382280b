"""Tracks which thread a rollout's line belongs to, and the state carried between lines."""

from datetime import UTC, datetime, timedelta

import msgspec

from everlog.records import Standing, make_id
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import Json, Source
from everlog.sources.fields import UUID, dig, moment, remote, string

CLIENT = "codex"
# A copied history is written in one go, so a later line is the thread's own.
_COPYING = timedelta(seconds=1)


class Call(msgspec.Struct, array_like=True):
    tool: str
    path: str | None = None
    echo: bool = False
    failed: bool = False  # by the event that reported its end
    shown: int | None = None  # the length of the output that the model saw
    running: bool = False  # that output came before the command had ended
    questions: dict[str, str] = {}  # that it put to the user, by id


class Usage(msgspec.Struct):
    """The tokens of one turn so far."""

    id: str
    turn: str
    session: str | None
    agent: str | None
    ts: datetime | None = None
    cwd: str | None = None
    model: str | None = None
    requests: int = 0
    tokens: tuple[int, int, int] = (0, 0, 0)


class State(msgspec.Struct):
    thread: str | None = None
    session: str | None = None  # a subagent's is its parent's
    agent: str | None = None
    parent: str | None = None
    delegated: bool = False  # another program's agent writes the prompts
    own_from: int = 0  # the first ordinal that is no copy of the parent's
    copied_at: datetime | None = None  # set within an older rollout's copy of its parent
    turn: str | None = None
    cwd: str | None = None
    branch: str | None = None
    remote: str | None = None
    model: str | None = None
    roles: set[str] = set()  # that have spoken in response items, which their events only repeat
    prompts: list[str] = []  # the latest ids, for a rollback to count back through
    summarised: bool = False
    calls: dict[str, Call] = {}
    script: str | None = None  # the running `exec` call
    repeated: list[str] = []  # hashes of the outputs of the tools that it has called
    plan: str | None = None  # the title of the latest that was proposed
    usage: Usage | None = None
    total_tokens: tuple[int, int, int] | None = None  # as the latest event gave them
    exact_usage: bool = False  # each request has a `token_usage_record`


def begin(meta: Json, ts: datetime | None, state: State) -> None:
    """Read a `session_meta` line, which opens a thread or the copy of its parent's history."""
    thread = string(meta.get("id"))
    if thread and (thread == state.parent or state.copied_at or state.own_from):
        state.copied_at = None if state.own_from else ts
        return
    spawner = string(meta.get("parent_thread_id")) or string(
        dig(meta, "source", "subagent", "thread_spawn", "parent_thread_id")
    )
    state.thread, state.turn = thread, None
    started = dig(meta, "source", "subagent") or dig(meta, "source", "internal")
    state.agent = thread if spawner or started or meta.get("thread_source") == "subagent" else None
    state.delegated = meta.get("source") == "mcp" or meta.get("originator") == "Claude Code"
    state.session = (state.agent and (string(meta.get("session_id")) or spawner)) or thread
    state.parent = string(meta.get("forked_from_id")) or spawner
    start = meta.get("subagent_history_start_ordinal")
    state.own_from = start if isinstance(start, int) and 0 < start < 2**53 else 0
    state.cwd = string(meta.get("cwd")) or state.cwd
    state.branch = string(dig(meta, "git", "branch"))
    state.remote = remote(dig(meta, "git", "repository_url"))


class Line:
    def __init__(self, entry: Json, payload: Json, state: State, source: Source) -> None:
        self.state, self.source = state, source
        self._stamp = entry.get("timestamp")
        if payload.get("type") == "task_started":
            turn = string(payload.get("turn_id")) or ""
            state.turn = turn if UUID.fullmatch(turn) else None
        if state.copied_at and self._past_copy(state.copied_at):
            state.copied_at = None

    @property
    def ts(self) -> datetime | None:
        """The line's time, parsed on demand because most lines make no record."""
        return moment(self._stamp, self.source.zone)

    def _past_copy(self, copied_at: datetime) -> bool:
        turn, thread = _uuid_time(self.state.turn), _uuid_time(self.state.thread)
        if turn and thread:
            return turn >= thread
        return (ts := self.ts) is not None and ts - copied_at > _COPYING

    def builder(self, standing: Standing = Standing.FIRST_HAND) -> RecordBuilder:
        state = self.state
        shared = {"cwd": state.cwd, "branch": state.branch, "remote": state.remote}
        session, ts, agent = state.session, self.ts, state.agent
        copy = state.copied_at is not None
        if copy:
            # The copy has the time of copying. The turn's id tells when it really began.
            session, ts, agent = state.parent, _uuid_time(state.turn) or ts, None
            standing = Standing.COPY
        return RecordBuilder(
            CLIENT,
            session,
            ts,
            model=state.model,
            standing=standing,
            agent=agent,
            ts_inferred=copy,
            **shared,
        )

    def id(self, kind: str, text: str, channel: str = "") -> str:
        """Make an id that is the same for a message, for its event and for its copy in a fork."""
        key = make_id(CLIENT, self.state.turn or self._thread(), kind, text)
        return make_id(key, self.source.occurrence(f"{key}{channel}{self.state.thread}"))

    def call_id(self, call: str, type: str) -> str:
        # Some model servers number their calls, and start again in each turn.
        scope = None if len(call) >= 24 else self.state.turn or self._thread()
        return make_id(CLIENT, scope, call, type)

    def _thread(self) -> str | None:
        return self.state.parent if self.state.copied_at else self.state.thread


def _uuid_time(id: str | None) -> datetime | None:
    """The time in a version 7 UUID."""
    if id and UUID.fullmatch(id) and id[14] == "7":
        return moment(int(id[:8] + id[9:13], 16), UTC)
    return None
