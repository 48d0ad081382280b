"""List sessions, each with its title and with how much happened in it."""

from contextlib import closing
from datetime import datetime

import msgspec

from everlog import display, secrets
from everlog.index import Index, fts, labels
from everlog.index.activity import Does, Shows
from everlog.index.projects import Project, Projects
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.records import LABEL, OWN_TYPES, Record, from_micros
from everlog.sources import client_syntax, formats, resuming
from everlog.text import excerpts
from everlog.text.vocabulary import FILLER

_TITLE = 100  # characters
_FEW = 200  # sessions
_READ = 2000  # characters of a text that its title is taken from
_TITLES = 5  # of the client's, the latest so many are tried
_SHARED = 0.8
_PROMPTS = 5  # among the first so many, one must be a request
_RESPONSES = ("answer", "approval", "refusal")
_GREETINGS = frozenset(["hi", "hey", "hello", "morning", "ok", "okay"])


class Tokens(msgspec.Struct):
    input: int
    output: int
    cached: int  # the part of the input that was read from the cache


class Session(msgspec.Struct):
    """The counts are of the records that the filters let through, subagents' included."""

    id: str | None
    client: str
    project: str | None
    start: datetime
    end: datetime
    records: int
    turns: int
    opening: str | None  # the first prompt, whole
    title: str | None  # as the user or else the client named it, or one masked line from it
    undated: bool  # its times are only those of the file that held it
    titled_by: str = "client"  # or "user", "request", "plan", "task" or "other"
    tool_calls: int = 0
    edits: int = 0  # tool calls that changed files
    tokens: Tokens | None = None  # None if the client logs none
    resume: str | None = None  # the command that continues it
    starred: bool = False
    tags: list[str] = []

    @property
    def figures(self) -> list[str]:
        """Its turns, tool calls, edits and tokens in words, as far as it has any."""
        counts = {"turn": self.turns, "tool call": self.tool_calls, "edit": self.edits}
        found = [display.count(number, noun) for noun, number in counts.items() if number]
        if self.tokens:
            sent, received = display.rounded(self.tokens.input), display.rounded(self.tokens.output)
            cached = (
                f" ({display.rounded(self.tokens.cached)} cached)" if self.tokens.cached else ""
            )
            found.append(f"{sent} tokens in{cached} and {received} out")
        return found or [display.count(self.records, "record")]


def latest(index: Index, scope: Scope, limit: int, offset: int) -> list[Session]:
    """The sessions with a record in the scope, the latest first and the undated last."""
    scope = scope.without_labels()
    rows = _aggregated(index, scope, limit, offset)
    known = Projects(index).by_place
    return [_session(index, known, scope, row) for row in rows]


def _aggregated(index: Index, scope: Scope, limit: int, offset: int) -> list[tuple[int, ...]]:
    if limit + offset <= _FEW and (since := _start_of_latest(index, scope, limit + offset)):
        scope = scope.where("r.session IN (SELECT session FROM records WHERE ts >= ?)", since)
    return index.rows(
        f"""SELECT session, min(ts), max(ts) AS last, count(*), sum(tier = {Tier.DIALOGUE}),
            sum(type = 'action'), min(r.n IN undated) AS loose
        FROM records r WHERE {scope.sql}
        GROUP BY session ORDER BY loose, last DESC LIMIT ? OFFSET ?""",
        *scope.values,
        limit,
        offset,
    )


def _start_of_latest(index: Index, scope: Scope, count: int) -> int | None:
    """A time since which so many sessions were active, so that older ones need no adding up."""
    dated, seen = scope.dated(), set()
    query = f"SELECT session, ts FROM records r WHERE {dated.sql} ORDER BY ts DESC"
    with closing(index.db.execute(query, dated.values)) as rows:
        for session, ts in rows:
            seen.add(session)
            if len(seen) >= count:
                return int(ts)
    return None


def tokens(index: Index, scope: Scope) -> Tokens | None:
    """The tokens of the scope's records, added up. None if none of them has a count."""
    sums = index.value(
        f"""SELECT sum(input), sum(output), sum(cached)
        FROM records r JOIN usage USING (n) WHERE {scope.sql}""",
        *scope.values,
    )
    return None if sums[0] is None else Tokens(*sums)


def given_title(index: Index, session: Scope) -> Record | None:
    """The name that the user gave the session of these records, or else the client's title."""
    for n in session.select(index, "session", "LIMIT 1"):
        if name := labels.of_session(index, n).name:
            return name
    return _client_title(index, session)


