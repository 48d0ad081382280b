"""Whether a later statement takes the place of an earlier one.

A wrong yes hides a true fact, and a wrong no shows a stale one beside the new. So the less a
statement says that it changes something, the more it must have in common with the earlier one.
"""

import math
from collections.abc import Callable, Set

from everlog.facts.subjects import Subject, families, sorts, topic

Share = Callable[[Set[str], Set[str]], float]  # how much of the first set the second holds

# Units that say little of what is counted.
_ANY_UNIT = frozenset({"period", "$", "€", "£", "¥", "%", ":", "mile", "meter", "pound", "lb"})
_SHORT = 4  # terms


class Pair:
    def __init__(self, new: Subject, old: Subject, share: Share) -> None:
        self._new, self._old = new, old
        self._said, self._held = new.terms - new.dropped, old.terms - old.dropped
        one, other = topic(self._said), topic(self._held)
        self._shared = len(one & other)
        self._shares = share(one, other), share(other, one)
        self._close = math.sqrt(math.prod(self._shares))
        self._renamed = bool(new.names - old.terms and old.names - new.terms)
        # A bare figure counts what the other's does: "my follower count is 90", "80 followers".
        self._units = (
            (new.units or self._said) & (old.units or self._held) & (new.units | old.units)
        )
        # The sorts of value in which they differ. Twelve stamps and five books do not.
        self._differ = sorts(self._said - self._held) & sorts(self._held - self._said)
        if new.units and old.units and not self._units:
            self._differ.discard("#")

    def corrects(self) -> bool:
        """The later one says in so many words that something has changed, or is the opposite."""
        new, old, said, held = self._new, self._old, self._said, self._held
        if new.intended and not old.intended:  # what is only intended changes nothing yet
            return False
        if new.slots & old.slots:
            return not (held <= said or said <= held)
        if new.negated != old.negated and min(self._shares) > 0.7 and not old.event:
            return True
        if new.permits and old.negated and not new.negated:
            return self._shares[1] > 0.7
        if not new.corrects or old.negated:
            return False
        if new.dropped and new.dropped <= held:
            return (bool(self._shared) and not old.event) or (
                bool(topic(new.dropped)) and len(held - new.dropped) <= 2 and not old.event
            )
        if families(said - held) & families(held - said):
            # "Postgres for billing" leaves "MySQL for the blog" alone.
            return bool(self._shared) or min(len(topic(said)), len(topic(held))) == 1
        return bool(self._shared and (self._differ or self._renamed)) and (
            max(self._shares) > 0.9 or self._close > 0.45
        )

    def revalues(self, apart: bool) -> bool:
        """It gives another figure, path or day for the same thing."""
        new, old = self._new, self._old
        if (
            not self._differ
            or not self._shared
            or (new.event and old.event and new.dated and old.dated)
            or (new.intended and not old.intended and not self._units - _ANY_UNIT)
            or self._two_things()
        ):
            return False
        if self._renamed and not new.names & old.names:
            return False  # three courses at Coursera, and two at edX
        if not apart:
            return self._close > 0.9 and not new.event
        if self._shared == 1:
            return self._close > (0.2 if self._units - _ANY_UNIT else 0.7) and not (
                new.event or new.intended
            )
        # What has happened stays true, and one may well have two plans.
        if (old.event and (new.event or old.dated)) or old.intended or new.intended:
            return self._close > 0.4
        return self._close > (0.2 if self._units - _ANY_UNIT else 0.33)

    def updates(self) -> bool:
        """It speaks of the same thing, on a later occasion, and no less exactly."""
        new, old = self._new, self._old
        if self._shared < 2 or self._shares[0] > 0.9 or sorts(self._held) - sorts(self._said):
            return False
        if (new.intended and not old.intended) or self._two_things():
            return False
        if new.corrects:
            return self._close > (0.55 if old.event else 0.3)
        # Something that happened once settles a plan, and nothing else.
        return self._close > 0.55 and not self._renamed and (old.intended or not new.event)

    def _two_things(self) -> bool:
        """In a short statement every word counts: "the API's port" is not "the proxy's port"."""
        one, other = topic(self._said), topic(self._held)
        # What is counted may name the thing, but not where "is" follows its name.
        counted = self._units - _ANY_UNIT and not (self._new.predicate and self._old.predicate)
        if max(len(one), len(other)) > _SHORT or counted:
            return False
        own, others = one - other - self._new.predicate, other - one - self._old.predicate
        return bool(own or others) if "/" in self._differ else bool(own and others)
