"""A cross-encoder, which reads a question and a text together."""

from collections.abc import Sequence

from everlog.models.encoder import Encoder
from everlog.models.tensors import Floats


class Reranker(Encoder):
    """Scores how well each of several texts answers a question."""

    kind = "reranker"

    def scores(self, question: str, texts: Sequence[str]) -> Floats:
        """A logit for each text, in order: the higher, the better it answers the question."""
        return self.run([(question, text) for text in texts]).ravel()
