"""Put a session's files back into its client's folder. Nothing there is ever overwritten."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from pathlib import Path

import msgspec

from everlog import disk, display
from everlog.archive import anchors, originals
from everlog.errors import Error, NotFound, StorageFailed
from everlog.home import Home
from everlog.index.scope import Scope, session_numbers
from everlog.ingest.report import Report
from everlog.ingest.source import COMPRESSED
from everlog.resume.files import Original, SessionFiles
from everlog.resume.places import Places
from everlog.sources.declaration import Client, Resume
from everlog.sources.registry import ADAPTERS

_IMPORT_SECONDS = 120


class Restorer:
    def __init__(self, home: Home, client: Client, resume: Resume, folder: Path) -> None:
        """`folder` is the one in which the client will be started."""
        self._home, self._client, self._resume, self._folder = home, client, resume, folder
        self._adapter = ADAPTERS[client.name]
        self._root = next(iter(client.folders()), None) if client.folders else None
        self.restored: list[str] = []
        self.notices: list[str] = []

    def run(self, session: str) -> None:
        """Restore what the client lacks of a session, and of those that it was forked from."""
        # Under the write lock, every tombstone has been applied and no new one can come between.
        with self._home.writer.writing(Report(), look=True):
            known = SessionFiles(self._home.archive, self._home.index, self._adapter.client)
            if not (files := known.of(session)):
                raise NotFound(
                    f"No transcript of the session {session} was captured; "
                    f"`everlog resume {session} --in CLIENT` continues from what is known of it."
                )
            sessions, waiting = {session: files}, [files[0]]
            while waiting:
                for parent in self._parents(waiting.pop()) - sessions.keys():
                    sessions[parent] = known.of(parent)
                    waiting += sessions[parent][:1]
            plans = [self._missing(id, files) for id, files in sessions.items() if files]
            for plan in reversed(plans):  # a transcript appears once all that it needs is there
                for target, original in reversed(plan.items()):
                    self._write(original, target)
        if command := self._resume.import_command:
            for files in filter(None, reversed(sessions.values())):
                self._import(command, files)
        for parent in (id for id, files in sessions.items() if not files):
            self.notices.append(
                f"It was forked from the session {parent}, which was forgotten or never captured. "
                "If the client refuses it for that, use `--in CLIENT`."
            )

    def _parents(self, transcript: Original) -> set[str]:
        return {parent for data in transcript.chunks() for parent in self._resume.parents(data)}

    def _missing(self, session: str, files: list[Original]) -> dict[Path, Original]:
        """The files to write, by their places."""
        if not (self._resume.place and self._root):
            return {}
        index, main = self._home.index, files[0]
        scope = Scope().among("session", session_numbers(index, [session])).without_labels()
        (first,), (last,) = scope.first(index, 1), scope.latest(index, few=True)
        places = Places(self._client, self._resume, self._root, self._folder)
        missing = {}
        for target, original in places.of(session, first.ts, files).items():
            if not (present := self._present(target, original)):
                missing[target] = original
            elif original is main and _is_behind(present, main):
                self.notices.append(
                    f"The archive has a longer copy than {present}, which was left as it is. "
                    "Move that file away to continue from the longer one."
                )
        days = self._resume.expires_after
        if days and main in missing.values() and self._home.now() - last.ts > timedelta(days - 1):
            self.notices.append(
                f"{self._client.title} deletes a session after {days} days by the times inside it, "
                "so continue this one before you start another there, or resume it again later."
            )
        return missing

    def _present(self, target: Path, original: Original) -> Path | None:
        if os.path.lexists(target):
            return target
        anywhere = self._resume.finds_anywhere and not original.origin.sidecar
        return self._transcripts.get(target.name) if anywhere else None

    @cached_property
    def _transcripts(self) -> dict[str, Path]:
        """The client's own, by name. It may have compressed some."""
        found = self._adapter.transcripts({self._client.name: [self._root] if self._root else []})
        return {p.stem if p.name.endswith(COMPRESSED) else p.name: p for p in found}

    def _write(self, original: Original, target: Path) -> None:
        """The file gets the present time, which keeps a clean-up that goes by it away."""
        try:
            with disk.draft_for(target) as draft:
                disk.append(draft, self._resume.moved(original.chunks(), target))
                if not disk.publish(draft, target):
                    return
        except OSError as error:
            raise StorageFailed(f"{target} could not be restored ({error}).") from None
        self._adopt(original, target)
        self._note(str(target), original)

    def _adopt(self, original: Original, target: Path) -> None:
        """Archive a file that is new at its path as a copy of its stream, with that stream's notes.

        Captured afresh, it would be read in this machine's time zone and folders, and records
        with forgotten parts would get new ids.
        """
        archive = self._home.archive
        latest = self._home.writer.ledger.latest(str(target))
        if latest and latest.path == original.stream:
            return
        generation = latest.generation + 1 if latest else 1
        origin = msgspec.structs.replace(original.origin, path=str(target), generation=generation)
        stream = originals.stream_path(archive.root, archive.machine, origin)
        if stream.exists():
            return
        with disk.draft_for(stream) as draft:
            disk.append(draft, originals.copied(original.stream, origin))
            disk.rename(draft, stream)
        anchors.hold(archive, [stream])
        self._home.writer.ledger.scan(stream)

    def _import(self, command: Callable[[Path], list[str]], files: list[Original]) -> None:
        databases = list(self._transcripts.values())
        held = (rows for path in databases for rows in self._adapter.database(path))
        present = {Path(rows.name).stem for rows in held}
        for original in files:
            names = {original.path.stem, original.owner}  # an exported file may have any name
            if names & present:
                continue
            present.add(original.owner)
            with tempfile.TemporaryDirectory(prefix="everlog-") as scratch:
                exported = Path(scratch, "session.json")
                exported.write_bytes(self._resume.export(b"".join(original.chunks())))
                _run(command(exported), self._folder)
            self._note(original.owner, original)

    def _note(self, name: str, original: Original) -> None:
        self.restored.append(name)
        notice = "Parts of it were forgotten, and stand as asterisks."
        if notice not in self.notices and original.is_blanked():
            self.notices.append(notice)


def _is_behind(present: Path, original: Original) -> bool:
    """Whether another copy of a file, as on another machine, has gone on since."""
    if present.name.endswith(COMPRESSED) or not present.is_file():
        return False
    return present.stat().st_size < original.length()


def _run(command: list[str], folder: Path) -> None:
    try:
        subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_IMPORT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
        why = display.masked_line(display.without_colours(said) or str(error), 300)
        raise Error(
            f"`{command[0]}` did not import the session ({why}); try `--in CLIENT`."
        ) from None
