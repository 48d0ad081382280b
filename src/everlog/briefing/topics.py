"""Group prompts into a timeline of topics, and thin it to the few lines that fit."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from everlog.briefing import headline

PAUSE = 15 * 60  # seconds without a prompt, after which a new topic starts
_STRETCH = 30 * 60
_STRETCH_PROMPTS = 8


class Prompt(NamedTuple):
    """What is kept of a prompt in the views: masked, and cut to size."""

    ts: float
    session: str
    client: str
    id: str | None  # None until it is synced
    text: str
    weight: float
    key_clause: str | None  # a clause that decides, promises or corrects something
    kind: str | None


class Spooled(NamedTuple):
    """A prompt that a hook has seen, and that may not be in the archive yet."""

    cwd: str | None
    prompt: Prompt


class TopicLine(NamedTuple):
    ts: float
    session: str
    client: str
    id: str | None
    text: str
    kind: str | None


def prompt(ts: float, session: str, client: str, id: str | None, message: str) -> Prompt:
    best, key_clause = headline.of(message)
    clause, kind = (key_clause.text, key_clause.kind) if key_clause else (None, None)
    return Prompt(ts, session, client, id, best.text, best.weight, clause, kind)


def split(prompts: Iterable[Prompt]) -> list[list[Prompt]]:
    """Group prompts into topics. Sessions that run side by side do not share one."""
    topics: list[list[Prompt]] = []
    current: dict[str, list[Prompt]] = {}
    for said in sorted(prompts, key=lambda p: p.ts):
        topic = current.get(said.session)
        if (
            not topic
            or said.ts - topic[-1].ts >= PAUSE
            or said.ts - topic[0].ts >= _STRETCH
            or len(topic) >= _STRETCH_PROMPTS
        ):
            topic = current[said.session] = []
            topics.append(topic)
        topic.append(said)
    return topics


def timeline(prompts: list[Prompt]) -> list[TopicLine]:
    """Each topic's headline, every decision, promise and correction, and the latest prompt."""
    spoken = [p for p in prompts if p.text]
    if not spoken:
        return []
    entries = [entry for topic in split(spoken) for entry in _entries(topic)]
    last = max(spoken, key=lambda p: (p.weight > 0, p.ts))
    entries.append(TopicLine(*last[:5], None))
    entries.sort(key=lambda entry: (entry.ts, entry.kind is not None))
    # A text that is repeated shows only once.
    latest = {entry.text: entry for entry in entries}
    return [entry for entry in entries if latest[entry.text] is entry]


def _entries(topic: list[Prompt]) -> Iterator[TopicLine]:
    # The prompt that opens a topic mostly names it; a later one has to say a good deal more.
    lead = max(enumerate(topic), key=lambda item: item[1].weight / (1 + 0.25 * item[0]))[1]
    if lead.weight >= 1.5:
        yield TopicLine(*lead[:5], None)
    for said in topic:
        if said.key_clause:
            yield TopicLine(*said[:4], said.key_clause, said.kind)


def thin(
    entries: list[TopicLine], room: int, size: Callable[[list[TopicLine]], int]
) -> list[TopicLine]:
    """Keep what fits: the latest two, then those with a kind, then the rest, sparser with age."""

    def rank(age: int) -> tuple[int, float]:
        if age < 2:
            return 0, age
        # Dividing by the largest power of two in it keeps entries 2, 4, 8 … back the longest.
        return 1 if entries[-1 - age].kind else 2, age / (age & -age) ** 0.75

    kept: list[int] = []
    for age in sorted(range(len(entries)), key=rank):
        trial = sorted([*kept, age], reverse=True)
        if kept and size([entries[-1 - a] for a in trial]) > room:
            break
        kept = trial
    return [entries[-1 - age] for age in kept]
