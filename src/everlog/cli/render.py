"""Results as lines for a terminal. Colour drops out in a pipe."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, tzinfo
from typing import TYPE_CHECKING

import click
import msgspec

from everlog.index import projects
from everlog.index.browse import Context, Session, Stats
from everlog.recall.answer import Answer, Hit
from everlog.records import EPOCH, Record
from everlog.text import excerpts
from everlog.when import Window

if TYPE_CHECKING:
    from everlog.ingest.report import Report

Lines = Iterator[str]

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_SHORT_ID = 12
_LISTED = 20


def emit(result: object) -> None:
    """Print lines as they are, and any other result as JSON."""
    if isinstance(result, Iterator):
        for line in result:
            click.echo(line)
    else:
        text = json.dumps(msgspec.to_builtins(result), ensure_ascii=False)
        click.echo(re.sub("[\x7f-\x9f\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", text))


def harmless(text: str) -> str:
    """Show control characters, so that stored text cannot act on the terminal."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def summary(line: str, notices: Iterable[str] = ()) -> Lines:
    yield harmless(line)
    yield from _notices(notices)


@contextmanager
def progress(label: str, first: str | None = None) -> Iterator[Callable[[int, int], None] | None]:
    """A line on the terminal that says how far a job is, and is gone when it ends."""
    if not sys.stderr.isatty():
        yield None
        return
    shown = 0.0

    def show(done: int, total: int) -> None:
        nonlocal shown
        if time.monotonic() - shown > 0.1:
            shown, share = time.monotonic(), done / max(total, 1)
            click.echo(
                f"\r\x1b[K{label} {'━' * int(30 * share):─<30} {share:.0%}", err=True, nl=False
            )

    click.echo(f"{first or label}…", err=True, nl=False)
    try:
        yield show
    finally:
        click.echo("\r\x1b[K", err=True, nl=False)


def report(done: "Report") -> Lines:
    yield (
        f"{count(done.files, 'file')} read, {done.unchanged:,} unchanged: "
        f"{count(done.stored, 'record')} stored, {done.revised:,} revised, "
        f"{done.duplicate:,} duplicate, {count(done.unparsed, 'line')} unparsed."
    )
    if done.problems:
        yield "Unparsed, wholly or in part, and kept in the originals:"
        yield from _some([f"{p.file}:{p.line}: {p.reason}" for p in done.problems], done.unparsed)
    if done.skipped:
        yield "Left out:"
        skipped = sorted(done.skipped, key=lambda skip: not skip.failed)
        yield from _some([f"{skip.file}: {skip.reason}" for skip in skipped], len(skipped))
    yield from _notices(done.notices)


def answer(found: Answer, zone: tzinfo, full: bool) -> Lines:
    if found.window:
        yield click.style(f"Window: {_window(found.window)} ({zone})", bold=True)
    yield from _notices(found.notices)
    shortened = False
    for hit in found.hits:
        text = hit.text if full else hit.excerpt
        shortened |= text != hit.text
        yield ""
        yield _heading(hit, zone) + _marks(hit)
        yield from _body(text, squeeze=not full)
        for reference in hit.refers[:3]:
            yield _dim(f"  ({harmless(reference.phrase)}: {_window(reference.window)})")
        if hit.why is not None:
            parts = ", ".join(f"{name} {part:+.2f}" for name, part in hit.why.items())
            yield _dim(f"  score {hit.score:.2f}: {parts}")
    hints = ["`everlog show ID` prints a whole record."] * shortened
    hints += [f"More with --offset {found.next_offset}."] * (found.next_offset is not None)
    if hints:
        yield _dim(f"\n{' '.join(hints)}")


def context(found: Context, zone: tzinfo) -> Lines:
    record = found.record
    facts = {"session": record.session, "client": record.client, "model": record.model}
    facts |= {"folder": record.cwd, "branch": record.branch}
    yield _dim(harmless("  ".join(f"{name} {value}" for name, value in facts.items() if value)))
    for other in (*found.before, record, *found.after):
        yield ""
        yield _heading(other, zone) + click.style("  ◀", bold=True) * (other is record)
        yield from _body(
            other.text if other is record else excerpts.around(other.text), squeeze=False
        )


