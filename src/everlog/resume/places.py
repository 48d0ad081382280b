"""Where a session's files must lie on this machine, for its client to find them."""

import re
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from everlog import display
from everlog.errors import BadInput, NotFound
from everlog.resume.files import Original
from everlog.sources.declaration import Client, Resume


class Places(NamedTuple):
    client: Client
    resume: Resume
    root: Path  # the client's folder
    folder: Path  # in which it will be started

    def of(self, session: str, started: datetime, files: list[Original]) -> dict[Path, Original]:
        """The files by their places. Of several for one place, the first is taken."""
        main, usual_path = files[0], self.resume.usual_path
        placed = target = self._placed(main.path)
        if usual_path and not (placed and self._is_found(placed, session)):
            target = self._placed(
                PurePosixPath(usual_path(session, started, main.path, self.folder))
            )
        if not target:
            raise NotFound(
                f"{main.path} was not captured from the folders of {self.client.title}, so its "
                "place there is unknown; `--in CLIENT` continues the session without it."
            )
        places = {self._inside(target): main}
        for original in files[1:]:
            if original.is_main and self.resume.usual_path:  # a copy that goes less far
                continue
            place = self._placed(original.path)
            moves = target != placed or not place
            if moves and original.path.is_relative_to(main.path.parent):
                place = target.parent / original.path.relative_to(main.path.parent)
            if place:
                places.setdefault(self._inside(place), original)
        return places

    def _placed(self, path: PurePosixPath) -> Path | None:
        place = self.resume.place
        return place(path, self.root, self.folder) if place else None

    def _is_found(self, transcript: Path, session: str) -> bool:
        """A copy that was kept below some other `projects` or `sessions` may have any name."""
        pattern = f".*/(?:{self.client.transcript_pattern or '.+'})"
        path = transcript.as_posix()
        return session[:8] in path and bool(re.fullmatch(pattern, path))

    def _inside(self, target: Path) -> Path:
        """An archived path may say anything."""
        if target.parts.count("..") > self.root.parts.count(".."):
            raise BadInput(
                f"{display.masked_line(str(target), 200)} would lie outside {self.root}, so "
                "nothing was restored; `--in CLIENT` continues the session without its files."
            )
        return target
