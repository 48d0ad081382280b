"""Build the lowest tier, which is excerpts of each session on each day, and cache it by day."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from itertools import islice

from everlog import commits, display, folders
from everlog.briefing import headline, quotes, tiers
from everlog.briefing.cache import Cache
from everlog.briefing.snapshot import Snapshot
from everlog.briefing.tiers import Excerpt, Period
from everlog.index import stamps
from everlog.index.scope import Scope
from everlog.origin import is_prompt
from everlog.records import Record, from_micros
from everlog.when import Window

_COMMIT_WEIGHT = 1.6  # a subject line is written to sum work up
_MOST_COMMITS = 200
_FURTHER = 6  # a record's first so many clauses are on offer, besides its best


def read(snapshot: Snapshot, project: str) -> dict[date, list[Period]]:
    """Each day's sessions in a project. Only days whose records have changed are read again."""
    index, zone = snapshot.index, snapshot.zone
    scope = snapshot.timed(snapshot.scope(project))
    checksums = Counter[date]()
    for ts, checksum in stamps.by_quarter_hour(index, scope):
        checksums[from_micros(ts).astimezone(zone).date()] += checksum

    days = {}
    with closing(Cache(index)) as cache:
        for day, checksum in checksums.items():
            stamp = f"{zone} {checksum}"
            if (sessions := cache.day(project, day, stamp)) is None:
                start = datetime.combine(day, time(), zone)
                during = scope.during(Window(start, start + timedelta(days=1)))
                sessions = _sessions(snapshot, during, day, named=project == folders.EVERYTHING)
                cache.store_day(project, day, stamp, sessions)
            days[day] = sessions
    return days


def _sessions(snapshot: Snapshot, scope: Scope, day: date, *, named: bool) -> list[Period]:
    index, zone = snapshot.index, snapshot.zone
    said: dict[str | None, list[Record]] = defaultdict(list)
    for record in scope.dialogue().not_abandoned().first(index):
        said[record.session].append(record)
    made: dict[str | None, list[Excerpt]] = defaultdict(list)
    for commit in islice(commits.latest(index, scope), _MOST_COMMITS):
        if subject := quotes.subject(index, commit):
            weight = _COMMIT_WEIGHT * headline.weigh(subject)
            made[commit.session].append(Excerpt(commit.ts, commit.id, subject, "commit", weight))

    periods = []
    for session, records in said.items():
        theme = _Theme(records)
        for excerpt in made[session]:
            excerpt.weight = theme.weigh(excerpt.text, excerpt.weight)
        offered = [*_excerpts(records, theme), *made[session]]
        for excerpt in offered:
            excerpt.ts = excerpt.ts.astimezone(zone)
        first, last = records[0], records[-1]
        where = [] if first.client in ("generic", "everlog") else [first.client]
        if named and first.cwd:
            where.append(snapshot.name(snapshot.folders.get(folders.portable(first.cwd), "")))
        hours = f"{display.moment(first.ts, zone)}–{last.ts.astimezone(zone):%H:%M}"
        title = display.joined(", ", hours, *where)
        if offered:
            source = sum(len(record.text) for record in records)
            periods.append(tiers.select("session", day, title, source, offered))
    return sorted(periods, key=lambda period: period.title)


def _excerpts(records: list[Record], theme: "_Theme") -> Iterator[Excerpt]:
    """What the user said, and of each answer the end, where an assistant sums up."""
    opening = 1.3
    for record, following in zip(records, [*records[1:], None], strict=True):
        typed = is_prompt(record)
        if not typed and following and not is_prompt(following):
            continue
        label = None if record.actor == "user" else display.masked_line(record.actor, 30)
        clauses = headline.every(record.text)
        # An assistant opens with its point, and details follow.
        leading = clauses if typed else clauses[:3]
        best = max(leading, key=lambda c: theme.weigh(c.text, c.weight), default=None)
        share = opening if typed else 0.4 if following else 0.8
        if best and best.weight >= headline.MIN_WEIGHT:
            weight = theme.weigh(best.text, best.weight) * share
            yield Excerpt(record.ts, record.id, best.text, label, weight)
            opening = 1 if typed else opening
            # These only fill the tier's file.
            for clause in clauses[:_FURTHER]:
                if clause is not best and clause.weight >= headline.MIN_WEIGHT:
                    lesser = min(theme.weigh(clause.text, clause.weight) * share, weight) * 0.3
                    yield Excerpt(record.ts, record.id, clause.text, label, lesser)
        # A correction is no use without what it corrects, so only the others get a lift.
        for clause in clauses if typed else ():
            if clause.kind in ("decision", "promise") and clause.weight >= headline.MIN_WEIGHT:
                weight = theme.weigh(clause.text, clause.weight + 3)
                yield Excerpt(record.ts, record.id, clause.text, label or clause.kind, weight)


class _Theme:
    """The words that a session keeps coming back to. Clauses that have them weigh more."""

    def __init__(self, records: list[Record]) -> None:
        self._counts = Counter(w for r in records for w in headline.subjects(r.text[:1000]))
        self._most = max(self._counts.values(), default=1)
        # What a long session was about says more of its day than a passing question.
        self._length = 1 + math.log10(len(records))

    def weigh(self, text: str, weight: float) -> float:
        counts = sorted((self._counts[word] for word in headline.subjects(text)), reverse=True)
        central = sum(math.log1p(count) for count in counts[:4]) / (4 * math.log1p(self._most))
        whole = 0.75 ** (text.startswith("…") + text.endswith("…"))
        return round(weight * (0.4 + central) * whole * self._length, 2)
