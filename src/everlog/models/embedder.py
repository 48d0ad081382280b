"""Texts as unit vectors, whose dot product says how close they are in meaning."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from everlog.models.encoder import Encoder


class Embedder:
    """Takes any string; what lies beyond the model's length is left out. Safe across threads."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.name: str = encoder.name
        self.dimensions: int = encoder.card.dimensions
        # Changes when the model behind the name does, which outdates its stored vectors.
        self.fingerprint: str = encoder.fingerprint

    @classmethod
    def load(
        cls, name: str, cache: Path, *, fetch: bool = False, threads: int | None = None
    ) -> "Embedder":
        """Load from `cache`, or raise `ModelUnavailable`. Only `fetch` allows a download."""
        return cls(Encoder.load("embedder", name, cache, fetch=fetch, threads=threads))

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text, in order. No row depends on the other texts."""
        return self._embed(self._encoder.card.passage_prompt, texts)

    def query(self, text: str) -> NDArray[np.float32]:
        return self._embed(self._encoder.card.query_prompt, [text]).ravel()

    def _embed(self, prompt: str, texts: Sequence[str]) -> NDArray[np.float32]:
        pool_from = 0
        if prompt and not self._encoder.card.pool_prompt:
            pool_from = self._encoder.count_tokens(prompt) - 1  # less the end mark
        vectors = self._encoder.run([(prompt + text,) for text in texts], pool_from)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors
