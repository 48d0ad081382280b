"""Keep the vectors current."""

from everlog.index.update import Progress
from everlog.memory.keep import Embedded, Keeping


class Meaning(Keeping):
    def embed(
        self,
        model: str | None = None,
        *,
        limit: int | None = None,
        reranker: bool = False,
        progress: Progress | None = None,
    ) -> Embedded:
        from everlog.forensics import episodes
        from everlog.index.embedding import Embedding

        done = super().embed(model, limit=limit, reranker=reranker, progress=progress)
        if not done.waiting:
            with self._guarded():
                embedder = self._layers.embedder(done.model)
                Embedding(self._index, embedder, self._archive.lock).highlights(episodes.passages)
        return done
