"""Where a project stands: what was last said, planned, changed and committed, and what is open."""

from datetime import datetime
from itertools import islice
from pathlib import Path

import msgspec

from everlog import kept_commits
from everlog.commits import Commit
from everlog.episodes import episodes
from everlog.episodes.episodes import Episode
from everlog.errors import NotFound
from everlog.git import branches, pulls
from everlog.git.pulls import PullRequest
from everlog.index import Index
from everlog.index.activity import Shows, calls, touches
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import Record, from_micros, micros

_SESSIONS = 5  # the latest so many say what is open and which files were touched
_LISTED = 5
_FILES = 10
_COMMITS = 40  # that are read, to find those to list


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
    pull_requests: list[PullRequest] = []
    open_episodes: list[Episode] = []
    plan: Item | None = None
    todo: Item | None = None  # `[ ]`, `[~]` or `[x]` and an item on each line
    files: list[Touched] = []
    exchange: list[Record] = []  # the last prompt, and the last reply to it
    notices: list[str] = []


def status(index: Index, wanted: str | None, cwd: Path, now: datetime) -> Status:
    """The status of the project with this name or, without one, of the project at `cwd`."""
    known, until = Projects(index), micros(now)
    if not wanted and not known.at(cwd):
        raise NotFound(f"No conversation took place in {cwd}; name a project.")
    project = known.best(wanted, cwd, now) if wanted else known.latest(known.at(cwd), now)
    last = calls.last_sessions(index, known.places([project]), until)
    if not last:
        notices = ["Nothing had happened in this project by then."]
        return Status(project=project.name, root=project.root, notices=notices)

    scope, sessions = known.scope([project]).until(until), last[:_SESSIONS]
    recent = scope.among("session", sessions)
    exchange = _exchange(index, recent)
    sessions = _led_by(index, recent, sessions, exchange)
    # Of several clones, the one in use is the one whose files are meant.
    place, _ = recent.among("session", sessions[:1]).rows(index, "place, max(ts)")[0]
    (ts,) = recent.among("session", last[:1]).select(index, "max(ts)")
    (root,) = known.clone_roots([place])
    found = Status(project=project.name, root=root, active=from_micros(ts))
    found.commits = kept_commits.latest(index, scope, _COMMITS, until)[:_LISTED]
    found.branch = _branch(index, sessions, until)
    found.pull_requests = [pull for pull in pulls.known(index, scope, until) if pull.own][:_LISTED]
    found.open_episodes = list(islice(episodes.find(index, recent, "", "open", until), _LISTED))
    found.plan = latest_step(index, scope, "plan")
    found.todo = latest_step(index, scope, "todo")
    changed = touches.last_changed(index, recent, until, _FILES)
    found.files = [Touched(path, count, id, from_micros(ts)) for path, count, id, ts in changed]
    found.exchange = exchange
    return found


def _led_by(index: Index, scope: Scope, sessions: list[int], exchange: list[Record]) -> list[int]:
    """Of sessions that ran side by side, the one whose exchange is shown comes first."""
    if exchange:
        (began,) = scope.among("session", sessions[:1]).select(index, "min(ts)")
        shown = scope.in_session_of(exchange[-1].id).since(began)
        return list(dict.fromkeys([*shown.select(index, "session", "LIMIT 1"), *sessions]))
    return sessions


def _item(record: Record, text: str) -> Item:
    return Item(text, record.id, record.ts)


def _branch(index: Index, sessions: list[int], until: int) -> Item | None:
    for session in sessions:
        if branch := branches.of_session(index, session, until):
            return _item(branch.record, branch.name) if branch.name else None
    return None


def latest_step(index: Index, scope: Scope, op: str) -> Item | None:
    for record in calls.flagged(index, scope, Shows[op.upper()], 1):
        step = next(step for step in reversed(record.steps or ()) if step.op == op)
        return _item(record, record.value(step.text))
    return None


def _exchange(index: Index, scope: Scope) -> list[Record]:
    prompts, replies = scope.prompts().latest(index, few=True), scope.replies()
    if prompts:
        replies = replies.in_session_of(prompts[0].id).since(prompts[0].ts)
    return prompts + replies.latest(index, few=True)
