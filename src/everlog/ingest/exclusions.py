"""Keep the projects that config.toml excludes out of the archive."""

import os
import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path, PureWindowsPath

from everlog.folders import canonical
from everlog.ingest import repository
from everlog.ingest.detect import detect
from everlog.ingest.ledger import Ledger
from everlog.ingest.patterns import Pattern
from everlog.ingest.source import Refused, SourceFile
from everlog.records import encodable

# The start of a session's id, by which clients name a transcript and the folders of its sidecars.
_SESSION = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?=-[0-9a-f]{4}-|\.json)")


class Exclusions:
    def __init__(self, entries: Iterable[str], moved: dict[str, str]) -> None:
        self._moved = moved
        self._patterns = [Pattern(entry) for entry in entries]
        self.covers = cache(self._covers_folder)

    def admitted(self, files: list[SourceFile], ledger: Ledger) -> list[SourceFile]:
        """A transcript belongs to the project where it began, and a sidecar to its transcript."""
        if not self._patterns:
            return files
        out = set(self.transcripts(files, ledger))
        names = [PureWindowsPath(path).name for path in out]
        owners = {name.partition(".")[0] for name in names} | {*_SESSION.findall(" ".join(names))}
        for file in files:
            key = file.sidecar or ""
            folders = file.sidecar and {*key.split("/")[:2], *_SESSION.findall(key)}
            if (folders and owners & folders) or _in_subagents(file.path, owners):
                out.add(file.path)
        return [file for file in files if file.path not in out]

    def transcripts(self, files: list[SourceFile], ledger: Ledger) -> dict[str, str]:
        """The paths of the excluded transcripts, each with the folder that it is excluded for."""
        found = {f.path: self._excluded_folder(f, ledger) for f in files if not f.sidecar}
        return {path: folder for path, folder in found.items() if folder}

    def _excluded_folder(self, file: SourceFile, ledger: Ledger) -> str | None:
        try:
            folder = ledger.workspace(file.path, file.stamp, partial(_workspace, file))
        except Refused:
            return None  # capture says why
        if folder:
            return folder if self.covers(folder) else None
        # No line names a folder yet, but clients spell it out in the transcript's path.
        place = Path(file.path).parent
        matched = file.adapter and any(
            pattern.matches(str(place)) or any(map(pattern.matches_slug, place.parts))
            for pattern in self._patterns
        )
        return str(place) if matched else None

    def _covers_folder(self, cwd: str) -> bool:
        found = repository.find(cwd)
        places = [cwd, *filter(None, (found.root, found.remote) if found else ())]
        if os.path.isabs(cwd) and os.path.isdir(cwd):  # noqa: PTH112, PTH117 - these never raise
            places.append(os.path.realpath(cwd))
        places += [canonical(place, self._moved) for place in places]
        return any(pattern.matches(place) for place in set(places) for pattern in self._patterns)


def _workspace(file: SourceFile) -> str:
    found = detect(file)
    return encodable(found.cwd or "") if found else ""


def _in_subagents(path: str, owners: set[str]) -> bool:
    return "subagents" in path and any(
        folder.name == "subagents" and folder.parent.name in owners
        for folder in PureWindowsPath(path).parents
    )
