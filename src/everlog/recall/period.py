"""What a question with a window gets when its words match little there: that time's dialogue."""

import re
from typing import NamedTuple

from everlog.index import Index, literal
from everlog.index.scope import Scope
from everlog.recall import question
from everlog.recall.ranking import Ranked
from everlog.text import words

# A record matches well if it has this share of the question's word weight.
ENOUGH = 0.5
GIVEN = "No line of that time matches the question well, so its conversation is given."
_GLANCE = 10  # hits that a reader is sure to see, however many were asked for

_PARTICLES = r"(?: (?:up|in|on|out|over|through|down|to|into)\b)*"
# "Catch me up on", "walk us through": the verb of a request is not what it is about.
_REQUEST = rf"(?i)^\W*(?:please |(?:can|could|would) you (?:please )?)?\w+ (?:me|us)\b{_PARTICLES}"
_VERB = (
    r"(?i)(?:\b(?:did|was|were|have|had) (?:i|we|you)(?: been)?|^\W*what(?:['’]s| has| was)?"
    rf"(?: been| got)?(?! (?:did|was|were|have|had)\b)) (\w+{_PARTICLES})\b"
    r"(?! (?:did|do|does|is|are|was|were|has|have|had)\b)"  # "what film did" has a noun there
)

Entry = Ranked | int
"""A match, or the row of a turn that is given only because of when it was said."""


class Period(NamedTuple):
    """The window of a question."""

    store: Index
    dialogue: Scope
    verb: str | None  # set if the question has no subject but its verb

    def arrange(self, ranked: list[Ranked], limit: int, end: int) -> tuple[list[Entry], bool]:
        """The window's matches, the rest of its dialogue, and then the matches from outside.

        The list is whole up to `end`. The flag says whether the window has a good match.
        """
        inside = [item for item in ranked if not is_outside(item)]
        if self.verb:
            inside = self._about_verb(inside)
        others = self.dialogue.in_order(self.store, end + 1 + len(inside))
        listed = {item.found.n for item in inside}
        own: list[Entry] = [*inside, *(n for n in others if n not in listed)]
        outside = [item for item in ranked if is_outside(item) and item.coverage]
        # People misremember days. A subject that is found at another time keeps the last of the
        # first few places, or a busy day would hide it; a verb is found at any time.
        seen = min(limit, _GLANCE)
        kept = 0 if self.verb else min(sum(map(is_outside, ranked[:seen])), seen // 2)
        first = seen - len(outside[:kept])
        entries = [*own[:first], *outside[:kept], *own[first:], *outside[kept:]]
        return entries, any(item.coverage >= ENOUGH for item in inside)

    def _about_verb(self, ranked: list[Ranked]) -> list[Ranked]:
        parts = words.split(self.verb or "")
        if parts[1:]:  # "came up" is neither "came" nor "up"
            listed = self.dialogue.among("n", [item.found.n for item in ranked])
            holders = {n for n, _ in literal.with_words(self.store, parts, listed)}
            return [item for item in ranked if item.found.n in holders]
        return [item for item in ranked if item.coverage >= ENOUGH or item.passage is not None]


def is_outside(item: Ranked) -> bool:
    return not item.features.get("in window", 1)


def without_request(text: str) -> str:
    return re.sub(_REQUEST, "", text).strip()


def lone_verb(index: Index, text: str) -> str | None:
    """The verb of a question that names no other subject: "what came up", "what did I bake"."""
    found = re.search(_VERB, text)
    if not found:
        return None
    rest = text[: found.start(1)] + text[found.end(1) :]
    return found[1] if question.understand(index, rest, rest).only_time else None
