"""Recognise, in a new prompt, an error that an earlier episode met.

The prompt hook calls this before every prompt, so it reads only the file that `error_view`
wrote. Each line of that file holds a signature, a
session and the two lines to show, with tabs between them.
"""

import re
from pathlib import Path

from everlog.views import files

_LONGEST_PROMPT = 20_000
_FOLDER = re.compile(r"(?<!\S)\S*[/\\]")
# Numbers and addresses differ from one run to the next.
_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")


def signature(text: str) -> str:
    """The words of a text that stay the same when an error comes back."""
    return " ".join(_WORD.findall(_FOLDER.sub("", text).lower()))


def match(home: Path, prompt: str, session: str | None = None) -> str | None:
    """Two lines, already masked, about the best episode outside `session` that met this error."""
    try:
        with (home / files.KNOWN_ERRORS).open(encoding="utf-8") as file:
            lines = file.readlines()
    except FileNotFoundError:
        return None
    words = f" {signature(prompt[:_LONGEST_PROMPT])} "
    for line in lines:
        known, _, rest = line.partition("\t")
        if f" {known} " in words:
            seen_in, _, notice = rest.rstrip("\n").partition("\t")
            if seen_in != session:
                return notice.replace("\t", "\n")
    return None
