"""The models behind `hybrid` and `deep`. Each loads on first use; one that fails is skipped."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from everlog import config, models
from everlog.errors import ModelUnavailable
from everlog.index import Index, blocks
from everlog.models.encoders import Encoders
from everlog.text import words

if TYPE_CHECKING:
    from everlog.index.outline import Outline
    from everlog.index.vectors import Closeness, Vectors
    from everlog.models.embedder import Embedder
    from everlog.models.reranker import Reranker
    from everlog.models.tensors import Floats

_LANGUAGE_SAMPLE = 200
# Few other languages use these, and English can hardly go ten words without one.
_ENGLISH = frozenset("and are can for have it that the this to we what with you".split())


class Models:
    def __init__(self, index: Index, encoders: Encoders) -> None:
        self._index, self._encoders = index, encoders
        self._vectors: Vectors | None = None
        self._outline: tuple[object, Outline] | None = None
        self._short_texts: dict[tuple[str, str], Floats] = {}  # vectors, by fingerprint and text

    @cached_property
    def _cache(self) -> Path:
        return config.model_cache()  # slow to work out, and a question by words needs no model

    def embedder(self, name: str, *, fetch: bool = False) -> "Embedder":
        return self._encoders.embedder(name, self._cache, fetch=fetch)

    def reranker(self, *, fetch: bool = False) -> "Reranker":
        return self._encoders.reranker(self._cache, fetch=fetch)

    def closeness(self, text: str) -> "Closeness | None":
        """Compare a text with the stored vectors. None, with a notice, if that cannot be done."""
        index = self._index
        model = blocks.model(index)
        if model is None or not blocks.has_vectors(index):
            if blocks.waiting(index):
                index.notice("Answered from words only; `everlog embed` adds recall by meaning.")
            return None
        try:
            embedder = self.embedder(model[0])
            if embedder.fingerprint != model[1]:
                self._encoders.unload()
                raise ModelUnavailable("The model has changed; run `everlog embed`.")
            query = embedder.query(text)
        except ModelUnavailable as error:
            index.notice(f"Answered from words only. {error}")
            return None
        if waiting := blocks.waiting(index):
            index.notice(f"{waiting:,} turns are not embedded yet, and were matched by words only.")

        from everlog.index.vectors import Vectors

        self._vectors = self._vectors or Vectors(index)
        return self._vectors.compare(query)

    def compares(self) -> bool:
        """Whether this home recalls by meaning, and has its model at hand."""
        model = blocks.model(self._index)
        return model is not None and models.is_ready(model[0], self._cache)

    def similarities(self, question: str, texts: list[str]) -> list[float]:
        """How close in meaning each of a few short texts is. Empty if there is no model."""
        if not (texts and self.compares() and (model := blocks.model(self._index))):
            return []
        try:
            embedder = self.embedder(model[0])
        except ModelUnavailable as error:
            self._index.notice(f"Answered from words only. {error}")
            return []
        keys = [(embedder.fingerprint, text) for text in texts]
        known = {key: self._short_texts[key] for key in keys if key in self._short_texts}
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            # Two short sentences compare better as two queries than as query and passage.
            known.update(zip(new, embedder.queries([text for _, text in new]), strict=True))
        self._short_texts, query = known, embedder.query(question)
        return [float(known[key] @ query) for key in keys]

    def outline(self) -> "Outline | None":
        """The records of project sessions, if there are any. It is read again after a change."""
        from everlog.index.outline import Outline

        if not self._index.value("SELECT 1 FROM places WHERE cwd != '' LIMIT 1"):
            return None
        state = self._index.state()
        if self._outline is None or self._outline[0] != state:
            self._outline = state, Outline(self._index)
        return self._outline[1] if len(self._outline[1].n) else None

    def has_reranker(self) -> bool:
        return self._encoders.has_reranker or models.is_ready(models.DEFAULT_RERANKER, self._cache)

    def rerank(self, question: str, texts: list[str]) -> list[float] | None:
        try:
            return list(map(float, self.reranker().scores(question, texts)))
        except ModelUnavailable:
            self._index.notice(
                "Answered without the reranker, which `everlog embed --reranker` fetches."
            )
            return None


def mostly_not_english(index: Index) -> bool:
    """Whether most turns are in another language, judged on a sample of the whole history."""
    step = index.value("SELECT count(*) FROM turns") // _LANGUAGE_SAMPLE + 1
    sample = index.column("SELECT n FROM turns WHERE words >= 8")[::step]
    said = [words.split(record.text[:400]) for _, record in index.records(sample)]
    return sum(_ENGLISH.isdisjoint(turn) for turn in said) > len(said) / 2
