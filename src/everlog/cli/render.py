"""Results as lines for a terminal. Colour drops out in a pipe."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import tzinfo
from typing import TYPE_CHECKING

import click
import msgspec

from everlog import display
from everlog.display import count, harmless, short_id
from everlog.text import excerpts

if TYPE_CHECKING:
    from everlog import Answer, Command, Context, Hit, Record, Report, Run, Session, Stats

Lines = Iterator[str]

_LISTED = 20


def emit(result: object) -> None:
    """Print lines as they are, and any other result as JSON."""
    if isinstance(result, Iterator):
        for line in result:
            click.echo(line)
    else:
        text = json.dumps(msgspec.to_builtins(result), ensure_ascii=False)
        click.echo(re.sub("[\x7f-\x9f\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", text))


def summary(line: str, notices: Iterable[str] = ()) -> Lines:
    yield harmless(line)
    yield from warnings(notices)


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


def report(done: Report) -> Lines:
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
    yield from warnings(done.notices)


def answer(found: Answer, zone: tzinfo, full: bool) -> Lines:
    if found.window:
        yield click.style(f"Window: {display.span(*found.window)} ({zone})", bold=True)
    yield from warnings(found.notices)
    for hits in found.exchanges:
        yield ""
        if hits[0].prompt and all(hit.id != hit.exchange for hit in hits):
            yield dim(f"> {harmless(hits[0].prompt)}")
        for hit in hits:
            yield from _hit(hit, zone, full)
    shortened = not full and any(hit.excerpt != hit.text for hit in found.hits)
    hints = ["`everlog show ID` prints a whole record."] if shortened else []
    if found.next_offset is not None:
        hints.append(f"More with --offset {found.next_offset}.")
    if hints:
        yield dim(f"\n{' '.join(hints)}")


def _hit(hit: Hit, zone: tzinfo, full: bool) -> Lines:
    yield _heading(hit, zone, hit.project) + _marks(hit)
    yield from _about(hit)
    if hit.run:
        yield from _run(hit.run, output=hit.type == "action")
    if full or not hit.run or hit.type != "action":
        yield from _body(hit.text if full else hit.excerpt, squeeze=not full)
    for reference in hit.refers[:3]:
        yield dim(f"  ({harmless(reference.phrase)}: {display.span(*reference.window)})")
    if hit.why is not None:
        parts = ", ".join(f"{name} {part:+.2f}" for name, part in hit.why.items())
        yield dim(f"  score {hit.score:.2f}: {parts}")


def commands(found: list[Command], zone: tzinfo) -> Lines:
    if not found:
        yield "No commands."
    for command in found:
        if command is not found[0]:
            yield ""
        about = _one_line(display.joined("  ", command.project, command.tally))
        yield f"{click.style(_one_line(command.name), bold=True)}  {about}"
        for label, run in command.shown:
            yield dim(f"  {label}: {display.moment(run.ts, zone)}  {short_id(run.id)}")
            yield from _run(run)


def _run(run: Run, *, output: bool = True) -> Lines:
    yield from _body(f"$ {run.command}", squeeze=False)
    ended = display.outcome(run.outcome, run.output if output else ())
    colour = {"succeeded": "green", "failed": "red"}.get(run.outcome)
    yield click.style(f"  {harmless(ended)}", fg=colour)


def context(found: Context, zone: tzinfo) -> Lines:
    record = found.record
    facts = {"session": record.session, "client": record.client, "model": record.model}
    facts |= {"folder": record.cwd, "branch": record.branch}
    yield dim(harmless("  ".join(f"{name} {value}" for name, value in facts.items() if value)))
    for other in (*found.before, record, *found.after):
        yield ""
        asked = other is record
        heading = _heading(other, zone, found.project if asked else None)
        yield heading + (click.style("  ◀", bold=True) if asked else "")
        yield from _about(other)
        yield from _body(other.text if asked else excerpts.around(other.text), squeeze=False)


def sessions(found: list[Session], zone: tzinfo) -> Lines:
    if not found:
        yield "No sessions."
    for session in found:
        span = "Undated" if session.undated else display.span(session.start, session.end, zone)
        facts = [session.id or "(no session)", session.project]
        about = _one_line(display.joined("  ", *facts, ", ".join(session.figures)))
        yield f"{click.style(span, fg='cyan')}  {about}"
        star = click.style("★", fg="yellow") if session.starred else None
        title = display.joined(" ", star, click.style(_one_line(session.title or ""), bold=True))
        tags = [click.style(f"[{_one_line(tag)}]", fg="green") for tag in session.tags]
        yield f"  {' '.join([title, *tags])}"
        if session.opening and session.titled_by in ("client", "user"):
            yield f"  {harmless(excerpts.one_line(session.opening, 96))}"
    if advice := next((session.resume for session in found if session.resume), None):
        yield ""
        yield click.style(f"To continue a session: {_one_line(advice)}", dim=True)


def stats(found: Stats, zone: tzinfo) -> Lines:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {number:,}" for name, number in counts.items())

    span = [display.moment(end, zone) for end in (found.first, found.last) if end]
    embedded = f"{found.embedded:,} of {count(found.turns, 'turn')}"
    rows = {
        "Home": found.home,
        "Records": f"{found.records:,} in {count(found.sessions, 'session')}",
        "Span": " to ".join(span),
        "Types": tally(found.types),
        "Clients": tally(found.clients),
        "Embedded": display.joined(" with ", embedded, found.embedder),
        "Unparsed": count(found.unparsed, "line"),
        "Size": ", ".join(f"{name} {display.size(size)}" for name, size in found.bytes.items()),
    }
    yield from (f"{name:9} {harmless(value)}" for name, value in rows.items() if value)
    if found.projects:
        yield "Projects"
        listed = [f"{number:>9,}  {root}" for root, number in found.projects.items()]
        yield from _some(listed, len(listed))
    yield from warnings(found.notices)


def _heading(record: Record, zone: tzinfo, project: str | None) -> str:
    who = click.style(_one_line(" ".join(display.labels(record))), bold=True)
    where = dim(_one_line(f"{short_id(record.id)}  {project or ''}"))
    return f"{click.style(display.record_time(record, zone), fg='cyan')}  {who}  {where}"


def _about(record: Record) -> Lines:
    if asked := display.about(record):
        yield dim(f"  {harmless(asked)}")


def _marks(hit: Hit) -> str:
    marks = {
        "  [best]": hit.best,
        "  [outside the window]": hit.outside,
        "  [earlier]": hit.earlier,
    }
    return "".join(click.style(mark, fg="yellow") for mark, holds in marks.items() if holds)


def _body(text: str, *, squeeze: bool) -> Lines:
    lines = harmless(text).replace("\r\n", "\n").strip("\n").split("\n")
    return (f"  {line}" for line in lines if line or not squeeze)


def warnings(notices: Iterable[str]) -> Lines:
    return (click.style(harmless(notice), fg="yellow") for notice in dict.fromkeys(notices))


def _some(lines: list[str], total: int) -> Lines:
    yield from (f"  {harmless(line)}" for line in lines[:_LISTED])
    if total > _LISTED:
        yield f"  … and {total - _LISTED:,} more; --json lists them."


def _one_line(text: str) -> str:
    return harmless(text).replace("\n", " ").strip()


def dim(text: str) -> str:
    return click.style(text, dim=True)
