"""Where a record's words come from. Every reader asks here, or asks the index's `origin` column.

Hooks use this module, so it imports nothing heavy.
"""

from enum import StrEnum
from typing import TYPE_CHECKING

from everlog.paths import is_model_workdir

if TYPE_CHECKING:
    from everlog.records import Record


class Origin(StrEnum):
    HUMAN = "human"  # typed or chosen by the user
    ASSISTANT = "assistant"  # its replies, thinking and tool calls
    CLIENT = "client"  # written by a program: notices, preambles, titles, summaries
    AGENT = "agent"  # from a subagent or teammate, or the task that one was given
    ATTACHED = "attached"  # a file, or a paste that the client marks as one
    TOOL = "tool"  # returned by a tool
    ABANDONED = "abandoned"  # rewound, edited or regenerated away, whoever wrote it


SPOKEN = (Origin.HUMAN, Origin.ASSISTANT, Origin.ABANDONED)  # what the dialogue consists of
_RESPONSES = ("answer", "refusal", "approval")
_OF_KIND = {
    "task": Origin.AGENT,
    "message": Origin.AGENT,
    "attachment": Origin.ATTACHED,
    "file": Origin.ATTACHED,
}


def origin_of(record: "Record") -> Origin:
    """Who wrote a record, unless it was abandoned."""
    return Origin.ABANDONED if record.abandoned else author_of(record)


def author_of(record: "Record") -> Origin:
    """Who wrote a record, whether or not it was abandoned."""
    if record.type == "result" or record.role == "tool":
        return Origin.TOOL
    if record.type == "meta" or record.role not in ("user", "assistant"):
        return _OF_KIND.get(record.kind or "", Origin.CLIENT)
    if record.agent:
        return Origin.AGENT
    if record.role == "assistant":
        return Origin.ASSISTANT
    # In that folder, the prompts are Everlog's own, to its language model.
    return Origin.CLIENT if is_model_workdir(record.cwd) else Origin.HUMAN


def is_prompt(record: "Record") -> bool:
    """Whether a record is a turn that the user typed and did not take back."""
    return record.type == "text" and origin_of(record) is Origin.HUMAN


def is_dialogue(record: "Record") -> bool:
    """Whether a record is a turn of the user's or the assistant's, abandoned or not."""
    return record.type == "text" and author_of(record) in (Origin.HUMAN, Origin.ASSISTANT)


def about(record: "Record") -> str:
    """The question, action or plan that a user's turn responds to through a tool call, if any."""
    responds = record.type == "text" and record.kind in _RESPONSES
    return str((record.data or {}).get("about") or "") if responds else ""


def searchable(record: "Record") -> str:
    """The words that a record is found by: its own, and those that it responds to."""
    return f"{record.text}\n{asked}" if (asked := about(record)) else record.text
