"""Write the views that hooks read, and clear away those that have aged."""

import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from everlog.archive import disk
from everlog.briefing import lately, marks, now, spool, views
from everlog.briefing.history import History

_SESSION_SECONDS = 30 * 86_400


def lock(home: Path) -> AbstractContextManager[bool]:
    """Held from reading the index to writing a view, so that no older view replaces a newer."""
    views.make_folder(home / "views")
    return disk.lock(home / "views" / "lock")


def where_we_are(home: Path, history: History) -> None:
    """For every project that may have prompts in the spool, and then the catalogue."""
    oldest = history.moment.timestamp() - lately.SPOOL_SECONDS
    stamps = history.stamps()
    for project, (last, _) in stamps.items():
        if last / 1e6 >= oldest or project == views.GLOBAL:
            timeline(home, history, project, stamps)
    catalogue = lately.catalogue(history, marks.read(history))
    views.write(views.catalogue_path(home), catalogue)
    spool.trim(home, lambda said: said.ts < oldest or now.synced(said, catalogue))


def timeline(
    home: Path, history: History, project: str, stamps: dict[str, tuple[int, int]]
) -> None:
    path, current = views.folder(home, project) / "now.json", stamp(stamps, project)
    if views.read(path).get("stamp") != current:
        views.write(path, lately.view(history, project) | {"stamp": current})


def stamp(stamps: dict[str, tuple[int, int]], project: str) -> str:
    """Changes with any record that a project's views may show."""
    return f"{stamps.get(project)} {stamps[views.GLOBAL]}"


def briefing(home: Path, project: str, text: str, stamp: str, files: dict[str, str]) -> None:
    folder = views.folder(home, project)
    for name, content in files.items():
        if content:
            views.write_text(folder / name, f"{content}\n")
        else:
            (folder / name).unlink(missing_ok=True)
    views.write(folder / "brief.json", {"text": text, "stamp": stamp})


def sweep(home: Path, projects: list[str], moment: float) -> None:
    """Remove the views of projects that are no more, and of sessions that ended long ago."""
    wanted = {views.folder(home, project) for project in (*projects, views.EVERYTHING)}
    for folder in set(home.glob("views/projects/*")) - wanted:
        shutil.rmtree(folder, ignore_errors=True)
    for path in home.glob("views/sessions/[!.]*"):
        if path.stat().st_mtime < moment - _SESSION_SECONDS:
            path.unlink(missing_ok=True)
