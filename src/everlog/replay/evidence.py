"""What one call or notice says about one file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from everlog.index.activity import CHANGES, full_path
from everlog.records import Record, Step
from everlog.replay import sheets, shown
from everlog.replay.edits import Edit, Opaque, Patch, Place, Replace


@dataclass
class Event:
    record: Record  # the call, or the client's notice
    result: Record | None = None
    op: str = "read"
    edits: list[Edit] = field(default_factory=list)
    places: Sequence[Place] = ()
    before: str = sheets.BLANK  # what it shows of the file just before, and just after
    after: str = sheets.BLANK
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
        event.before = event.after = shown.by_notice(record)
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
        _take_result(
            event, result, answered, own=full_path(result.path or path, result.cwd) == path
        )
    return event


def _steps(record: Record | None, paths: set[str]) -> list[Step]:
    if not record or not record.steps:
        return []
    return [
        step for step in record.steps if step.path and full_path(step.path, record.cwd) in paths
    ]


def _take_change(event: Event, step: Step, record: Record) -> None:
    text = record.value(step.text)
    match step.op:
        case "write":
            event.after = text
        case "edit" if step.old is None:
            event.edits.append(Opaque(text))
        case "edit" if not record.value(step.old):  # which creates the file
            event.after, event.op = text, "write"
        case "edit":
            quirk = record.client == "claude-code"
            event.edits.append(Replace(record.value(step.old), text, step.every, quirk))
        case "patch":
            event.edits.append(Patch.read(text))
        case "move" if event.other is None:
            event.op, event.other = "delete", full_path(text, record.cwd)
    if step.op in CHANGES and event.op in ("read", "edit", "patch"):
        event.op = "move" if event.other else step.op


def _take_result(event: Event, result: Record, steps: list[Step], own: bool) -> None:
    data = result.data or {}
    if own:
        event.stored_before, event.stored_after = data.get("before"), data.get("after")
        event.created, event.places = bool(data.get("created")), data.get("hunks", ())
        if event.op == "read":
            event.before = event.after = shown.by_read(event.record, result)
        elif event.op == "edit" and len(event.edits) == 1 and result.client == "claude-code":
            event.after = shown.by_numbers(result)  # older versions show the lines around it
    for step in steps:
        if step.op == "before":
            event.before = result.value(step.text)
        elif step.op == "after":
            event.after = result.value(step.text)
    if event.op == "read":
        event.before = event.after = event.before if event.after == sheets.BLANK else event.after
