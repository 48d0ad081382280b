"""Where a project stands: what was last said, planned, changed and committed, and what is open."""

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
from everlog.folders import full_path, within
from everlog.index import Index
from everlog.index.activity import Shows, calls, touches
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import Record, from_micros, micros
from everlog.sources import quirks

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
    # Of several clones, the one in use is the one whose files are meant.
    place, ts = recent.among("session", sessions[:1]).rows(index, "place, max(ts)")[0]
    (root,) = known.clone_roots([place])
    found = Status(project=project.name, root=root, active=from_micros(ts))
    # A session may step out of the project, to try something in a scratch repository.
    roots = known.roots_by_folder()
    tops = {full_path(top, None) for top in roots if roots[top] == project.root}
    made = commits.latest(index, scope, until=until)
    own = (c for c in made if any(within(full_path(c.cwd or "", None), top) for top in tops))
    found.commits = list(islice(own, _LISTED))
    found.branch = _branch(index, scope, sessions, found.commits)
    found.pull_requests = _pull_requests(index, scope, until)
    found.open_episodes = list(islice(episodes.find(index, recent, "", "open", until), _LISTED))
    found.plan = _latest_step(index, scope, "plan")
    found.todo = _latest_step(index, scope, "todo")
    changed = touches.last_changed(index, recent, until, _FILES)
    found.files = [Touched(path, count, id, from_micros(ts)) for path, count, id, ts in changed]
    found.exchange = _exchange(index, recent)
    return found


def _item(record: Record, text: str) -> Item:
    return Item(text, record.id, record.ts)


def _branch(index: Index, scope: Scope, sessions: list[int], made: list[Commit]) -> Item | None:
    for session in sessions:
        for record in scope.among("session", [session]).latest(index, 5):
            if record.branch:
                # A commit shows whether the branch has changed since the client noted it.
                for commit in made[:1] if record.client in quirks.NOTES_BRANCH_ONCE else ():
                    if commit.session == record.session and commit.branch:
                        return Item(commit.branch, commit.id, commit.ts)
                return _item(record, record.branch)
    return None


def _latest_step(index: Index, scope: Scope, op: str) -> Item | None:
    for record in calls.flagged(index, scope, Shows[op.upper()], 1):
        step = next(step for step in reversed(record.steps or ()) if step.op == op)
        return _item(record, record.value(step.text))
    return None


def _pull_requests(index: Index, scope: Scope, until: int) -> list[Item]:
    items = [_item(r, r.text) for r in calls.flagged(index, scope, Shows.PULL_REQUEST, _LISTED)]
    for _, result in index.records(calls.pull_request_results(index, scope, until, _LISTED)):
        items += [_item(result, url) for url in _PULL_REQUEST.findall(result.text)[-1:]]
    by_address = {item.text: item for item in items}
    return sorted(by_address.values(), key=lambda item: item.ts, reverse=True)[:_LISTED]


def _exchange(index: Index, scope: Scope) -> list[Record]:
    prompts, replies = scope.prompts().latest(index, few=True), scope.replies()
    if prompts:
        replies = replies.in_session_of(prompts[0].id).since(prompts[0].ts)
    return prompts + replies.latest(index, few=True)
