"""Match a user's regular expression within a time limit.

Nothing can stop `re` in a thread, and other engines read some patterns differently, such as
`/users/{d}`. So `re` does the matching in a child process, which ends itself when time is up.
"""

import pickle
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from everlog.errors import BadInput, Error
from everlog.origin import searchable
from everlog.records import Record

SECONDS = 10.0
_CHARACTERS_PER_SECOND = 1_000_000  # scanning so many gives one spent second back
_BATCH_CHARACTERS = 250_000
_CHILD = Path(__file__).with_name("pattern_process.py")


def matches(
    pattern: str, records: Iterable[tuple[int, Record]], most: int
) -> Iterator[tuple[int, Record, tuple[int, int]]]:
    """The first `most` of the numbered records that match, each with the span of its match."""
    try:
        compiled = re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise BadInput(f"That is not a valid regular expression: {error}.") from error

    command, pipe = [sys.executable, "-I", "-S", str(_CHILD)], subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
    assert child.stdin and child.stdout and child.stderr
    left = SECONDS
    try:
        for batch, size in _batches(records):
            try:
                pickle.dump((compiled, [searchable(r) for _, r in batch], most, left), child.stdin)
                child.stdin.flush()
                spans, spent = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                raise _stopped(child.stderr.read()) from error
            yield from ((*batch[position], span) for position, span in spans)
            most -= len(spans)
            if not most:
                return
            left = min(max(left - spent, 0) + size / _CHARACTERS_PER_SECOND, SECONDS)
    finally:
        child.kill()
        with suppress(OSError):
            child.communicate()


def _batches(
    records: Iterable[tuple[int, Record]],
) -> Iterator[tuple[list[tuple[int, Record]], int]]:
    batch, size = [], 0
    for n, record in records:
        batch.append((n, record))
        size += len(record.text) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch, size
            batch, size = [], 0
    if batch:
        yield batch, size


def _stopped(complaint: bytes) -> Error:
    if b"Timeout" not in complaint:
        return Error("The process that matches the regular expression ended without an answer.")
    return BadInput(
        f"That regular expression reached the time limit of {SECONDS:g} seconds; "
        "avoid nested repeats such as (a+)+ and a leading .*, or search fewer records."
    )
