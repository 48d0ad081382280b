"""Recognise, in a new prompt, an error that an earlier episode met.

The prompt hook calls this before every prompt, so it reads only the file that `error_view`
wrote. Each line of that file holds a signature, a session's checksum and the two lines to show,
with tabs between them.
"""

from pathlib import Path

from everlog.episodes import signatures
from everlog.views import files

_LONGEST_PROMPT = 20_000


def match(home: Path, prompt: str, session: str | None = None) -> str | None:
    """Two lines, already masked, about the best episode outside `session` that met this error."""
    try:
        with (home / files.KNOWN_ERRORS).open(encoding="utf-8") as file:
            lines = file.readlines()
    except FileNotFoundError:
        return None
    words = f" {signatures.words(prompt[:_LONGEST_PROMPT])} "
    for line in lines:
        known, _, rest = line.partition("\t")
        if f" {known} " in words:
            seen_in, _, notice = rest.rstrip("\n").partition("\t")
            if seen_in != files.checksum(session or ""):
                return notice.replace("\t", "\n")
    return None
