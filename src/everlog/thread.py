"""Records, arranged as a conversation is read."""

from dataclasses import dataclass, field

from everlog.origin import Origin, author_of
from everlog.records import CHANGES, OWN_TYPES, Record
from everlog.sources import artifacts

_SPEAKERS = {
    Origin.HUMAN: "You",
    Origin.ASSISTANT: "Assistant",
    Origin.CLIENT: "Client",
    Origin.AGENT: "Subagent",
    Origin.ATTACHED: "Attachment",
    Origin.TOOL: "Tool",
}
_LABELS = {"api-error": "API error", "tombstone": "Forgotten"}


@dataclass
class Item:
    """A record with, if it is a call, its results; or a subagent with its own items."""

    record: Record
    results: list[Record] = field(default_factory=list)
    inner: list["Item"] = field(default_factory=list)

    @property
    def said(self) -> bool:
        return self.record.type in ("text", *OWN_TYPES) and not self.inner

    @property
    def failed(self) -> bool:
        return any(record.error for record in (self.record, *self.results))

    @property
    def changes(self) -> bool:
        return any(step.op in CHANGES for step in self.record.steps or ())

    @property
    def is_blank(self) -> bool:
        """A client's note with nothing to read, such as one that only counts tokens."""
        return self.record.type == "meta" and not self.record.text.strip()

    @property
    def is_artifact(self) -> bool:
        return artifacts.written(self.record, self.record.text) is not None

    def holds(self, id: str | None) -> bool:
        own = any(record.id == id for record in (self.record, *self.results))
        return own or any(item.holds(id) for item in self.inner)


def arrange(records: list[Record]) -> list[Item]:
    """Subagents work side by side, so each is gathered where it first speaks."""
    items: list[Item] = []
    agents: dict[str, Item] = {}
    calls: dict[tuple[str | None, str], Item] = {}
    for record in records:
        key = (record.agent, record.call or "")
        if record.type == "result" and key in calls:
            calls[key].results.append(record)
            continue
        if record.agent and record.agent not in agents:
            items.append(agents.setdefault(record.agent, Item(record)))
        item = Item(record)
        (agents[record.agent].inner if record.agent else items).append(item)
        if record.type == "action" and record.call:
            calls[key] = item
    return items


def is_typed(record: Record) -> bool:
    """Whether a record is shown character for character, and not as Markdown."""
    return record.role == "user" and record.type != "meta"


def speaker(record: Record) -> str:
    if record.type == "text":
        named = record.actor != record.role
        return record.actor if named else _SPEAKERS[author_of(record)]
    if record.type == "action":
        return record.tool or "Tool"
    if record.type == "result":
        return f"{record.actor} output"
    what = record.kind or record.type
    return _LABELS.get(what) or what.replace("-", " ").capitalize()
