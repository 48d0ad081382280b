"""Add the cross-encoder's view of the best candidates to their scores."""

from everlog.index import Index, retrieval
from everlog.index.meaning import Models
from everlog.index.retrieval import Turn
from everlog.recall import english, hits, ranking
from everlog.recall.question import Question
from everlog.recall.ranking import Ranked, best_first
from everlog.records import Record

RERANKED = 30
# How many are read when the answer must be quick. Chats are otherwise ranked far faster.
_QUICK_IN_PROJECTS, _QUICK_IN_CHATS = 20, 10
_SHORT = 400  # characters. A shorter turn is read a second time, after the end of the one before.
_LEAD = 160
_BRIEF = 520  # characters that are read of a record in a project, or for a quick answer


def rerank(
    index: Index, models: Models, question: Question, ranked: list[Ranked], *, quick: bool = False
) -> list[Ranked]:
    """Rescore the first candidates. The rest stay below them, in their order."""
    count = RERANKED
    if quick:
        count = _QUICK_IN_PROJECTS if ranked and ranked[0].in_project else _QUICK_IN_CHATS
    top = [(item, record) for item in ranked[:count] if (record := index.record(item.found.n))]
    readings = [_readings(index, question, item, record, quick) for item, record in top]
    texts = list(dict.fromkeys(text for pair in readings for text in pair))
    logits = models.rerank(question.text, texts) if texts else None
    if logits is None:
        return ranked
    lowest = min(logits)
    score = {text: logit - lowest for text, logit in zip(texts, logits, strict=True)}
    places = [_place(item) for item, _ in top]
    alone = {place: score[text] for place, (text, _) in zip(places, readings, strict=True)}
    for (item, _), (session, at), pair in zip(top, places, readings, strict=True):
        features = {"reranker": score[pair[0]]}
        if item.in_project:
            item.logit = score[pair[0]] + lowest
        else:
            features["reranker after the turn before"] = score[pair[1]]
            features["reranker around"] = max(alone.get((session, at + d), 0) for d in (-1, 0, 1))
        weights = ranking.weights()["deep in projects" if item.in_project else "deep"]
        for name, value in features.items():
            item.add(name, value, weights.get(name, 0))
    return best_first(ranked)


def _place(item: Ranked) -> tuple[int, int]:
    found = item.found
    return (found.session, found.position) if isinstance(found, Turn) else (-found.n, 0)


def _readings(
    index: Index, question: Question, item: Ranked, record: Record, quick: bool
) -> tuple[str, str]:
    """A record by itself, and as an answer to the turn before. Where time is short, only one."""
    text = hits.passage(question, item, record)
    if quick or item.in_project:
        text = hits.shortened(question, text, _BRIEF)
    if item.in_project:
        return text, text
    # The model learned from text in the third person, and so is a question that names a speaker.
    alone = english.third_person(text, record.actor) if question.speakers else text
    if not isinstance(item.found, Turn) or len(record.text) > _SHORT:
        return alone, alone
    if before := retrieval.turn_before(index, item.found):
        answering = f"{before.actor}: {before.text[-_LEAD:]} {record.actor}: {text}"
        return answering if quick else alone, answering
    return alone, alone
