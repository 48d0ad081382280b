"""A cross-encoder, which reads a question and a text together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from everlog.models.encoder import Encoder


class Reranker:
    """Takes any string; what lies beyond the model's length is left out. Safe across threads."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.name: str = encoder.name

    @classmethod
    def load(
        cls, name: str, cache: Path, *, fetch: bool = False, threads: int | None = None
    ) -> "Reranker":
        """Load from `cache`, or raise `ModelUnavailable`. Only `fetch` allows a download."""
        return cls(Encoder.load("reranker", name, cache, fetch=fetch, threads=threads))

    def scores(self, question: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """A logit for each text, in order: the higher, the better it answers the question."""
        return self._encoder.run([(question, text) for text in texts]).ravel()
