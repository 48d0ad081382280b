"""How records, times and numbers are worded wherever Everlog shows them.

Hooks use this module, so it imports nothing heavy.
"""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import TYPE_CHECKING

from everlog import origin, secrets
from everlog.text import excerpts

if TYPE_CHECKING:
    from everlog.records import Record

SHORT_ID = 12

_RESPONDS = {"answer": "In answer to", "refusal": "Refusing", "approval": "Approving"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)"
_BOLD = r"(?<![\w/*])\*\*(?=[^\s/*])([^*\n]{1,200})\*\*"
_FILE_LINK = r"\[([^\]\n]{1,200})\]\(/[^)\n]{1,300}\)"
_COLOUR = r"\x1b\[[0-9;]*[mK]"
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B]|[78=>M])"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun, such as "1 file" or "1,200 files"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def size(number: int) -> str:
    """A number of bytes, in megabytes."""
    return f"{number / 1e6:,.1f} MB"


def short_id(id: str, length: int = SHORT_ID) -> str:
    """The start of an id, which every command accepts in place of the whole."""
    return id[:length]


def joined(separator: str, *parts: str | None) -> str:
    """Join the parts, leaving out those that are empty or None."""
    return separator.join(part for part in parts if part)


def some(names: Sequence[str], most: int, separator: str = ", ") -> str:
    """List the first names, and count the rest."""
    shown = separator.join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def day(ts: datetime, zone: tzinfo | None = None) -> str:
    """A date with its weekday, in `zone` or else in the time's own zone."""
    return f"{ts.astimezone(zone or ts.tzinfo):%a %Y-%m-%d}"


def moment(ts: datetime, zone: tzinfo | None = None) -> str:
    """A weekday, date and time to the minute, in `zone` or else in the time's own zone."""
    return f"{ts.astimezone(zone or ts.tzinfo):%a %Y-%m-%d %H:%M}"


def span(
    start: datetime,
    end: datetime,
    zone: tzinfo | None = None,
    *,
    day: Callable[[datetime], str] = day,
    moment: Callable[[datetime], str] = moment,
) -> str:
    """A period in few words. Whole days have no clock times, and a date is not repeated."""
    if zone:
        start, end = start.astimezone(zone), end.astimezone(zone)
    if start == _EPOCH:
        return f"before {moment(end)}"
    if start.time() == end.time() == time() and start != end:
        last = end - timedelta(days=1)
        return day(start) if last == start else f"{day(start)} through {day(last)}"
    if moment(start) == moment(end):
        return moment(start)
    if start.date() == end.date():
        return f"{moment(start)} to {end:%H:%M}"
    return f"{moment(start)} to {moment(end)}"


def record_time(record: "Record", zone: tzinfo) -> str:
    """When a record was said, with a note if its source gave no time."""
    said = moment(record.ts, zone)
    return f"{said} (inferred)" if record.ts_inferred else said


def rounded(number: int) -> str:
    """A count in few digits, such as "9,500", "12k" or "1.2M"."""
    if number >= 999_500:
        return f"{number / 1e6:,.1f}M"
    return f"{number / 1e3:.0f}k" if number >= 10_000 else f"{number:,}"


def kind(record: "Record") -> str | None:
    """The tool that a record calls, or what else it is. Ordinary dialogue has no such label."""
    if record.type == "text":
        return record.kind if origin.about(record) else None
    return (record.tool if record.type == "action" else record.kind) or record.type


def caveats(record: "Record") -> list[str]:
    """What a reader must know before relying on a record."""
    applies = {
        "failed": record.error,
        "in a subagent": record.agent,
        "on an abandoned branch": origin.origin_of(record) is origin.Origin.ABANDONED,
    }
    return [label for label, holds in applies.items() if holds]


def labels(record: "Record") -> list[str]:
    """Who said a record, its kind and its caveats. These are stored text, and not yet masked."""
    return [label for label in (record.actor, kind(record), *caveats(record)) if label]


def about(record: "Record", length: int = 200) -> str | None:
    """One masked line with the question that a user's turn answers, or with what it refuses."""
    asked = origin.about(record)
    return f"{_RESPONDS[record.kind or '']}: {masked_line(asked, length)}" if asked else None


def outcome(ended: str, lines: Sequence[str] = ()) -> str:
    """How a command ended, with some lines of its output."""
    said = "outcome unknown" if ended == "unknown" else ended
    return joined(": ", f"→ {said}", " ⏎ ".join(lines))


def with_about(text: str, record: "Record") -> str:
    """A line of a record's text, followed by what the record responds to."""
    return f"{text} ({asked})" if (asked := about(record, 120)) else text


def harmless(text: str) -> str:
    """Write control characters as escapes, so that stored text cannot act on a terminal."""
    return re.sub(_CONTROL, lambda found: f"\\x{ord(found[0]):02x}", text)


def without_colours(text: str) -> str:
    """Remove the terminal colour codes from a program's output."""
    return re.sub(_COLOUR, "", text)


def without_escapes(text: str) -> str:
    """Remove colours, cursor movements, window titles and links that were meant for a terminal."""
    return re.sub(_ESCAPE, "", text)


def masked_start(text: str, length: int) -> str:
    """The first `length` characters, masked as in the whole text, with "…" if there are more."""
    shown = secrets.mask_slice(text, 0, length)
    return f"{shown}…" if len(text) > length else shown


def masked_line(text: str, length: int, *, within: str | None = None) -> str:
    """Mask a text, put it on one line, and then cut it at a word.

    If the text is an excerpt, pass its source as `within`: half a secret is not recognised.
    """
    masked = secrets.mask(text) if within is None else secrets.mask_excerpt(within, text)
    return excerpts.one_line(masked, length)


def masked_prose(
    text: str,
    length: int,
    *,
    end: float = 0,
    span: tuple[int, int] | None = None,
    typed: bool = False,
) -> str:
    """A message, or a span of it, masked and on one line, without code blocks and emphasis.

    One that is too long keeps its start and, for the share `end` of the length, its end.
    What the user `typed` is no Markdown, and keeps its asterisks, brackets and hashes.
    """
    masked = secrets.mask_slice(text, *span) if span else secrets.mask(text)
    prose = "\n…\n".join(masked.split("```")[::2])
    if typed:
        lines = [" ".join(line.split()) for line in prose.splitlines() if line.strip()]
        return excerpts.ends(lines, length, end)
    prose = re.sub(_FILE_LINK, r"\1", re.sub(_BOLD, r"\1", prose))
    lines = []
    for line in prose.splitlines():
        heading, line = line.startswith("#"), " ".join(re.sub(r"^#+ ", "", line).split())
        if line.strip("|-: "):
            lines.append(f"{line.rstrip(':')}:" if heading else line)
    return excerpts.ends(lines, length, end)
