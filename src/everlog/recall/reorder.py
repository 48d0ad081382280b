"""Reorder the best candidates, for what a score of one record alone cannot see.

Repeats go down, a question about several occasions gets several sessions, and the newest of rival
statements goes up.
"""

from collections import Counter, defaultdict

from everlog.index import Index
from everlog.index.projects import Projects
from everlog.index.retrieval import Turn
from everlog.recall import statements
from everlog.recall.question import Question
from everlog.recall.ranking import RULES, Ranked, best_first
from everlog.records import DAY
from everlog.text import words
from everlog.text.cues import pattern

_COMPARED = 40  # hits that are checked for repeats
_ALIKE = 0.85
_RIVALS = 10  # hits that are checked for rival statements
# For each better hit from the same session. A larger step lifts sessions about something else.
_SAME_SESSION = -0.5
_OCCASIONS = r"""\ball (?:of )?(?:the|my|our|those)\b(?! (?:time|way|same)\b) | \blist all\b
    | \b(?:every|each) time\b
    | \bhow many (?:\w+ )?(?:times|sessions|occasions)\b
    | (?<!\bat )\b(?:first|last|earliest|most recent(?:ly)?)\b
        (?! (?:name|line|step|night|week(?:end)?|month|year|\w+day)s?\b)
    | 何[回度] | 回数 | 全部 | 全て | すべて | 毎回 | 一覧 | 最初 | [初は]じ?めて | 最後"""


def arrange(
    index: Index, question: Question, ranked: list[Ranked]
) -> tuple[list[Ranked], set[int]]:
    """The candidates in their final order, and those that a later statement has outdated."""
    several = bool(pattern(_OCCASIONS).search(question.text.lower())) and not question.technical
    ranked = demote_repeats(index, ranked, across_sessions=not several)
    if several:
        ranked = spread(ranked)
    return ranked, newest_first(index, question, ranked) if question.asks_current else set()


def demote_repeats(
    index: Index, ranked: list[Ranked], *, across_sessions: bool = True
) -> list[Ranked]:
    """Move down each hit that says nearly what a better one says."""
    kept: dict[object, list[set[str]]] = defaultdict(list)
    for item in ranked[:_COMPARED]:
        if isinstance(item.found, Turn):
            said = set(item.found.stems[:2000].split())
        else:
            record = index.record(item.found.n)
            said = set(words.split(record.text[:2000])) if record else set()
        better = kept[None if across_sessions else _occasion(item)]
        if any(_alike(said, other) for other in better):
            item.add("repeat", 1.0, RULES["repeat"])
        else:
            better.append(said)
    return best_first(ranked)


def spread(ranked: list[Ranked]) -> list[Ranked]:
    """Move down the hits of a session that has better ones."""
    seen: Counter[tuple[int, int]] = Counter()
    for item in ranked:
        if better := seen[_occasion(item)]:
            item.add("same session", float(better), _SAME_SESSION)
        seen[_occasion(item)] += 1
    return best_first(ranked)


def newest_first(index: Index, question: Question, ranked: list[Ranked]) -> set[int]:
    """Reorder the statements about one thing among themselves, and return all but the latest."""
    topics = {
        item.found.n: topic
        for item in ranked[:_RIVALS]
        if isinstance(item.found, Turn)
        and (record := index.record(item.found.n))
        and not record.abandoned
        and (topic := statements.topic(question, record.text))
    }
    if len(topics) < 2:
        return set()
    if statements.asks_own(question):
        places = [at for at, item in enumerate(ranked) if item.found.n in topics]
        own_first = sorted(places, key=lambda at: not topics[ranked[at].found.n].is_own)
        _move("same subject", ranked, own_first, places)

    projects, rivals = Projects(index), defaultdict(list)
    for at, item in enumerate(ranked):
        if isinstance(turn := item.found, Turn) and (topic := topics.get(turn.n)):
            # A person is the same everywhere, while each project has a timeout of its own.
            project = None if "i" in topic.subject else projects.root_of(turn.place)
            rivals[topic, turn.actor, project].append(at)
    earlier = set()
    for places in rivals.values():
        _move("newer", ranked, sorted(places, key=lambda at: -ranked[at].found.ts), places)
        latest = ranked[places[0]].found.ts
        earlier |= {ranked[at].found.n for at in places if ranked[at].found.ts < latest}
    return earlier


def _move(why: str, ranked: list[Ranked], sources: list[int], targets: list[int]) -> None:
    """Each item takes the score of its new place, so that the scores stay in order."""
    moves = [
        (ranked[old], new, ranked[new].score) for old, new in zip(sources, targets, strict=True)
    ]
    for item, at, score in moves:
        item.add(why, 1.0, score - item.score)
        ranked[at] = item


def _occasion(item: Ranked) -> tuple[int, int]:
    """A session counts once for each day, since some go on for months."""
    return item.found.session, item.found.ts // DAY


def _alike(one: set[str], other: set[str]) -> bool:
    least = _ALIKE * max(len(one), len(other))
    return min(len(one), len(other)) >= least and len(one & other) >= least
