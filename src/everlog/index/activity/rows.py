"""Work out the rows of tool activity that a record gives rise to."""

import re
import zlib
from collections.abc import Iterator

from everlog.folders import full_path, within
from everlog.index.activity import Does, Shows, commands, outcomes
from everlog.index.activity.tables import Row, key_of
from everlog.records import CHANGES, Record, command_of, is_undated, micros
from everlog.sources import file_reads, quirks

_STEP_FLAGS = {"plan": Shows.PLAN, "todo": Shows.TODO}
_PIPE = re.compile(r" ?(?:2>&1|\|).*")


def of_record(record: Record, call_does: int | None) -> Iterator[Row]:
    if record.type == "action" and record.steps:
        yield from _of_call(record)
    elif record.type == "action" and (poll := quirks.POLL.match(record.text)):
        yield "polls", key_of(record, record.call), key_of(record, poll[1])
    elif record.type == "result" and record.call:
        yield _of_result(record, call_does)
    elif record.type == "meta" and record.path and record.kind in ("file-backup", "file"):
        yield "touches", full_path(record.path, record.cwd), False
    if shows := _flags(record):
        errors = outcomes.fingerprints(record.text) if shows & Shows.COMPLAINT else ""
        yield "signs", int(shows), errors
    if record.tokens:
        yield "usage", record.model, *record.tokens
    if is_undated(record):
        yield ("undated",)


def _of_call(record: Record) -> Iterator[Row]:
    command = command_of(record)
    does, checks = commands.purpose(command) if command else (Does(0), "")
    for step in record.steps or ():
        if step.path:
            changes = step.op in CHANGES
            does |= Does.EDITS if changes else 0
            yield "touches", full_path(step.path, record.cwd), changes
        if step.op == "move":
            yield "touches", full_path(record.value(step.text), record.cwd), True
    if edited := [step.path for step in record.steps or () if step.path and step.op in CHANGES]:
        does |= commands.of_edited([_in_project(path, record.cwd) for path in edited])
    if read := file_reads.shell_read(record):
        yield "touches", full_path(read.path, read.folder), False
    checks = "" if record.echo else checks  # a question to Everlog that fails is no episode
    wording = zlib.crc32(_PIPE.sub("", command).encode()) if checks else 0
    yield "calls", key_of(record, record.call), micros(record.ts), int(does), checks, wording


def _in_project(path: str, cwd: str | None) -> str:
    """A path from the working folder down, so that the names of those above it mean nothing."""
    whole, top = full_path(path, cwd), full_path(cwd or "", None)
    return f".{whole.removeprefix(top)}" if cwd and within(whole, top) else whole


def _of_result(record: Record, does: int | None) -> Row:
    # Reading output is the slow part, and most of it comes from calls that only look.
    matters = quirks.SHELL_TOOL.search(record.tool or "") if does is None else does
    shows, errors = outcomes.of_result(record, read_output=bool(matters))
    running = quirks.RUNNING.search(record.text, 0, 2000) if shows & Shows.PENDING else None
    process = key_of(record, running[1] if running else None)
    return "results", key_of(record, record.call), micros(record.ts), int(shows), errors, process


def _flags(record: Record) -> int:
    if record.agent or record.echo:
        return 0
    if record.kind == "pull-request":
        return Shows.PULL_REQUEST
    if record.type == "text" and record.role == "user" and record.cwd:
        return outcomes.of_prompt(record.text)
    return sum({_STEP_FLAGS.get(step.op, 0) for step in record.steps or ()})
