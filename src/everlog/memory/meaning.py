"""Keep the vectors current."""

import msgspec

from everlog import models
from everlog.index import blocks
from everlog.index.meaning import mostly_not_english
from everlog.index.update import Progress
from everlog.memory.base import Base


class Embedded(msgspec.Struct):
    embedded: int  # turns, in this run
    waiting: int
    model: str
    notices: list[str]


class Meaning(Base):
    def embed(
        self,
        model: str | None = None,
        *,
        limit: int | None = None,
        reranker: bool = False,
        progress: Progress | None = None,
    ) -> Embedded:
        """Catch the vectors up, newest turn first. The only call that may download anything."""
        from everlog.episodes import episodes
        from everlog.index.embedding import Embedding

        with self._reading():
            stored = blocks.model(self._index)
            name = model or self._config.model.embedder or (stored[0] if stored else "default")
            embedder = self._layers.embedder(name, fetch=True)
            if reranker:
                self._layers.reranker(fetch=True)
            notices = []
            if embedder.name == models.DEFAULT_EMBEDDER and mostly_not_english(self._index):
                notices.append(
                    "This history is largely not in English: "
                    "`everlog embed --model multilingual` will suit it better."
                )
        with self._guarded():
            embedding = Embedding(self._index, embedder, self._archive.lock)
            done = embedding.turns(progress, limit)
            if not blocks.waiting(self._index):
                embedding.highlights(episodes.passages)
            return Embedded(done, blocks.waiting(self._index), embedder.name, notices)