def title_line(title: Record) -> str:
    """A `given_title` for a model to read, masked and with who gave it."""
    whose = "The user's name for it" if title.type == LABEL else "The client's title"
    return f"{whose}: “{display.masked_line(title.text, 120)}”"


def _client_title(index: Index, session: Scope) -> Record | None:
    """The latest title that the client gave a session."""
    for title in session.where("r.kind = 'title'").latest(index, _TITLES, few=True):
        if title.text.strip() and not _is_anothers(index, session, title):
            return title
    return None


def _is_anothers(index: Index, session: Scope, title: Record) -> bool:
    """A title that names a message, its `leaf`, is mostly filed in another session's transcript.

    It counts as this session's only if the dialogue before it holds most of its words.
    """
    if "leaf" not in (title.data or ()):
        return False
    turns = session.dialogue().until(title.ts).first(index)
    said = set[str]().union(*(fts.subject_stems(turn.text[:_READ]) for turn in turns))
    own = fts.subject_stems(title.text)
    return not own or len(own & said) < _SHARED * len(own)


def _session(
    index: Index, known: dict[int, Project], scope: Scope, row: tuple[int, ...]
) -> Session:
    n, start, end, records, turns, tool_calls, undated = row
    whole, chosen = Scope().among("session", [n]), scope.among("session", [n])
    id = index.value("SELECT name FROM sessions WHERE n = ?", n) or None
    places = index.rows(
        "SELECT n, client FROM places WHERE session = ? ORDER BY client = ?, n", n, formats.OWN.name
    )
    names = [known[place].name for place, _ in places if place in known]
    prompts = whole.prompts().first(index, _PROMPTS)
    given = labels.of_session(index, n)
    title, titled_by = (given.name.text, "user") if given.name else _title(index, whole, prompts)
    edits = index.value(
        f"""SELECT count(*) FROM activity r
        WHERE {chosen.sql} AND does & {Does.EDITS:d} AND NOT shows & {Shows.ERROR:d}""",
        *chosen.values,
    )
    return Session(
        id=id,
        client=places[0][1],
        # The records that have no session may be of many projects.
        project=names[0] if names and (id or len(set(names)) == 1) else None,
        start=from_micros(start),
        end=from_micros(end),
        records=records,
        turns=turns,
        opening=prompts[0].text if prompts else None,
        title=title,
        undated=bool(undated),
        titled_by=titled_by,
        tool_calls=tool_calls,
        edits=edits,
        tokens=tokens(index, chosen),
        resume=resuming.advice(places[0][1], id) if id and turns else None,
        starred=given.starred,
        tags=given.listed,
    )


def _title(index: Index, session: Scope, prompts: list[Record]) -> tuple[str, str]:
    """The best title that a session offers, and where it comes from."""

    def first(condition: str) -> list[Record]:
        return session.where(condition).first(index, 1)

    if named := _client_title(index, session):
        return named.text, "client"
    requests = [prompt for prompt in prompts if is_request(prompt)][:1]
    # A session that opens with an approved plan is about that, whatever is asked later.
    for plan in first("r.type = 'meta' AND r.kind = 'plan'"):
        if not requests or plan.ts <= requests[0].ts:
            return _line(plan.text), "plan"
    if requests:
        return _line(requests[0].text), "request"
    if tasks := first("r.kind IN ('task', 'message')"):
        return _line(tasks[0].text), "task"
    if not first(f"r.type NOT IN {OWN_TYPES}"):
        return "Notes, marks and facts", "other"
    others = prompts or first("r.type = 'text'") or first("r.kind = 'command'")
    lines = (_line(record.text) for record in others or session.first(index, _PROMPTS))
    return next(filter(None, lines), "Untitled"), "other"


def is_request(prompt: Record) -> bool:
    """Whether a prompt says what is wanted, unlike a greeting, an answer or a bare command."""
    if prompt.kind in _RESPONSES:
        return False
    said = client_syntax.as_typed(prompt.text[:_READ]).casefold().split()
    words = {word.strip(".,!?") for word in said if any(map(str.isalpha, word))}
    return bool(words - FILLER - _GREETINGS) and not client_syntax.is_setting(prompt.text)


def _line(text: str) -> str:
    """The start of a text on one line or, if a heading stands at its start, that heading."""
    start = client_syntax.as_typed(display.without_colours(secrets.mask_slice(text, 0, _READ)))
    lines = [line for line in start.splitlines() if line.strip()]
    headings = [line[2:] for line in lines[:2] if line.startswith("# ")]
    return excerpts.one_line(headings[0] if headings else start, _TITLE)
