"""Put what a language model wrote about past sessions into the briefing's periods."""

from collections.abc import Collection

from everlog.briefing.snapshot import Snapshot
from everlog.briefing.tiers import Excerpt, Period
from everlog.curation import results
from everlog.display import masked_line
from everlog.records import Record

_LENGTH = 240
_OUTCOMES = {"session": 3, "day": 3}  # in the other tiers, one
_LABELS = {"outcome": "generated", "left": "generated, left open"}


def attach(
    snapshot: Snapshot, project: str, periods: list[Period], hidden: Collection[str]
) -> None:
    """Give each period its latest outcomes, which cite the turns that they quote.

    What was left is shown only while nothing has been said in the project since. A line that
    quotes a `hidden` record, such as one with a dismissed fact, is left out.
    """
    index, scope = snapshot.index, snapshot.scope(project)
    for record, data in reversed(list(results.summaries(index, scope))):
        if data.quote.record in hidden or not (period := _period_of(snapshot, periods, record)):
            continue
        if data.summary == "left":
            wanted = not scope.dialogue().dated().after(record.ts).exists(index)
        else:
            shown = [line for line in period.generated if line.label == _LABELS["outcome"]]
            wanted = len(shown) < _OUTCOMES.get(period.tier, 1)
        if wanted:
            ts, text = record.ts.astimezone(snapshot.zone), masked_line(record.text, _LENGTH)
            line = Excerpt(ts, data.quote.record, text, _LABELS[data.summary], 0)
            period.generated = [line, *period.generated]


def _period_of(snapshot: Snapshot, periods: list[Period], record: Record) -> Period | None:
    """The period in which a summarised session ended. `periods` has the newest first."""
    day = record.ts.astimezone(snapshot.zone).date()
    for period in periods:
        if period.tier == "session":
            said = period.day == day and snapshot.index.by_id(period.drawn_from[0])
            if said and said.session == record.session:
                return period
        elif period.day <= day:
            longest = {"week": 10, "month": 31}.get(period.tier, 1)
            return period if (day - period.day).days < longest else None
    return None
