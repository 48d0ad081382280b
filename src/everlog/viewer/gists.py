"""The few words that stand for a record in a conversation."""

from everlog import Record, display, secrets
from everlog.sources import artifacts
from everlog.viewer import wording

_GIST = 160  # characters


def change(record: Record) -> str:
    """What one of Everlog's own records did to a mark or a fact."""
    data = record.data or {}
    states = [name for name in ("flagged", "done") if data.get(name)]
    return ", ".join(str(word) for word in (data.get("op"), data.get("priority"), *states) if word)


def gist(record: Record) -> str:
    """The one line that stands for a folded record, masked."""
    steps = (record.steps or []) if record.type == "action" else []
    if paths := dict.fromkeys(wording.below(s.path, record.cwd) for s in steps if s.path):
        text = ", ".join(paths)
    elif artifact := artifacts.written(record, record.text):
        text = artifact.title
    elif steps:
        text = record.value(steps[0].text)
    else:
        text = record.text.removeprefix(f"{record.tool}\n")
    shown = display.without_escapes(secrets.mask_slice(text, 0, 8000))
    if record.role == "assistant" and record.type != "action":
        return display.masked_prose(shown, _GIST)
    return display.masked_line(shown, _GIST)
