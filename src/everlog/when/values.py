"""The types that callers pass in and get back."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, Protocol


class Window(NamedTuple):
    """A half-open stretch of time in the user's zone.

    Python compares times of one zone by wall clock, so convert to UTC before comparing: the hour
    that repeats when clocks go back would come out in the wrong order.
    """

    start: datetime
    end: datetime


class SessionSpan(NamedTuple):
    id: str
    start: datetime
    end: datetime
    """The time of the last record, so inclusive."""


class SessionHistory(Protocol):
    """Gives the sessions and compactions. It is asked only when a phrase names them."""

    def sessions(self) -> Sequence[SessionSpan]:
        """Those begun by `now`, oldest first by start."""

    def current(self) -> str | None:
        """The id of the session going on at `now`, if any."""

    def compactions(self) -> Sequence[tuple[str, datetime]]:
        """Session id and time, oldest first."""


class Reading(NamedTuple):
    """A question, split into its time and the rest."""

    rest: str
    """The question without the time phrase and its preposition or particle."""
    phrase: str | None
    """As typed; None if the question names no time."""
    window: Window | None
    """None beside a phrase means that it names something that does not exist."""
    sessions: tuple[str, ...]
    """Set when the phrase names sessions: others may overlap the window that covers them."""
    notes: tuple[str, ...]
    """How an ambiguity was settled, or why there is no window."""


class Mention(NamedTuple):
    """A date that a message refers to."""

    phrase: str
    window: Window
