"""Choose the embedder, and catch a home's vectors up with it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from everlog import config, models, paths
from everlog.errors import ModelUnavailable
from everlog.home import Home
from everlog.index import blocks
from everlog.index.meaning import mostly_not_english
from everlog.index.scope import Scope
from everlog.index.update import Progress
from everlog.records import stream_of

_UNASKED_SECONDS = 1.0
_UNASKED_TURNS = 16  # at a time


class _Busy(Exception):
    """Another process is writing."""


class Embedded(msgspec.Struct):
    embedded: int  # turns, in this run
    waiting: int
    model: str
    notices: list[str]


def is_due(home: Home) -> bool:
    """Whether records are waiting, and the model is at hand without a download."""
    with home.guarded():
        if not models.is_ready(_chosen(home), config.model_cache()):
            return False
    with home.reading() as index:
        return bool(blocks.waiting(index) or blocks.calls_waiting(index))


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


def keep_up(home: Home) -> None:
    """Before a question, embed for a moment what an app has added. An app runs no worker.

    It downloads nothing and waits for no writer. What it leaves is done at the next question.
    """
    with home.reading() as index:
        if home.original or not blocks.waiting(index) or not _is_an_apps(home):
            return
        stored = blocks.model(index)
        name = stored[0] if stored else _chosen(home)
    if not models.is_ready(name, config.model_cache()):
        return
    from everlog.index.embedding import Embedding

    @contextmanager
    def lock() -> Iterator[bool]:
        with home.archive.lock(wait=False) as held:
            if not held:
                raise _Busy
            yield held

    # The answer says so if the model fails, or if turns still have no vector.
    with home.guarded(), suppress(_Busy, ModelUnavailable):
        embedding = Embedding(index, home.models.embedder(name), lock)
        end = time.monotonic() + _UNASKED_SECONDS
        while embedding.turns(None, _UNASKED_TURNS) and time.monotonic() < end:
            pass


def _is_an_apps(home: Home) -> bool:
    """Whether the home is a user's, or its last turn came through `add`."""
    if paths.host_of(home.path):
        return True
    last = Scope().dialogue().latest(home.index)
    added = {path.stem for path in home.archive.streams(client="everlog")}
    return any(stream_of(record) in added for record in last)


def _chosen(home: Home) -> str:
    """The configured model, or else the one that made the stored vectors, or else the app's."""
    stored = blocks.model(home.index)
    if not stored and home.host and home.host.is_idle():
        with home.host.guarded():
            stored = blocks.model(home.host.index)
    return home.config.model.embedder or (stored[0] if stored else "default")
