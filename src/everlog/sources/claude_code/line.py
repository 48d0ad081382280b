"""One transcript line with its context, and the state that is carried between lines."""

from datetime import datetime

import msgspec

from everlog.records import Standing, make_id
from everlog.sources.builder import RecordBuilder
from everlog.sources.claude_code.files import session_of
from everlog.sources.contract import UNDATED, Json, Source
from everlog.sources.fields import UUID, dig, moment, string
from everlog.sources.qwen_code.entries import State as QwenState

CLIENT = "claude-code"


class Call(msgspec.Struct, array_like=True):
    """A tool call that waits for its result."""

    tool: str
    path: str | None = None
    echo: bool = False
    whole: bool = False  # it reads a file with no offset or limit
    about: str = ""  # how a refusal or an approval names it


class Queued(msgspec.Struct, array_like=True):
    """A message typed mid-turn that has not come back as a line of its own."""

    id: str
    ts: datetime
    text: str
    taken: bool = False


class State(msgspec.Struct):
    session: str | None = None
    cwd: str | None = None
    opened: datetime | None = None  # when the file was started, if its first dated line says
    dated: bool = False
    linked: bool = False  # its lines name their parents, so one with none starts afresh
    copying: bool = False  # the latest dated line was a copy of a parent's
    calls: dict[str, Call] = {}
    queue: list[Queued] = []
    backups: dict[str, str] = {}  # the latest backup of each tracked file
    tasks: dict[str, tuple[str, str]] = {}  # status and subject, by id
    counted: dict[str, dict[str, tuple[int, int, int]]] = {}  # tokens, by request and record
    qwen_code: QwenState = msgspec.field(default_factory=QwenState)


class Line(RecordBuilder):
    """Works out the session, time and author of one line, and builds its records."""

    def __init__(self, entry: Json, state: State, source: Source, nested: bool = False) -> None:
        self.entry, self.state, self.source = entry, state, source
        state.session = string(entry.get("sessionId")) or state.session
        state.cwd = string(entry.get("cwd")) or state.cwd
        # A file's first lines may name no session; the client names the file after it.
        self.session = state.session or session_of(source.path)
        self.ts = moment(entry.get("timestamp"), source.zone) or UNDATED
        if self.ts is not UNDATED and not state.dated:
            state.dated = True
            state.opened = self.ts if entry.get("type") == "queue-operation" else None

        # A fork copies its parent's lines. Where that shows, the parent's own line outranks it.
        copied = nested or (state.opened is not None and self.ts < state.opened)
        self._original: tuple[str, str] | None = None  # session and uuid, if it was renumbered
        self.renumbered: dict[str, str] = {}  # the id that the line's own uuid gives, by true id
        match entry.get("forkedFrom"):
            case {"sessionId": str(parent)}:
                self.session, copied = parent, True
                uuid = string(dig(entry, "forkedFrom", "messageUuid"))
                if uuid and entry.get("uuid") not in (None, uuid):
                    self._original = (parent, uuid)
        if self.ts is not UNDATED and not nested:
            state.copying = copied
        sidechain = entry.get("isSidechain")
        self.agent = (string(entry.get("agentId")) or "sidechain") if sidechain else None
        super().__init__(
            CLIENT,
            self.session,
            self.ts,
            model=model if isinstance(model := dig(entry, "message", "model"), str) else None,
            standing=Standing.COPY if copied else Standing.FIRST_HAND,
            cwd=state.cwd,
            branch=string(entry.get("gitBranch")),
            agent=self.agent,
        )

    def id(self, *block: object) -> str:
        """Make an id from the uuid of the line or its original, or else from session and time."""
        if uuid := self.entry.get("uuid"):
            own = _id(self.state.session, uuid, block)
            if self._original is None:
                return own
            original = _id(*self._original, block)
            self.renumbered[original] = own
            return original
        key = make_id(CLIENT, self.state.session, self.ts, self.entry.get("message"), *block)
        return make_id(key, self.source.occurrence(key))


def _id(session: str | None, uuid: object, block: tuple[object, ...]) -> str:
    if isinstance(uuid, str) and UUID.fullmatch(uuid):
        return make_id(CLIENT, uuid, *block)
    return make_id(CLIENT, session, uuid, *block)
