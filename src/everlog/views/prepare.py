"""Write the views that hooks read, and clear away those that have aged."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from everlog import folders
from everlog.briefing import lately, marks, now
from everlog.briefing.history import History
from everlog.views import files, spool

if TYPE_CHECKING:
    from everlog.briefing.brief import Briefing

_SESSION_SECONDS = 30 * 86_400


def where_we_are(home: Path, history: History) -> None:
    """For every project that may have prompts in the spool, and then the catalogue."""
    oldest = history.moment.timestamp() - lately.SPOOL_SECONDS
    for project, (last, _) in history.stamps.items():
        if last / 1e6 >= oldest or project == folders.GLOBAL:
            timeline(home, history, project)
    catalogue = lately.catalogue(history, marks.read(history))
    files.write(files.catalogue_path(home), catalogue)
    spool.trim(home, lambda said: said.ts < oldest or now.synced(said, catalogue))


def timeline(home: Path, history: History, project: str) -> None:
    path, stamp = files.folder(home, project) / "now.json", _timeline_stamp(history, project)
    if files.read(path).get("stamp") != stamp:
        files.write(path, lately.view(history, project) | {"stamp": stamp})


def briefing(home: Path, history: History, project: str, found: "Briefing", common: str) -> None:
    """`common` stands for what all briefings depend on: the date, settings and global facts."""
    folder = files.folder(home, project)
    for name, content in found.files().items():
        if content:
            files.write_text(folder / name, f"{content}\n")
        else:
            (folder / name).unlink(missing_ok=True)
    stamp = _briefing_stamp(history, project)
    files.write(folder / "brief.json", {"text": found.text, "stamp": stamp, "common": common})


def stale(home: Path, history: History, common: str) -> list[str]:
    """The projects whose briefing is behind, the most recently active first."""
    found = []
    for project in sorted(history.stamps, key=lambda project: -history.stamps[project][0]):
        folder = files.folder(home, project)
        # The briefing on everything changes with every turn, and few sessions want it.
        wanted = project != folders.EVERYTHING or (folder / "brief.md").exists()
        view, stamp = files.read(folder / "brief.json"), _briefing_stamp(history, project)
        if wanted and (view.get("stamp"), view.get("common")) != (stamp, common):
            found.append(project)
    return found


def sweep(home: Path, history: History) -> None:
    """Remove the views of projects that are no more, and of sessions that ended long ago."""
    wanted = {files.folder(home, project) for project in (*history.stamps, folders.EVERYTHING)}
    for folder in set(home.glob("views/projects/*")) - wanted:
        shutil.rmtree(folder, ignore_errors=True)
    for path in home.glob("views/sessions/[!.]*"):
        if path.stat().st_mtime < history.moment.timestamp() - _SESSION_SECONDS:
            path.unlink(missing_ok=True)


def expire(home: Path, history: History) -> None:
    """The log has changed without the worker: the next hook prepares anew what it shows."""
    files.catalogue_path(home).unlink(missing_ok=True)
    for project in history.stamps:
        for name, stamp in (("now.json", _timeline_stamp), ("brief.json", _briefing_stamp)):
            path = files.folder(home, project) / name
            if files.read(path).get("stamp") != stamp(history, project):
                path.unlink(missing_ok=True)


def _timeline_stamp(history: History, project: str) -> str:
    return f"{history.stamps.get(project)} {history.stamps[folders.GLOBAL]}"


def _briefing_stamp(history: History, project: str) -> str:
    return f"{history.stamps.get(project)} {history.global_own}"
