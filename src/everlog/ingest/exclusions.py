"""Keep the projects that config.toml excludes out of the archive."""

import io
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path, PureWindowsPath

from everlog.folders import canonical
from everlog.ingest import repository
from everlog.ingest.client_files import in_order
from everlog.ingest.detect import detect
from everlog.ingest.files import named
from everlog.ingest.ledger import Ledger
from everlog.ingest.patterns import Pattern
from everlog.ingest.source import Refused, SourceFile
from everlog.records import encodable, make_id
from everlog.sources import history, layouts
from everlog.sources.fields import UUID

# The start of a session's id, by which clients name a transcript and the folders of its sidecars.
_SESSION = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?=-[0-9a-f]{4}-|\.json)")
_MANY = "*"  # the workspace of a history, which has the prompts of every project


class Exclusions:
    def __init__(self, entries: Iterable[str], moved: dict[str, str]) -> None:
        self._moved = moved
        entries = list(entries)
        self._stamp = make_id(entries)
        self._patterns = [Pattern(entry) for entry in entries]
        self.covers = cache(self._covers_folder)

    def admitted(self, files: list[SourceFile], ledger: Ledger) -> list[SourceFile]:
        """A transcript belongs to the project where it began, and a sidecar to its transcript."""
        if not self._patterns:
            return files
        excluded = self.transcripts(files, ledger)
        out = set(excluded)
        names = [PureWindowsPath(path).name for path in out]
        owners = {name.partition(".")[0] for name in names} | {*_SESSION.findall(" ".join(names))}
        for file in files:
            key = file.sidecar or ""
            folders = file.sidecar and {*key.split("/")[:2], *_SESSION.findall(key)}
            if (folders and owners & folders) or _in_subagents(file.path, owners):
                out.add(file.path)
        sessions = {id: folder for path, folder in excluded.items() for id in _sessions(path)}
        return [
            self._by_line(file, files, sessions, ledger) if _is_history(file, ledger) else file
            for file in files
            if file.path not in out
        ]

    def _by_line(
        self, file: SourceFile, others: list[SourceFile], sessions: dict[str, str], ledger: Ledger
    ) -> SourceFile:
        """A history without the lines of excluded projects. `sessions` has their folders."""

        def excluded(session: str | None, folder: str | None) -> bool:
            if session and not folder:
                with suppress(KeyError):  # the ledger remembers it when the transcript has gone
                    folder = ledger.workspace(session, "session", lambda: sessions[session])
            return bool(folder and self.covers(folder))

        def admits(line: bytes) -> bool:
            # A damaged or unfinished line may be any project's.
            entries = list(layouts.entries(line, layouts.LINES))
            return bool(entries) and all(
                isinstance(entry, dict) and not excluded(*history.place(entry)) for entry in entries
            )

        @cache
        def admitted() -> bytes:
            # Codex names no folder in its history, only in the rollouts beside it.
            root = Path(file.path).parent
            folders = [path for path in root.glob("*sessions") if path.is_dir()]
            if not any(other.path.startswith(tuple(map(str, folders))) for other in others):
                with ExitStack() as stack:
                    beside = in_order(named(folders, Path(os.devnull), stack))[0]
                    for path, folder in self.transcripts(beside, ledger).items():
                        sessions.update(dict.fromkeys(_sessions(path), folder))
            with file.open() as lines:
                return b"".join(line for line in lines if admits(line))

        stamp = f"{file.stamp} {self._stamp}" if file.stamp else ""
        return file._replace(open=lambda: io.BytesIO(admitted()), stamp=stamp, plain=False)

    def transcripts(self, files: list[SourceFile], ledger: Ledger) -> dict[str, str]:
        """The paths of the excluded transcripts, each with the folder that it is excluded for."""
        found = {f.path: self._excluded_folder(f, ledger) for f in files if not f.sidecar}
        return {path: folder for path, folder in found.items() if folder}

    def _excluded_folder(self, file: SourceFile, ledger: Ledger) -> str | None:
        try:
            folder = ledger.workspace(file.path, file.stamp, partial(_workspace, file))
        except Refused:
            return None  # capture says why
        if folder == _MANY:
            return None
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
    if found and found.adapter.client in history.ADAPTERS:
        return _MANY
    return encodable(found.cwd or "") if found else ""


def _is_history(file: SourceFile, ledger: Ledger) -> bool:
    try:
        return (
            not file.sidecar
            and ledger.workspace(file.path, file.stamp, partial(_workspace, file)) == _MANY
        )
    except Refused:
        return False


def _sessions(path: str) -> list[str]:
    return UUID.findall(PureWindowsPath(path).name)


def _in_subagents(path: str, owners: set[str]) -> bool:
    return "subagents" in path and any(
        folder.name == "subagents" and folder.parent.name in owners
        for folder in PureWindowsPath(path).parents
    )
