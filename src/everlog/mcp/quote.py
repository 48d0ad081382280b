"""Stored text as a model reads it: dated, with its id, masked first and cut afterwards."""

from datetime import datetime, tzinfo

from everlog import secrets
from everlog.index import projects
from everlog.recall.answer import Hit
from everlog.records import Record

SHORT_ID = 12


def clip(text: str, length: int) -> str:
    return secrets.mask_slice(text, 0, length) + ("…" if len(text) > length else "")


def line(text: str, length: int = 200) -> str:
    return " ".join(clip(text, length).split())


def moment(ts: datetime, zone: tzinfo) -> str:
    return f"{ts.astimezone(zone):%a %Y-%m-%d %H:%M}"


def span(start: datetime, end: datetime, zone: tzinfo) -> str:
    return f"{moment(start, zone)} to {moment(end, zone)}"


def heading(record: Record, zone: tzinfo, *, placed: bool = True) -> str:
    """When, who and what; unless a heading before it has said so, also where."""
    what = record.tool if record.type == "action" else record.kind or record.type
    labels = [
        moment(record.ts, zone) + " (inferred)" * record.ts_inferred,
        record.actor,
        what if what != "text" else None,
        "failed" if record.error else None,
        "in a subagent" if record.agent else None,
        "on an abandoned branch" if record.abandoned else None,
        f"id={record.id[:SHORT_ID]}",
    ]
    if placed:
        folder = projects.name(record)
        labels += [record.client, folder, record.session and f"session={record.session}"]
    return line(" | ".join(filter(None, labels)), 400)


def block(title: str, text: str) -> str:
    """Indented, so that no line of `text` can pass for a heading. It is masked already."""
    return "\n".join([title, *(f"  {row}" for row in text.strip("\r\n").splitlines())])


def record(found: Record, zone: tzinfo, length: int, label: str = "") -> str:
    """One that belongs to another, which has said where both are from."""
    title = f"{label}: " * bool(label) + heading(found, zone, placed=False)
    return block(title, clip(found.text, length))


def hit(found: Hit, zone: tzinfo) -> str:
    marks = " | outside the window" * found.outside + " | a later hit is newer" * found.earlier
    dates = [
        f'\n("{line(date.phrase)}" means {span(*date.window, zone)})' for date in found.refers[:3]
    ]
    excerpt = secrets.mask_excerpt(found.text, found.excerpt)
    return block(heading(found, zone) + marks, excerpt) + "".join(dates)
