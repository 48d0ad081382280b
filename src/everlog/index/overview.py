"""What there is to browse: active days, projects and clients, files, and a session by pages."""

from collections import Counter
from datetime import date, datetime

import msgspec

from everlog.index import Index, labels, sessions
from everlog.index.activity import Shows, first_results
from everlog.index.checkouts import Checkouts, ProjectFile
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.index.sessions import Session
from everlog.records import QUARTER_HOUR, Record, from_micros


class Choices(msgspec.Struct):
    """The values that the filters can take."""

    projects: list[str]  # root folders
    clients: list[str]
    names: dict[str, str] = {}  # of the projects, by root folder
    tags: list[str] = []  # that sessions have


class KnownFile(msgspec.Struct):
    path: str  # of the copy that was changed last
    project: str | None  # the root folder of the one that changed it last
    changes: int  # calls that changed it
    ts: datetime  # of the last
    project_name: str | None = None
    relative: str | None = None  # its path within that project, if it lies there
    undated: bool = False  # `ts` is only that of the file that held the transcript


class Conversation(msgspec.Struct):
    """One page of a session."""

    session: Session
    records: list[Record]
    page: int  # from 1
    pages: int
    notices: list[str]
    later: list[Record] = []  # the results of its calls that stand on later pages


def days(index: Index, scope: Scope) -> dict[date, int]:
    found = Counter[date]()
    for quarter, count in scope.rows(index, f"ts / {QUARTER_HOUR}, count(*)", "GROUP BY 1"):
        found[from_micros(quarter * QUARTER_HOUR).astimezone(index.zone).date()] += count
    return dict(sorted(found.items()))


def choices(index: Index) -> Choices:
    names = Projects(index).names
    clients = index.column("SELECT DISTINCT client FROM places ORDER BY 1")
    return Choices(sorted(names), clients, names, labels.tags_in_use(index))


def files(index: Index, scope: Scope, text: str, limit: int, offset: int) -> list[KnownFile]:
    """The changed files, the latest first and the undated last.

    A file's copies in all checkouts count as one.
    """
    # With `max`, SQLite takes the other columns from the row that has it.
    rows = index.rows(
        f"""SELECT path, place, count(*), max(ts) AS last, r.n IN undated AS loose
        FROM files f CROSS JOIN touches t ON t.file = f.n CROSS JOIN records r ON r.n = t.n
        WHERE changes AND {scope.sql} AND instr(lower(path), lower(?))
            AND NOT EXISTS (SELECT 1 FROM activity WHERE n = t.n AND shows & {Shows.ERROR:d})
        GROUP BY f.n ORDER BY loose, last DESC, path""",
        *(*scope.values, text),
    )
    known = Projects(index)
    checkouts = Checkouts(known)
    found: dict[ProjectFile | str, KnownFile] = {}
    for path, place, count, ts, undated in rows:
        file, root = checkouts.identify(path), known.root_of(place)
        inside = file.path if file and file.project.root == root else None
        name = known.names.get(root or "")
        latest = KnownFile(path, root, 0, from_micros(ts), name, inside, bool(undated))
        found.setdefault(file or path, latest).changes += count
    return list(found.values())[offset : offset + limit]


def knows_file(index: Index, path: str) -> bool:
    return bool(index.value("SELECT 1 FROM files WHERE path = ?", path))


def position(index: Index, id: str) -> tuple[int, int]:
    """A record's session, and how many of its records come before it."""
    n, session, ts = index.value("SELECT n, session, ts FROM records WHERE id = ?", id)
    before = Scope().among("session", [session]).without_labels().where("(ts, n) < (?, ?)", ts, n)
    return session, before.count(index)


def conversation(index: Index, session: int, page: int, size: int) -> Conversation | None:
    """One page of a session, or its last if `page` is past the end. None if it has no records."""
    scope = Scope().among("session", [session]).without_labels()
    if not (summaries := sessions.latest(index, scope, 1, 0)):
        return None
    pages = -(-summaries[0].records // size)
    page = min(page, pages)
    records = scope.first(index, size, (page - 1) * size)
    answered = {record.call for record in records if record.type == "result"}
    waiting = [r for r in records if r.type == "action" and r.call and r.call not in answered]
    return Conversation(
        session=summaries[0],
        records=records,
        page=page,
        pages=pages,
        later=[result for _, result in index.records(first_results(index.db, waiting))],
        notices=index.take_notices(),
    )
