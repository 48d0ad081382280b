"""Recognise, in a new prompt, an error that an earlier episode met.

The prompt hook calls this before every prompt, so it imports nothing of Everlog's and reads only
the file that `Memory._prepare_known_errors` wrote. Each line of that file holds a signature, a
session and the two lines to show, with tabs between them.
"""

import os
import re

FILE = os.path.join("views", "known-errors.tsv")  # noqa: PTH118 (pathlib is slow to import)

_LONGEST_PROMPT = 20_000
_FOLDER = re.compile(r"(?<!\S)\S*[/\\]")
# Numbers and addresses differ from one run to the next.
_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")


def signature(text: str) -> str:
    """The words of a text that stay the same when an error comes back."""
    return " ".join(_WORD.findall(_FOLDER.sub("", text).lower()))


def match(home: str | os.PathLike[str], prompt: str, session: str | None = None) -> str | None:
    """Two lines, already masked, about the best episode outside `session` that met this error."""
    try:
        with open(os.path.join(home, FILE), encoding="utf-8") as file:  # noqa: PTH118, PTH123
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
