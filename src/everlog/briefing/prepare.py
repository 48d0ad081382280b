"""Write the views that hooks read, and clear away those that have aged."""

from pathlib import Path

from everlog.briefing import lately, marks, now, spool, views
from everlog.briefing.history import History


def refresh(home: Path, history: History) -> None:
    for project in {views.EVERYTHING, views.GLOBAL, *history.project_of.values()}:
        views.write(views.folder(home, project) / "now.json", lately.view(history, project))
    catalogue = lately.catalogue(history, marks.read(history))
    views.write(views.catalogue_path(home), catalogue)
    oldest = history.moment.timestamp() - lately.SPOOL_SECONDS
    spool.trim(home, lambda said: said.ts < oldest or now.synced(said, catalogue))
