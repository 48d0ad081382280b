"""What stays the same in an error's text when it comes back.

Hooks use this, so it needs only the standard library.
"""

import re
import zlib

_ENDS = 6000  # of a long output, only so many characters at each end are read
_LONGEST_LINE = 400
_SPECIFIC = 20  # characters
_COLOUR = r"\x1b\[[0-9;]*[mK]"
_FOLDER = re.compile(r"(?<!\S)\S*[/\\]")
# Numbers and addresses differ from one run to the next.
_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")
# Where an error stands, and the prefix of a client, a shell or a tool.
_LEAD = (
    r"^(?:E\s+|\S+[:(]\d+\S*:\s+|--- FAIL: |FAILED |(?i:error|fatal): |(?:Output|Stdout|Stderr): "
    r"|\S*sh: (?:line )?\d+: )+"
)
_TAIL = r"\s+\((?:\w+|[\d.]+m?s)\)$"
_PATH = r"(?<!\S)[^\s/\\]*+[/\\]\S*"
_HASH = r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b"


def words(text: str) -> str:
    """The words of a text, without its folders and numbers."""
    return " ".join(_WORD.findall(_FOLDER.sub("", text).lower()))


def of_line(line: str) -> str | None:
    """The words of one line of an error. None if they are too few to tell it from another."""
    found = words(re.sub(_TAIL, "", re.sub(_LEAD, "", line.strip()[:_LONGEST_LINE])))
    return found if len(found) >= _SPECIFIC else None


def key(line: str) -> int | None:
    """A number that stands for a line's signature, so that no output need be stored."""
    if not (found := of_line(re.sub(_HASH, "0", line))):
        return None
    data = found.encode(errors="replace")
    return zlib.crc32(data) << 31 ^ zlib.crc32(data[::-1])


def loose_keys(line: str) -> list[int]:
    """A line's key, and that of the line without its paths: an obstacle stops any file or URL."""
    return [*filter(None, {key(line), key(re.sub(_PATH, "", line))})]


def lines(output: str) -> list[str]:
    """The lines at both ends of a command's output, each once."""
    ends = f"{output[:_ENDS]}\n{output[-_ENDS:]}" if len(output) > 2 * _ENDS else output
    return list(dict.fromkeys(map(str.strip, re.sub(_COLOUR, "", ends).splitlines())))


def keys(output: str) -> set[int]:
    return {found for line in lines(output) for found in loose_keys(line)}
