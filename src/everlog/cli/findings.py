"""Files, commits, episodes and a project's status, as lines for a terminal."""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING

import click

from everlog import Record, display
from everlog.cli.render import Lines, dim, warnings
from everlog.display import count, harmless, short_id
from everlog.records import command_of
from everlog.text import excerpts

if TYPE_CHECKING:
    from everlog import Commit, Episode, FileState, History, Status
    from everlog.episodes.episodes import Attempt
    from everlog.git.pulls import PullRequest
    from everlog.status import Touched

_WIDTH = 110
_SOME = 12  # lines of a record, or changes of an attempt
_COLOURS = {"exact": "green", "resolved": "green", "unknown": "red", "open": "red"}
_MARKS = {"+": "green", "-": "red", "@": "cyan"}


def state(found: "FileState", zone: tzinfo) -> Lines:
    evidence = dim(f"  from {short_id(found.id)}") if found.id and found.content is not None else ""
    yield f"{_status(found.status)}  {harmless(found.path)}  {_time(found.at, zone)}{evidence}"
    yield from warnings(filter(None, (found.reason, *found.notices)))


def history(found: "History", zone: tzinfo) -> Lines:
    yield click.style(harmless(found.path), bold=True)
    if found.line is not None:
        yield f"  {harmless(found.line)}"
    yield from warnings(found.notices)
    for change in found.changes:
        what = f"{change.op} by {change.model or change.client}"
        if change.op == "outside":
            suspects = ", ".join(short_id(id) for id in change.suspects[-3:])
            what = display.joined(", perhaps by ", "changed outside the record", suspects)
        yield ""
        yield _heading(change.ts, what, change.id, zone)
        if change.path != found.path:
            yield dim(f"  in {harmless(change.path)}")
        yield from _said("asked", change.prompt)
        yield from _said("why", change.reasoning)
        yield from _diff(change.diff.split("\n")[:-1], "  ")
    if found.next_offset is not None:
        yield dim(f"\nMore with --offset {found.next_offset}.")


def commits(found: "list[Commit]", zone: tzinfo) -> Lines:
    if not found:
        yield "No commits."
    for commit in found:
        yield _heading(commit.ts, _commit(commit), commit.id, zone)
        where = [commit.branch, commit.cwd, commit.session and f"session {commit.session}"]
        yield dim(f"  {harmless('  '.join(filter(None, where)))}")
        yield from _said("asked", commit.prompt)


def episodes(found: "list[Episode]", zone: tzinfo, full: bool) -> Lines:
    """A list gives each episode in brief. One alone comes with its diffs."""
    if not found:
        yield "No episodes."
    detailed = full or len(found) == 1
    for number, episode in enumerate(found):
        if number:
            yield ""
        heading = _heading(episode.ts, episode.title, episode.id, zone)
        yield display.joined(
            "  ", heading, _status(episode.status), dim("routine") if episode.routine else None
        )
        if episode.command:
            yield f"  $ {_line(command_of(episode.command))}"
        error = episode.problem.text if full else episode.error
        lines = [line for line in error.splitlines() if full or _line(line) != _line(episode.title)]
        yield from (f"  {harmless(line) if full else _line(line)}" for line in lines)
        for attempt in episode.attempts:
            label = "dead end" if attempt.dead_end else "tried"
            yield from _attempt(label, attempt, _later(attempt, episode, zone), detailed, full)
        if cause := episode.cause:
            yield f'  cause: "{harmless(cause.text)}"  {dim(short_id(cause.id))}'
        if fix := episode.fix:
            yield from _attempt("fix", fix, _later(fix, episode, zone), detailed, full)
        if ended := episode.closed_by:
            how = _line(ended.text) if ended.type == "closure" else "no fix is known"
            yield f"  closed: {_time(ended.ts, zone)}  {how}  {dim(short_id(ended.id))}"
    if found and not full:
        hint = "--full prints whole records." if detailed else "`everlog episodes ID` adds diffs."
        yield dim(f"\n{hint}")