def sessions(found: list[Session], zone: tzinfo) -> Lines:
    if not found:
        yield "No sessions."
    for session in found:
        span = _window(Window(session.start.astimezone(zone), session.end.astimezone(zone)))
        span = "Undated" if session.undated else span
        facts = [session.id or "(no session)", session.project, count(session.turns, "turn")]
        facts.append(session.title)
        yield f"{click.style(span, fg='cyan')}  {_one_line('  '.join(filter(None, facts)))}"
        if opening := " ".join((session.opening or "").split()):
            yield f"  {harmless(opening[:96])}{'…' * (len(opening) > 96)}"


def stats(found: Stats, zone: tzinfo) -> Lines:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {number:,}" for name, number in counts.items())

    span = [_moment(end.astimezone(zone)) for end in (found.first, found.last) if end]
    rows = {
        "Home": found.home,
        "Records": f"{found.records:,} in {count(found.sessions, 'session')}",
        "Span": " to ".join(span),
        "Types": tally(found.types),
        "Clients": tally(found.clients),
        "Embedded": f"{found.embedded:,} of {count(found.turns, 'turn')}"
        + f" with {found.embedder}" * bool(found.embedder),
        "Unparsed": count(found.unparsed, "line"),
        "Size": ", ".join(f"{name} {size / 1e6:,.1f} MB" for name, size in found.bytes.items()),
    }
    yield from (f"{name:9} {harmless(value)}" for name, value in rows.items() if value)
    if found.projects:
        yield "Projects"
        listed = [f"{number:>9,}  {root}" for root, number in found.projects.items()]
        yield from _some(listed, len(listed))
    yield from _notices(found.notices)


def _heading(record: Record, zone: tzinfo) -> str:
    said = _moment(record.ts.astimezone(zone)) + " (inferred)" * record.ts_inferred
    what = record.tool if record.type == "action" else record.kind or record.type
    labels = [record.actor, what if record.type != "text" else None]
    labels += ["failed" if record.error else None, "in a subagent" if record.agent else None]
    who = click.style(_one_line(" ".join(filter(None, labels))), bold=True)
    where = _dim(_one_line(f"{record.id[:_SHORT_ID]}  {projects.name(record) or ''}"))
    return f"{click.style(said, fg='cyan')}  {who}  {where}"


def _marks(hit: Hit) -> str:
    marks = "  [outside the window]" * hit.outside + "  [earlier]" * hit.earlier
    return marks and click.style(marks, fg="yellow")


def _body(text: str, *, squeeze: bool) -> Lines:
    lines = harmless(text).replace("\r\n", "\n").strip("\n").split("\n")
    return (f"  {line}" for line in lines if line or not squeeze)


def _window(window: Window) -> str:
    start, end = window
    if start == EPOCH:
        return f"before {_moment(end)}"
    if start.time() == end.time() == datetime.min.time() and start != end:
        last = end - timedelta(days=1)
        return f"{start:%a %Y-%m-%d}" + f" through {last:%a %Y-%m-%d}" * (last != start)
    return f"{_moment(start)} to {f'{end:%H:%M}' if end.date() == start.date() else _moment(end)}"


def _moment(moment: datetime) -> str:
    return f"{moment:%a %Y-%m-%d %H:%M}"


def _notices(notices: Iterable[str]) -> Lines:
    return (click.style(harmless(notice), fg="yellow") for notice in dict.fromkeys(notices))


def _some(lines: list[str], total: int) -> Lines:
    yield from (f"  {harmless(line)}" for line in lines[:_LISTED])
    if total > _LISTED:
        yield f"  … and {total - _LISTED:,} more; --json lists them."


def _one_line(text: str) -> str:
    return harmless(text).replace("\n", " ").strip()


def _dim(text: str) -> str:
    return click.style(text, dim=True)
