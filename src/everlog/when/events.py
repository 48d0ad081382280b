"""Times that count from an event: "the day before the release". The caller dates the event."""

import re
from collections.abc import Callable
from typing import NamedTuple, cast

from everlog.when.phrases import Phrase, find
from everlog.when.times.core import When
from everlog.when.tokens import is_japanese

# An event's name runs to the end of its clause, or in Japanese back to a particle.
_ENGLISH_EVENT = (
    r"(?i) +((?:the|my|our|that|his|her|their|we|i|you)\b.{2,80}?)"
    r"(?=[,;?!]|\.(?!\w)| (?:about|and|but|when|what|did|was it)\b|\Z)"
)
_JAPANESE_EVENT = r"[^\s、。？！はにでもと_]{2,20}\Z"


class EventPhrase(NamedTuple):
    start: int
    end: int
    event: str
    """The words that name the event."""
    relate: Callable[[When], When]
    """From the event's day to the time that is meant."""
    loose: bool
    """A bare "before" or "after", which often gives an order of steps and no time."""


def find_event(text: str, times: list[Phrase]) -> EventPhrase | None:
    """The first such phrase in a folded text, unless it counts from one of the `times` there."""
    for goal in ("RELATION", "LOOSE_RELATION"):
        for start, end, value in find(text, goal, 0, len(text)):
            relate, loose = cast(Callable[[When], When], value), goal != "RELATION"
            if any(time.start < end < time.end or time.start < start < time.end for time in times):
                continue
            if is_japanese(text[end - 1]):
                dated = any(time.end == start for time in times)
                if not dated and (found := re.search(_JAPANESE_EVENT, text[:start])):
                    return EventPhrase(found.start(), end, found[0], relate, loose)
            elif found := re.match(_ENGLISH_EVENT, text[end:]):
                return EventPhrase(start, end + found.end(), found[1], relate, loose)
    return None
