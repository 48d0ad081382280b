"""Read from one call or notice what it shows of a file, and how it changes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from everlog.folders import full_path
from everlog.records import CHANGES, Record, Step
from everlog.replay import partial
from everlog.replay.edits import Edit, Patch, Place, Replace
from everlog.sources import file_reads, quirks


@dataclass
class Event:
    record: Record  # the call, or the client's notice
    result: Record | None = None
    op: str = "read"
    edits: list[Edit] = field(default_factory=list)
    places: Sequence[Place] = ()
    before: str = partial.UNKNOWN  # what it shows of the file just before, and just after
    after: str = partial.UNKNOWN
    stored_before: str | None = None  # fingerprints of what only the originals hold
    stored_after: str | None = None
    created: bool = False
    other: str | None = None  # the path that the file was moved from, or to

    @property
    def replaces(self) -> bool:
        """Whether what follows owes nothing to what this path held."""
        return self.op in ("write", "delete") or self.other is not None

    @property
    def confirmed(self) -> bool:
        return self.result is not None or self.record.type != "action"


def read(path: str, record: Record, result: Record | None) -> Event:
    event = Event(record, result)
    if record.type == "meta":
        content = file_reads.attached(record)
        event.before = event.after = partial.UNKNOWN if content is None else content
        return event

    paths = {path}
    for step in record.steps or ():
        if step.op == "move" and full_path(record.value(step.text), record.cwd) == path:
            event.other = full_path(step.path or "", record.cwd)
            paths.add(event.other)
    asked, answered = _steps(record, paths), _steps(result, paths)
    # A result may say what was really done, which outranks what was asked for.
    reworded = result and any(step.op in CHANGES for step in answered)
    for step in answered if reworded else asked:
        _take_change(event, step, result if reworded and result else record)
    if result:
        _take_result(event, result, answered, path)
    return event


def _steps(record: Record | None, paths: set[str]) -> list[Step]:
    if not record:
        return []
    return [s for s in record.steps or () if s.path and full_path(s.path, record.cwd) in paths]


def _take_change(event: Event, step: Step, record: Record) -> None:
    text = record.value(step.text)
    match step.op:
        case "write":
            event.after = text
        case "edit" if step.old is not None and not record.value(
            step.old
        ):  # which creates the file
            event.after, event.op = text, "write"
        case "edit":
            quirk = record.client in quirks.DELETES_NEWLINE
            event.edits.append(Replace(record.value(step.old), text, step.every, quirk))
        case "patch":
            event.edits.append(Patch.read(text))
        case "move" if event.other is None:
            event.op, event.other = "delete", full_path(text, record.cwd)
    if step.op in CHANGES and event.op in ("read", "edit", "patch"):
        event.op = "move" if event.other else step.op


def _take_result(event: Event, result: Record, steps: list[Step], path: str) -> None:
    data = result.data or {}
    if full_path(result.path or path, result.cwd) == path:
        event.stored_before, event.stored_after = data.get("before"), data.get("after")
        event.created, event.places = bool(data.get("created")), data.get("hunks", ())
        if event.op == "read":
            event.before = event.after = partial.from_lines(
                *file_reads.read_lines(event.record, result)
            )
        elif (
            event.op == "edit"
            and len(event.edits) == 1
            and result.client in quirks.NUMBERS_EDITED_LINES
        ):
            event.after = partial.from_lines(*file_reads.numbered_lines(result))
    for step in steps:
        if step.op == "before":
            event.before = result.value(step.text)
        elif step.op == "after":
            event.after = result.value(step.text)
    if event.op == "read":
        event.before = event.after = event.before if event.after == partial.UNKNOWN else event.after
