"""Write the views that hooks read, and clear away those that have aged."""

import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from everlog import folders
from everlog.briefing import marks, now, recent, standing
from everlog.briefing.snapshot import Snapshot
from everlog.home import Home
from everlog.records import make_id
from everlog.views import files, spool

if TYPE_CHECKING:
    from everlog.briefing.brief import Briefing

T = TypeVar("T")

_TRIES = 3
_LATEST = 3  # projects
_ACTIVE_SECONDS = 86_400
_SESSION_SECONDS = 30 * 86_400


def where_we_are(home: Home) -> None:
    """Write the timelines of active projects, drop the stale ones, and write the catalogue."""

    def write(snapshot: Snapshot) -> None:
        oldest = snapshot.moment.timestamp() - recent.SPOOL_SECONDS
        active = snapshot.moment.timestamp() - _ACTIVE_SECONDS
        for project, (last, _) in snapshot.stamps.items():
            path = files.folder(home.path, project) / files.TIMELINE
            if last / 1e6 >= active or project == folders.GLOBAL:
                _write_timeline(home, snapshot, project)
            elif files.read(path).get("stamp") != _timeline_stamp(snapshot, project):
                path.unlink(missing_ok=True)
        catalogue = recent.catalogue(snapshot, marks.read(snapshot))
        files.write(home.path / files.CATALOGUE, catalogue)
        spool.trim(home.path, lambda said: said.ts < oldest or now.synced(said, catalogue))

    _until_current(home, write)


def timeline(home: Home, project: str) -> None:
    _until_current(home, lambda snapshot: _write_timeline(home, snapshot, project))


def briefing(home: Home, project: str) -> "Briefing":
    from everlog.briefing import brief

    def write(snapshot: Snapshot) -> "Briefing":
        found = brief.compose(home, project, snapshot.moment)
        _write_timeline(home, snapshot, project)
        folder = files.folder(home.path, project)
        for name, content in found.files().items():
            if content:
                files.write_text(folder / name, f"{content}\n")
            else:
                (folder / name).unlink(missing_ok=True)
        stamps = {"stamp": _briefing_stamp(snapshot, project), "common": _common_stamp(home)}
        files.write(folder / files.BRIEFING, {"text": found.text, **stamps})
        return found

    return _until_current(home, write)


def drop_stale_briefings(home: Home, cwds: Collection[str] = ()) -> list[str]:
    """Remove the briefings that are behind, and name those that will be needed soon.

    These are of the projects at `cwds` or, without any, of the last few that were active.
    """
    with home.reading() as index:
        snapshot, common = Snapshot(index, home.now()), _common_stamp(home)
        _remove_aged(home.path, snapshot)
        latest = sorted(snapshot.stamps, key=lambda project: -snapshot.stamps[project][0])
        here = {folders.project_at(cwd, snapshot.folders) for cwd in cwds}
        soon = {folders.GLOBAL, *(here or latest[: _LATEST + 1])}
        # The briefing on everything changes with every turn, and few sessions want it.
        if not (files.folder(home.path, folders.EVERYTHING) / "brief.md").exists():
            soon.discard(folders.EVERYTHING)
        stale = []
        for project in latest:
            path = files.folder(home.path, project) / files.BRIEFING
            view, stamp = files.read(path), _briefing_stamp(snapshot, project)
            if (view.get("stamp"), view.get("common")) != (stamp, common):
                path.unlink(missing_ok=True)
                stale.append(project)
        return [project for project in stale if project in soon]


def expire(home: Home) -> None:
    """Remove the views that a write has outdated. The next hook prepares those that it needs."""
    stamps = {files.TIMELINE: _timeline_stamp, files.BRIEFING: _briefing_stamp}

    def remove(snapshot: Snapshot) -> None:
        (home.path / files.CATALOGUE).unlink(missing_ok=True)
        for project in snapshot.stamps:
            for name, stamp in stamps.items():
                path = files.folder(home.path, project) / name
                if files.read(path).get("stamp") != stamp(snapshot, project):
                    path.unlink(missing_ok=True)

    if (home.path / files.PROJECTS).is_dir():
        _until_current(home, remove)


def _until_current(home: Home, write: Callable[[Snapshot], T]) -> T:
    """Write a view, and again if the index has moved on: it may have replaced a newer one."""
    for _ in range(_TRIES):
        with home.reading() as index:
            before, result = index.progress(), write(Snapshot(index, home.now()))
        with home.guarded():
            if index.progress() == before:
                break
    return result


def _write_timeline(home: Home, snapshot: Snapshot, project: str) -> None:
    path = files.folder(home.path, project) / files.TIMELINE
    stamp = _timeline_stamp(snapshot, project)
    if files.read(path).get("stamp") != stamp:
        files.write(
            path,
            recent.view(home, snapshot, project)
            | {"stamp": stamp, "through": recent.through(snapshot)},
        )


def _remove_aged(home: Path, snapshot: Snapshot) -> None:
    """Remove the views of projects that are no more, and of sessions that ended long ago."""
    wanted = {files.folder(home, project) for project in (*snapshot.stamps, folders.EVERYTHING)}
    for folder in set((home / files.PROJECTS).glob("*")) - wanted:
        shutil.rmtree(folder, ignore_errors=True)
    for path in (home / files.SESSIONS).glob("[!.]*"):
        if path.stat().st_mtime < snapshot.moment.timestamp() - _SESSION_SECONDS:
            path.unlink(missing_ok=True)


def _timeline_stamp(snapshot: Snapshot, project: str) -> str:
    return f"{snapshot.stamps.get(project)} {snapshot.stamps[folders.GLOBAL]}"


def _briefing_stamp(snapshot: Snapshot, project: str) -> str:
    return f"{snapshot.stamps.get(project)} {snapshot.global_own}"


def _common_stamp(home: Home) -> str:
    """Changes with what all briefings depend on: the date, the settings and the global facts."""
    facts = [fact.id for fact in standing.read(home, folders.GLOBAL).facts]
    settings = (home.config.briefing.bytes, home.zone.key)
    return make_id(home.now().date(), facts, settings)
