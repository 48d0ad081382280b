"""Time phrases in English and Japanese, resolved to windows. Pure: no clock and no disk.

`tokens` and `grammar` find phrases, by the tables of rules in `english` and `japanese`. A rule
only says which function of `times` a phrase stands for, so the calendar is written once.
"""

from everlog.when.events import EventPhrase
from everlog.when.messages import mentions
from everlog.when.questions import (
    earliest_end,
    event_phrase,
    latest_start,
    not_understood,
    period,
    read,
    read_from_event,
)
from everlog.when.values import Mention, Reading, SessionHistory, SessionSpan, Window

__all__ = [
    "EventPhrase",
    "Mention",
    "Reading",
    "SessionHistory",
    "SessionSpan",
    "Window",
    "earliest_end",
    "event_phrase",
    "latest_start",
    "mentions",
    "not_understood",
    "period",
    "read",
    "read_from_event",
]
