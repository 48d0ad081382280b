"""Choose the embedder, and catch a home's vectors up with it."""

import msgspec

from everlog import config, models
from everlog.home import Home
from everlog.index import blocks
from everlog.index.meaning import mostly_not_english
from everlog.index.update import Progress


class Embedded(msgspec.Struct):
    embedded: int  # turns, in this run
    waiting: int
    model: str
    notices: list[str]


def is_due(home: Home) -> bool:
    """Whether records are waiting, and the model is at hand without a download."""
    with home.reading() as index:
        waiting = blocks.waiting(index) or blocks.calls_waiting(index)
        return bool(waiting) and models.is_ready(_chosen(home), config.model_cache())


def catch_up(
    home: Home,
    model: str | None = None,
    limit: int | None = None,
    *,
    reranker: bool = False,
    progress: Progress | None = None,
) -> Embedded:
    from everlog.episodes import episodes
    from everlog.index.embedding import Embedding

    with home.reading() as index:
        embedder = home.models.embedder(model or _chosen(home), fetch=True)
        if reranker:
            home.models.reranker(fetch=True)
        notices = []
        if embedder.name == models.DEFAULT_EMBEDDER and mostly_not_english(index):
            notices.append(
                "This history is largely not in English: "
                "`everlog embed --model multilingual` will suit it better."
            )
    with home.guarded():
        embedding = Embedding(index, embedder, home.archive.lock)
        done = embedding.turns(progress, limit)
        if limit != 0 and not blocks.waiting(index):
            embedding.highlights(episodes.passages, progress)
        return Embedded(done, blocks.waiting(index), embedder.name, notices)


def _chosen(home: Home) -> str:
    """The configured model, or else the one that made the stored vectors."""
    stored = blocks.model(home.index)
    return home.config.model.embedder or (stored[0] if stored else "default")
