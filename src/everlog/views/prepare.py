"""Write the views that hooks read, and clear away those that have aged."""

import shutil
from collections.abc import Callable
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
_SESSION_SECONDS = 30 * 86_400


def where_we_are(home: Home) -> None:
    """Write the timeline of each project that may have spooled prompts, and then the catalogue."""

    def write(snapshot: Snapshot) -> None:
        oldest = snapshot.moment.timestamp() - recent.SPOOL_SECONDS
        for project, (last, _) in snapshot.stamps.items():
            if last / 1e6 >= oldest or project == folders.GLOBAL:
                _write_timeline(home, snapshot, project)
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


def stale_briefings(home: Home) -> list[str]:
    """The projects whose briefing is behind, the most recently active first."""
    with home.reading() as index:
        snapshot, common = Snapshot(index, home.now()), _common_stamp(home)
        _remove_aged(home.path, snapshot)
        found = []
        for project in sorted(snapshot.stamps, key=lambda project: -snapshot.stamps[project][0]):
            folder = files.folder(home.path, project)
            # The briefing on everything changes with every turn, and few sessions want it.
            wanted = project != folders.EVERYTHING or (folder / "brief.md").exists()
            view, stamp = files.read(folder / files.BRIEFING), _briefing_stamp(snapshot, project)
            if wanted and (view.get("stamp"), view.get("common")) != (stamp, common):
                found.append(project)
        return found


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
        files.write(path, recent.view(home, snapshot, project) | {"stamp": stamp})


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
