"""What `Memory.resume` and `Memory.handoff` do."""

import shutil
from pathlib import Path

import msgspec

from everlog.errors import BadInput, NotFound
from everlog.home import Home
from everlog.index.sessions import Session
from everlog.resume import choice, handoff
from everlog.resume.restore import Restorer
from everlog.sources import registry
from everlog.sources.resuming import reopens

_PASTE = "`--print` gives the text to paste"
_ELSEWHERE = "`--in CLIENT` continues the session in another assistant"
_BATCH_FILES = (".bat", ".cmd")


class Resumption(msgspec.Struct, kw_only=True):
    session: Session
    client: str  # the one that `command` starts
    command: list[str]
    folder: str  # in which to run it
    restored: list[str] = []  # the files that were put back
    handoff: str | None = None  # the prompt in `command`, if that opens a new session
    notices: list[str] = []


def prepare(
    home: Home, wanted: str, cwd: Path, client: str | None, *, must_run: bool
) -> Resumption:
    with home.reading() as index:
        chosen = choice.choose(home, wanted, cwd)
        folder, moved = choice.folder(index, chosen.scope, cwd)
        text = handoff.compose(home, chosen, handoff.BYTES) if client else None
        notices = [*chosen.notices, *moved, *index.take_notices()]
    name = client or chosen.session.client
    found = Resumption(
        session=chosen.session,
        client=name,
        command=_start(name, text, folder) if text else _reopen(name, chosen.id, folder),
        folder=str(folder),
        handoff=text,
        notices=notices,
    )
    if not shutil.which(program := found.command[0]):
        notices.append(
            f"`{program}` is not installed, or not on the PATH; {_PASTE if text else _ELSEWHERE}."
        )
        if must_run:
            raise NotFound(notices[-1])
    declared = registry.client(name)
    if not text and declared and declared.resume:
        restorer = Restorer(home, declared, declared.resume, folder)
        with home.guarded():
            restorer.run(chosen.id)
        found.restored = restorer.restored
        notices += restorer.notices
        if moved and declared.resume.needs_its_folder:
            notices.append(
                f"{declared.title} may refuse a session outside the folder in which it began. "
                f"Create that folder and resume again, or use `--in {name}` to continue here."
            )
    return found


def handoff_text(home: Home, wanted: str, cwd: Path, size: int | None) -> str:
    if size is not None and size < handoff.SMALLEST:
        raise BadInput(f"A handoff needs at least {handoff.SMALLEST:,} bytes.")
    with home.reading() as index:
        chosen = choice.choose(home, wanted, cwd)
        for notice in chosen.notices:
            index.notice(notice)
        return handoff.compose(home, chosen, size or handoff.BYTES)


def _reopen(client: str, session: str, folder: Path) -> list[str]:
    resume = reopens(client, session)
    if not resume:
        raise BadInput(
            f"This session of {registry.title(client)} cannot be reopened there; "
            f"{_ELSEWHERE}: {_startable()}."
        )
    return resume.command(session, folder)


def _start(client: str, text: str, folder: Path) -> list[str]:
    declared = registry.client(client)
    if not (declared and declared.resume and declared.resume.start):
        raise BadInput(
            f"Everlog cannot start {client!r}. `--in` takes {_startable()}; "
            "with `--print` it gives the text for any other."
        )
    command = declared.resume.start(text, folder)
    # A batch file hands its arguments to cmd.exe, which would run parts of the text.
    if (shutil.which(command[0]) or "").lower().endswith(_BATCH_FILES):
        raise BadInput(f"`{command[0]}` is a batch file, which cannot take a handoff; {_PASTE}.")
    return command


def _startable() -> str:
    return ", ".join(one.name for one in registry.clients() if one.resume and one.resume.start)
