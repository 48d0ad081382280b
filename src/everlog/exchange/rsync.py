"""Reach an archive on another host: fetch a copy, let the exchange change it, send the changes.

rsync only carries files. It never decides which of two versions wins.
"""

import os
import posixpath
import re
import shutil
import subprocess
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from everlog import disk, paths
from everlog.archive import Archive
from everlog.errors import Error
from everlog.exchange import place
from everlog.exchange.place import Remote

_ARCHIVE = ("format.json", "*/", "*/log/", "*/log/*", "*/originals/", "*/originals/**")
_PLAIN = re.compile(r"(?:~/)?[\w./@+-]*", re.ASCII)  # nothing that a shell would act on
_PARTIAL, _VANISHED = 23, 24  # rsync's exit codes
_SECOND = 10**9


class Mirror:
    """A local copy of the remote archive, at `root`."""

    def __init__(self, remote: Remote, folder: Path, ours: Archive) -> None:
        self._host = remote.host
        top, name = posixpath.split(remote.path)
        if name == paths.ARCHIVE:  # a `machine` file beside it would show that it is a home's
            top, start, wanted = top or ".", folder / name, [f"/{name}/"]
        else:
            top, start, wanted = remote.path, folder, [f"/{pattern}" for pattern in _ARCHIVE]
        wanted += [f"/{paths.MACHINE}", *(f"/{paths.ARCHIVE}/{pattern}" for pattern in _ARCHIVE)]
        done = self._rsync(
            ["--recursive", "--copy-dirlinks", "--checksum", "--chmod=u+rwX", "--exclude=.*"],
            # What we have already is copied from here, and need not travel.
            [f"--copy-dest={basis.absolute()}" for basis in (ours.root, ours.home)],
            [f"--include={pattern}" for pattern in wanted] + ["--exclude=*"],
            remote=top,
            local=folder,
        )
        absent = done.returncode == _PARTIAL and not any(folder.iterdir())
        if done.returncode != _VANISHED and not absent:
            _check(done, remote)
        self.root = place.archive_in(start, remote)
        self._remote = Remote(
            remote.host, posixpath.join(top, *self.root.relative_to(folder).parts)
        )
        self._times = {path: path.stat().st_mtime_ns for path in self.root.rglob("*")}

    def send(self, names: Collection[str]) -> None:
        """Leaves out any file that has appeared or changed on the host since it was fetched."""
        old = {name for name in names if self.root / name in self._times}
        for name in old:
            # A later second than the fetched one, so that other tools notice the change too.
            time = self._times[self.root / name] + _SECOND
            os.utime(self.root / name, ns=(time, time))
        for batch, options in (
            (set(names) - old, ["--ignore-existing"]),
            (old, ["--update", "--ignore-times"]),
        ):
            if batch:
                done = self._rsync(
                    [*options, "--keep-dirlinks", "--omit-dir-times", "--from0", "--files-from=-"],
                    remote=self._remote.path,
                    local=self.root,
                    sending=b"".join(os.fsencode(name) + b"\0" for name in sorted(batch)),
                )
                _check(done, self._remote)

    def _rsync(
        self, *options: list[str], remote: str, local: Path, sending: bytes | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        program = shutil.which("rsync")
        if not program:
            raise Error("Syncing with HOST:PATH needs rsync, which is not installed.")
        command = [program, "--times", *(option for group in options for option in group)]
        if not _PLAIN.fullmatch(remote):
            # The path then never meets the remote shell. The rsync of macOS lacks this option.
            command.append("--protect-args")
            remote = remote.removeprefix("~/")
        if not remote.startswith(("/", "~/")):
            remote = f"./{remote}"  # neither an option nor a user's name
        ends = [f"{self._host}:{remote}/", f"{local.absolute()}/"]
        command += ["--", *(ends if sending is None else reversed(ends))]
        return subprocess.run(command, input=sending or b"", capture_output=True, check=False)


@contextmanager
def mirrored(remote: Remote, ours: Archive) -> Iterator[Mirror]:
    """The copy lies in the home, and only for as long as it is needed."""
    folder = ours.home / paths.EXCHANGE
    with disk.lock(ours.home / paths.EXCHANGE_LOCK):
        shutil.rmtree(folder, ignore_errors=True)
        disk.make_folder(folder)
        try:
            yield Mirror(remote, folder, ours)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def drop_abandoned(home: Path) -> None:
    """The copy of an exchange that was killed, which `forget` would not reach."""
    if (folder := home / paths.EXCHANGE).exists():
        with disk.lock(home / paths.EXCHANGE_LOCK, wait=False) as held:
            if held:
                shutil.rmtree(folder, ignore_errors=True)


def _check(done: subprocess.CompletedProcess[bytes], remote: Remote) -> None:
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        reason = " ".join(lines[:2]) or f"exit code {done.returncode}"
        raise Error(f"rsync failed for {remote} ({reason}); nothing is lost, so run it again.")
