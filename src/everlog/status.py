"""Where a project stands: what was last said, planned, changed and committed, and what is open."""

import difflib
import re
from datetime import datetime
from itertools import islice
from pathlib import Path

import msgspec

from everlog import commits
from everlog.commits import Commit
from everlog.episodes import episodes
from everlog.episodes.episodes import Episode
from everlog.errors import NotFound
from everlog.index import Index, numbers, projects
from everlog.index.activity import Does, Shows, calls, full_path
from everlog.index.projects import Project
from everlog.index.scope import Scope
from everlog.records import Record, from_micros, micros

_SESSIONS = 5  # the latest so many say what is open and which files were touched
_LISTED = 5
_FILES = 10
_PULL_REQUEST = re.compile(r"https://\S+/pull/\d+")


class Item(msgspec.Struct):
    """Something verbatim, with the record that it comes from."""

    text: str
    id: str
    ts: datetime


class Touched(msgspec.Struct):
    path: str
    changes: int
    id: str  # of the last change
    ts: datetime


class Status(msgspec.Struct, kw_only=True):
    """Lists come latest first, but for the exchange."""

    project: str
    root: str
    active: datetime | None = None  # the time of the last record
    branch: Item | None = None
    commits: list[Commit] = []
    pull_requests: list[Item] = []
    open_episodes: list[Episode] = []
    plan: Item | None = None
    todo: Item | None = None  # `[ ]`, `[~]` or `[x]` and an item on each line
    files: list[Touched] = []
    exchange: list[Record] = []  # the last prompt, and the last reply to it
    notices: list[str] = []


def status(index: Index, wanted: str | None, cwd: Path, now: datetime) -> Status:
    known = projects.by_place(index)
    keys = _named(index, known, wanted, cwd)
    places = [n for n, project in known.items() if project.key in keys]
    until = micros(now)
    last = index.rows(
        f"""SELECT n, session, (SELECT ts FROM records WHERE session = p.session AND place = p.n
            AND ts <= ? ORDER BY ts DESC LIMIT 1) AS last
        FROM places p WHERE n IN {numbers(places)} ORDER BY last DESC""",
        until,
    )
    project = known[last[0][0]]
    found = Status(project=project.name, root=project.root)
    if others := sorted({known[n].root for n in places if known[n].key != project.key}):
        found.notices.append(f"This is the latest match; the name also fits {', '.join(others)}.")
    last = [row for row in last if known[row[0]].key == project.key and row[2] is not None]
    if not last:
        found.notices.append("Nothing had happened in this project by then.")
        return found

    scope = Scope().among("place", [row[0] for row in last]).where("r.ts <= ?", until)
    sessions = list(dict.fromkeys(row[1] for row in last))[:_SESSIONS]
    recent = scope.among("session", sessions)
    done = scope.where("done <= ?", until)
    found.active = from_micros(last[0][2])
    # A session may step out of the project, to try something in a scratch repository.
    cwds = index.column(f"SELECT cwd FROM places WHERE n IN {numbers(row[0] for row in last)}")
    tops = tuple({f"{full_path(top, None)}/" for top in (project.root, *cwds)})
    own = (
        c
        for c in commits.latest(index, done)
        if f"{full_path(c.cwd or '', None)}/".startswith(tops)
    )
    found.commits = list(islice(own, _LISTED))
    found.branch = _branch(index, scope, sessions, found.commits)
    found.pull_requests = _pull_requests(index, scope, done)
    unresolved = (thread for thread in episodes.latest(index, recent, until) if not thread.fix)
    found.open_episodes = [e for t in islice(unresolved, _LISTED) if (e := episodes.load(index, t))]
    found.plan = _latest_step(index, scope, "plan")
    found.todo = _latest_step(index, scope, "todo")
    found.files = _files(index, recent.where("done <= ?", until))
    found.exchange = _exchange(index, recent)
    return found


