"""Whether a client can take a session up again, and what to type for that."""

import re
import shlex

from everlog.sources import registry
from everlog.sources.declaration import Resume

# An id goes into a command and a path, where it must be neither an option nor a folder.
_PLAIN_ID = re.compile(r"\w[\w.-]{0,199}", re.ASCII)


def reopens(client: str, session: str) -> Resume | None:
    """How the client takes this session up again, if it can."""
    declared = registry.client(client)
    return declared.resume if declared and _PLAIN_ID.fullmatch(session) else None


def advice(client: str, session: str) -> str:
    """The command that continues a session: in its own client, or else in another."""
    if reopens(client, session):
        return f"everlog resume {session}"
    words = ["--", session] if session.startswith("-") else [session]
    return f"everlog resume --in CLIENT {shlex.join(words)}"
