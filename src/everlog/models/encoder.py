"""Loads a converted model and runs texts through it, for the embedder and the reranker."""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from everlog.errors import ModelUnavailable
from everlog.models import runtime, store
from everlog.models.names import is_folder, resolve
from everlog.models.tensors import Floats
from everlog.models.vocabulary import Tokens, Vocabulary

_MOST_THREADS = 8
_DAMAGE: tuple[type[Exception], ...] = (OSError, ValueError, LookupError, *runtime.FAILURES)
_WITH_ARTICLE = {"embedder": "an embedder", "reranker": "a reranker"}


class Encoder:
    """A loaded model. It is safe across threads, and ignores text beyond the model's length."""

    kind: ClassVar[store.Kind]

    def __init__(
        self, entry: store.CachedModel, manifest: store.Manifest, threads: int | None
    ) -> None:
        self.name = entry.name
        self.card = card = manifest.card
        self.dimensions = card.dimensions
        # Changes when the model behind the name does, which outdates its stored vectors.
        self.fingerprint = f"{zlib.crc32(repr((card, manifest.checksums)).encode()):08x}"
        self._threads = threads or min(_cores(), _MOST_THREADS)
        self._words = np.asarray(np.load(entry.folder / store.WORDS, mmap_mode="r"))
        self._session = runtime.Session(entry.folder / store.GRAPH)
        self._vocabulary = Vocabulary(entry.folder, card)
        self._entry = entry

    @classmethod
    def load(
        cls, name: str, cache: Path, *, fetch: bool = False, threads: int | None = None
    ) -> Self:
        """Load from `cache`, or raise `ModelUnavailable`. Only `fetch` allows a download."""
        entry = store.CachedModel(resolve(name), cache)
        manifest = _prepare(entry, fetch=fetch)
        if manifest.card.kind != cls.kind:
            found, wanted = _WITH_ARTICLE[manifest.card.kind], _WITH_ARTICLE[cls.kind]
            raise ModelUnavailable(f"The model {entry.name} is {found}, not {wanted}.")
        with _reading(entry):
            return cls(entry, manifest, threads)

    def count_tokens(self, text: str) -> int:
        with _reading(self._entry):
            return len(self._vocabulary.encode([(text,)])[0].ids)

    def run(self, inputs: Sequence[Sequence[str]], pool_from: int = 0) -> Floats:
        """Return one row of output for each input, which is one text or a pair."""

        def one(tokens: Tokens) -> Floats:
            rows = self._words[tokens.ids]
            words = rows["values"] * rows["scale"]
            return self._session.run(words, tokens.segments, min(pool_from, len(words) - 1))

        with _reading(self._entry):
            encoded = self._vocabulary.encode(inputs)
            if min(self._threads, len(inputs)) <= 1:
                outputs = list(map(one, encoded))
            else:
                from concurrent.futures import ThreadPoolExecutor  # a lone query saves the import

                with ThreadPoolExecutor(self._threads) as pool:
                    outputs = list(pool.map(one, encoded))
        return np.array(outputs, np.float32).reshape(len(inputs), self.dimensions)


@contextmanager
def _reading(entry: store.CachedModel) -> Iterator[None]:
    """Report errors as a damaged cache: files are read lazily, so any use can meet damage."""
    try:
        yield
    except _DAMAGE as error:
        raise _damaged(entry) from error


def _prepare(entry: store.CachedModel, *, fetch: bool) -> store.Manifest:
    # Only a caller who may mend the entry pays for reading all of it.
    if manifest := entry.manifest(verify=fetch):
        return manifest
    if is_folder(entry.name):
        if not os.path.isdir(entry.name):  # noqa: PTH112 (`Path.is_dir` can raise)
            raise ModelUnavailable(f"There is no model folder at {entry.name}.")
    elif not fetch:
        if os.path.isdir(entry.folder):  # noqa: PTH112
            raise _damaged(entry)
        raise ModelUnavailable(f"The model {entry.name} is not downloaded; run `everlog embed`.")
    from everlog.models.convert import convert  # most loads never need it

    return convert(entry)


def _damaged(entry: store.CachedModel) -> ModelUnavailable:
    return ModelUnavailable(
        f"The model cached in {entry.folder} is damaged; run `everlog embed` to mend it."
    )


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