def _named(index: Index, known: dict[int, Project], wanted: str | None, cwd: Path) -> set[str]:
    here = projects.containing(index, known, {full_path(str(cwd), None)})
    if not wanted:
        if not here:
            raise NotFound(f"No conversation took place in {cwd}; name a project.")
        return here
    try:
        keys = {known[n].key for n in projects.places(index, wanted)}
    except NotFound:
        names = {project.key: _bare(project.name) for project in known.values()}
        bare = _bare(wanted)
        near = [name for name in names.values() if bare and bare in name]
        near = near or difflib.get_close_matches(bare, names.values(), 1, 0.75)
        if not (keys := {key for key, name in names.items() if name in near}):
            raise
    return keys & here or keys


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _item(record: Record, text: str) -> Item:
    return Item(text, record.id, record.ts)


def _branch(index: Index, scope: Scope, sessions: list[int], made: list[Commit]) -> Item | None:
    for session in sessions:
        rows = scope.among("session", [session]).select(index, tail="ORDER BY ts DESC LIMIT 5")
        for _, record in index.records(rows):
            if record.branch:
                # Codex notes the branch only as a session starts. A commit shows if it moved on.
                for commit in made[: record.client == "codex"]:
                    if commit.session == record.session and commit.branch:
                        return Item(commit.branch, commit.id, commit.ts)
                return _item(record, record.branch)
    return None


def _signed(index: Index, scope: Scope, sign: Shows, most: int) -> list[Record]:
    scope = scope.where(f"r.n IN (SELECT n FROM signs WHERE shows & {sign:d})")
    rows = scope.select(index, tail=f"ORDER BY +ts DESC, n DESC LIMIT {most:d}")
    return [record for _, record in index.records(rows)]


def _latest_step(index: Index, scope: Scope, op: str) -> Item | None:
    for record in _signed(index, scope, Shows[op.upper()], 1):
        step = next(step for step in reversed(record.steps or ()) if step.op == op)
        return _item(record, record.value(step.text))
    return None


def _pull_requests(index: Index, scope: Scope, done: Scope) -> list[Item]:
    items = [_item(r, r.text) for r in _signed(index, scope, Shows.PULL_REQUEST, _LISTED)]
    opened = done.where(
        f"""r.n IN (SELECT n FROM calls WHERE does & {Does.GIT | Does.OPENS_PULL:d})
        AND does & {Does.OPENS_PULL:d} AND result"""
    )
    latest = calls.select(index, opened, f"ORDER BY done DESC LIMIT {_LISTED}")
    for _, result in index.records([call.result for call in latest if call.result]):
        items += [_item(result, url) for url in _PULL_REQUEST.findall(result.text)[-1:]]
    by_address = {item.text: item for item in items}
    return sorted(by_address.values(), key=lambda item: item.ts, reverse=True)[:_LISTED]


def _files(index: Index, scope: Scope) -> list[Touched]:
    rows = index.rows(
        f"""SELECT path, count(*), r.id, max(done) AS last
        FROM activity r JOIN touches t ON t.n = r.n JOIN files ON files.n = file
        WHERE {scope.sql} AND changes AND NOT shows & {Shows.ERROR:d}
        GROUP BY file ORDER BY last DESC LIMIT {_FILES}""",
        *scope.values,
    )
    return [Touched(path, count, id, from_micros(ts)) for path, count, id, ts in rows]


def _exchange(index: Index, scope: Scope) -> list[Record]:
    last = "ORDER BY +ts DESC, n DESC LIMIT 1"
    rows = scope.dialogue().where("role = 'user'").select(index, tail=last)
    replies = scope.dialogue().where("role = 'assistant'")
    if rows:
        session, ts = index.value("SELECT session, ts FROM records WHERE n = ?", rows[0])
        replies = replies.where("session = ? AND ts >= ?", session, ts)
    return [record for _, record in index.records(rows + replies.select(index, tail=last))]
