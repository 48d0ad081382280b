"""Keep the projects that config.toml excludes out of the archive."""

import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path, PureWindowsPath

from everlog.index import projects
from everlog.ingest import repository
from everlog.ingest.examine import examine
from everlog.ingest.ledger import Ledger
from everlog.ingest.source import Refused, SourceFile
from everlog.records import encodable

# The start of a session's id, by which clients name a transcript and the folders of its sidecars.
_SESSION = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?=-[0-9a-f]{4}-|\.json)")


class Exclusions:
    def __init__(self, entries: Iterable[str], moved: dict[str, str]) -> None:
        self._moved = moved
        self._entries = [_spelt(entry) for entry in entries if entry.strip()]
        # Clients write a folder with its links resolved, and the user may not have.
        self._entries += [
            _spelt(str(Path(e).expanduser().resolve())) for e in entries if _rooted(e)
        ]
        self.covers = cache(self._covers_folder)

    def admitted(self, files: list[SourceFile], ledger: Ledger) -> list[SourceFile]:
        """A transcript belongs to the project where it began, and a sidecar to its transcript."""
        if not self._entries:
            return files
        out = {file.path for file in files if not file.sidecar and self._excludes(file, ledger)}
        names = [PureWindowsPath(path).name for path in out]
        owners = {name.partition(".")[0] for name in names} | {*_SESSION.findall(" ".join(names))}
        for file in files:
            key = file.sidecar or ""
            folders = file.sidecar and {*key.split("/")[:2], *_SESSION.findall(key)}
            if (folders and owners & folders) or _in_subagents(file.path, owners):
                out.add(file.path)
        return [file for file in files if file.path not in out]

    def _excludes(self, file: SourceFile, ledger: Ledger) -> bool:
        try:
            folder = ledger.workspace(file.path, file.stamp, partial(_workspace, file))
        except Refused:
            return False  # capture says why
        if folder:
            return self.covers(folder)
        # No line names a folder yet, but clients spell it out in the transcript's path.
        place = _slug(str(Path(file.path).parent))
        return bool(file.adapter) and any(_slug(entry) in place for entry in self._entries)

    def _covers_folder(self, cwd: str) -> bool:
        found = repository.find(cwd)
        places = [cwd, *filter(None, (found.root, found.remote) if found else ())]
        places += [projects.folder(place, self._moved) for place in places]
        return any(
            f"{place}/".startswith(f"{entry}/") if _rooted(entry) else f"/{entry}/" in f"/{place}/"
            for place in map(_spelt, places)
            for entry in self._entries
        )


def _workspace(file: SourceFile) -> str:
    found = examine(file)
    return encodable(found.cwd or "") if found else ""


def _in_subagents(path: str, owners: set[str]) -> bool:
    return "subagents" in path and any(
        folder.name == "subagents" and folder.parent.name in owners
        for folder in PureWindowsPath(path).parents
    )


def _rooted(entry: str) -> bool:
    return entry.startswith("~") or bool(PureWindowsPath(entry).root)


def _spelt(path: str) -> str:
    return path.strip().replace("\\", "/").rstrip("/").casefold()


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"-{path.casefold()}-")
