"""Turns texts into unit vectors, whose dot product says how close they are in meaning."""

from collections.abc import Sequence

import numpy as np

from everlog.models.encoder import Encoder
from everlog.models.tensors import Floats


class Embedder(Encoder):
    """Embeds passages and queries, each with the prefix that the model was trained on."""

    kind = "embedder"

    def passages(self, texts: Sequence[str]) -> Floats:
        """Return one vector for each text, in order. No vector depends on the other texts."""
        return self._embed(self.card.passage_prompt, texts)

    def query(self, text: str) -> Floats:
        return self.queries([text]).ravel()

    def queries(self, texts: Sequence[str]) -> Floats:
        return self._embed(self.card.query_prompt, texts)

    def _embed(self, prompt: str, texts: Sequence[str]) -> Floats:
        pool_from = 0
        if prompt and not self.card.pool_prompt:
            pool_from = self.count_tokens(prompt) - 1  # less the end mark
        vectors = self.run([(prompt + text,) for text in texts], pool_from)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors
