"""The models that a process has loaded for a home and its users."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from everlog.models.names import DEFAULT_RERANKER, resolve

if TYPE_CHECKING:
    from everlog.models.embedder import Embedder
    from everlog.models.reranker import Reranker


class Encoders:
    """Loads each model on first use, and keeps it until `unload`. Safe across threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._embedders: dict[str, Embedder] = {}
        self._reranker: Reranker | None = None

    def embedder(self, name: str, cache: Path, *, fetch: bool = False) -> "Embedder":
        from everlog.models.embedder import Embedder

        name = resolve(name)
        with self._lock:
            if fetch or name not in self._embedders:
                self._embedders[name] = Embedder.load(name, cache, fetch=fetch)
            return self._embedders[name]

    def reranker(self, cache: Path, *, fetch: bool = False) -> "Reranker":
        from everlog.models.reranker import Reranker

        with self._lock:
            if fetch or self._reranker is None:
                self._reranker = Reranker.load(DEFAULT_RERANKER, cache, fetch=fetch)
            return self._reranker

    @property
    def has_reranker(self) -> bool:
        return self._reranker is not None

    def unload(self) -> None:
        with self._lock:
            self._embedders, self._reranker = {}, None