def status(found: "Status", zone: tzinfo) -> Lines:
    yield f"{click.style(harmless(found.project), bold=True)}  {harmless(found.root)}"
    yield from warnings(found.notices)
    sections = {
        "Branch": [(i.ts, i.text, i.id) for i in filter(None, [found.branch])],
        "Commits": [(c.ts, _commit(c), c.id) for c in found.commits],
        "Pull requests": [(p.ts, _pull(p), p.id) for p in found.pull_requests],
        "Open episodes": [(e.ts, e.title, e.id) for e in found.open_episodes],
        "Plan": [(i.ts, i.text.lstrip("# \n"), i.id) for i in filter(None, [found.plan])],
        "Files": [(f.ts, _touched(f, found.root), f.id) for f in found.files],
        "Last exchange": [
            (r.ts, display.with_about(f"{r.actor}: {r.text}", r), r.id) for r in found.exchange
        ],
    }
    for title, rows in sections.items():
        if rows:
            yield click.style(f"\n{title}", bold=True)
        for ts, text, id in rows:
            yield f"  {_time(ts, zone)}  {dim(short_id(id))}  {_line(text)}"
    if (todo := found.todo) and todo.text:
        yield click.style("\nTo do", bold=True)
        yield f"  {_time(todo.ts, zone)}  {dim(short_id(todo.id))}"
        yield from (f"  {_line(line)}" for line in todo.text.splitlines())


def _later(attempt: "Attempt", episode: "Episode", zone: tzinfo) -> str:
    """The day on which an attempt ended, if that is not the problem's."""
    day = display.day(attempt.ts, zone)
    return "" if day == display.day(episode.ts, zone) else f" ({day})"


def _attempt(label: str, attempt: "Attempt", day: str, detailed: bool, full: bool) -> Lines:
    from everlog.episodes import episodes

    commands = filter(None, (command_of(change) for change in attempt.changes if not change.path))
    names = [*episodes.changed_files(attempt), *dict.fromkeys(commands)]
    colour = "green" if label == "fix" else "yellow"
    what = _line(", ".join(names)) or "no change on record"
    yield f"  {click.style(f'{label}:', fg=colour, bold=True)} {what}{day}"
    if not detailed:
        return
    yield from (f"  {line}" for line in _said("why", attempt.reasoning, whole=full))
    for change in attempt.changes if full else attempt.changes[:_SOME]:
        lines = episodes.change_text(change).splitlines()
        yield dim(f"    {short_id(change.id)}  {harmless(change.path or '')}")
        yield from _diff(lines if full else _some(lines), "      ")
    if not full and attempt.changes[_SOME:]:
        yield f"    … and {count(len(attempt.changes) - _SOME, 'more change')}"
    if outcome := attempt.outcome:
        check = f"$ {_line(command_of(attempt.command))}" if attempt.command else "the user"
        yield f"    then: {check}  {dim(short_id(outcome.id))}"
        text = outcome.text if full else episodes.gist(outcome, passed=label == "fix")
        yield from (f"      {harmless(line)}" for line in text.splitlines())


def _commit(commit: "Commit") -> str:
    subject = commit.message.partition("\n")[0]
    return display.joined(" ", commit.hash, commit.rebased and f"(later {commit.rebased})", subject)


def _pull(pull: "PullRequest") -> str:
    return display.joined("  ", pull.text, pull.state, pull.title)


def _heading(ts: datetime, what: str, id: str, zone: tzinfo) -> str:
    title = what and click.style(_line(what), bold=True)
    return display.joined("  ", _time(ts, zone), title, dim(short_id(id)))


def _said(label: str, record: Record | None, whole: bool = False) -> Lines:
    if record:
        text = harmless(display.with_about(record.text if whole else _line(record.text), record))
        yield f"  {label}: {text}  {dim(short_id(record.id))}"


def _diff(lines: Iterable[str], indent: str) -> Lines:
    return (indent + click.style(harmless(line), fg=_MARKS.get(line[:1])) for line in lines)


def _some(lines: list[str]) -> list[str]:
    rest = len(lines) - 2 * _SOME
    return [*lines[: 2 * _SOME], f"… and {count(rest, 'more line')}"] if rest > 0 else lines


def _line(text: str) -> str:
    return harmless(excerpts.one_line(text[: 10 * _WIDTH], _WIDTH))


def _touched(file: "Touched", root: str) -> str:
    path = file.path.removeprefix(f"{root}/")
    return f"{path if len(path) < 90 else f'…{path[-89:]}'} ({count(file.changes, 'change')})"


def _status(name: str) -> str:
    return click.style(name, fg=_COLOURS.get(name, "yellow"), bold=True)


def _time(ts: datetime, zone: tzinfo) -> str:
    return click.style(display.moment(ts, zone), fg="cyan")
