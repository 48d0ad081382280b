"""Build the lowest tier, which is excerpts of each session on each day, and cache it by day."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta

from everlog import decisions, display, folders, kept_commits
from everlog.briefing import headline, quotes, tiers
from everlog.briefing.cache import Cache
from everlog.briefing.snapshot import Snapshot
from everlog.briefing.tiers import Excerpt, Period
from everlog.commits import Commit
from everlog.index import Index, stamps
from everlog.index.activity import Does, calls
from everlog.index.scope import Scope
from everlog.index.sessions import given_title
from everlog.origin import is_prompt
from everlog.records import LABEL, Record, from_micros, micros
from everlog.text.excerpts import clip
from everlog.when import Window

# What an excerpt's source adds to the weight of its words, which is 9 at most.
_WEIGHTS = {"recap": 22, "title": 18, "commit": 18, "approved plan": 15, "report": 8}
_OPENING = 1.3  # the factor for a session's first request
_MOST_COMMITS = 500  # of a day


def read(snapshot: Snapshot, project: str, hidden: Collection[str]) -> dict[date, list[Period]]:
    """Each day's sessions in a project, without excerpts of the `hidden` records.

    Only days whose records have changed are read again.
    """
    index, zone = snapshot.index, snapshot.zone
    scope = snapshot.timed(snapshot.scope(project))
    checksums = Counter[date]()
    for ts, checksum in stamps.by_quarter_hour(index, scope):
        checksums[from_micros(ts).astimezone(zone).date()] += checksum

    days, names = {}, stamps.of_type(index, LABEL)
    with closing(Cache(index)) as cache:
        for day, checksum in checksums.items():
            stamp = f"{zone} {checksum} {names}"
            if (sessions := cache.day(project, day, stamp)) is None:
                start = datetime.combine(day, time(), zone)
                during = scope.during(Window(start, start + timedelta(days=1)))
                sessions = _sessions(snapshot, during, day, named=project == folders.EVERYTHING)
                cache.store_day(project, day, stamp, sessions)
            days[day] = [one for one in sessions if _without(one, hidden).excerpts]
    return days


def _without(period: Period, hidden: Collection[str]) -> Period:
    period.excerpts = [excerpt for excerpt in period.excerpts if excerpt.id not in hidden]
    period.drawn_from = [id for id in period.drawn_from if id not in hidden]
    return period


def _sessions(snapshot: Snapshot, scope: Scope, day: date, *, named: bool) -> list[Period]:
    index, zone = snapshot.index, snapshot.zone
    said: dict[str | None, list[Record]] = defaultdict(list)
    for record in scope.dialogue().not_abandoned().first(index):
        said[record.session].append(record)

    made = kept_commits.latest(index, scope.not_abandoned(), _MOST_COMMITS)
    periods = []
    for records in said.values():
        first, last = records[0], records[-1]
        session = scope.in_session_of(first.id).not_abandoned()
        own = [commit for commit in made if commit.session == first.session]
        edits = _edit_times(index, session)
        offered = [*_summaries(index, session, own), *_dialogue(records, edits)]
        for excerpt in offered:
            excerpt.ts = excerpt.ts.astimezone(zone)
            # What a long session did says more of its day than a passing question.
            excerpt.weight = round(excerpt.weight * (1 + math.log10(len(records))), 2)
        where = [] if first.client in ("generic", "everlog") else [first.client]
        if named and first.cwd:
            where.append(snapshot.name(snapshot.folders.get(folders.portable(first.cwd), "")))
        hours = f"{display.moment(first.ts, zone)}–{last.ts.astimezone(zone):%H:%M}"
        title = display.joined(", ", hours, *where)
        if offered:
            source = sum(len(record.text) for record in records)
            periods.append(tiers.select("session", day, title, source, offered))
    return sorted(periods, key=lambda period: period.title)


def _summaries(index: Index, session: Scope, made: list[Commit]) -> Iterator[Excerpt]:
    """What was written to sum the work up: a title, a recap, plans and commit subjects."""

    def excerpt(ts: datetime, id: str, text: str, label: str) -> Excerpt:
        text = clip(text, headline.LENGTH)
        return Excerpt(ts, id, text, label, _WEIGHTS[label] + headline.weigh(text))

    if title := given_title(index, session):
        yield excerpt(title.ts, title.id, display.masked_line(title.text, 200), "title")
    for recap in session.where("r.kind = ?", quotes.RECAP).latest(index, few=True):
        yield excerpt(recap.ts, recap.id, display.masked_line(recap.text, 200), "recap")
    for plan in decisions.latest(index, session, ()):
        if plan.kind == "plan":
            yield excerpt(plan.ts, plan.source or plan.id, plan.about, "approved plan")
    for commit in made:
        if subject := quotes.subject(index, commit):
            yield excerpt(commit.ts, commit.id, subject, "commit")


def _edit_times(index: Index, session: Scope) -> list[int]:
    (number,) = session.select(index, "session", "LIMIT 1")
    events = calls.in_session(index, number, calls.END)
    return [e.ts for e in events if isinstance(e, calls.Call) and e.does & Does.EDITS]


def _dialogue(records: list[Record], edits: list[int]) -> Iterator[Excerpt]:
    """What the user said, and how the assistant's report on each round of edits opens."""
    opening, asked = _OPENING, 0
    for record, following in zip(records, [*records[1:], None], strict=True):
        typed, ts = is_prompt(record), micros(record.ts)
        if typed:
            asked = ts
        elif following and not is_prompt(following):
            continue
        # An assistant opens with its point, and details follow.
        leading = headline.every(record.text)[: None if typed else 2]
        clauses = [clause for clause in leading if clause.weight >= headline.MIN_WEIGHT]
        # A reply is a report if the round has edits, and none of them follows it.
        until = micros(following.ts) if following else calls.END
        reports = asked < max((edit for edit in edits if edit < until), default=0) <= ts
        if not clauses or not (typed or reports):
            continue
        best = max(clauses, key=lambda clause: clause.weight)
        weight = best.weight * opening if typed else best.weight + _WEIGHTS["report"]
        opening = 1 if typed else opening
        label = None if record.actor == "user" else display.masked_line(record.actor, 30)
        yield Excerpt(record.ts, record.id, best.text, label, weight)
