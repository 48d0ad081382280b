"""The cache of converted models: one folder each, which appears whole or not at all."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from everlog import disk
from everlog.models.names import is_folder, resolve

# Part of each folder's name, so that two versions of Everlog can share a cache.
FORMAT = 1

GRAPH = "graph.onnx"
WEIGHTS = "weights.bin"
WORDS = "words.npy"
TOKENIZER = "tokenizer.json"
TOKENS = "tokens.npy"
SHORTLIST = "shortlist.json"
_FILES = (GRAPH, WEIGHTS, WORDS, TOKENIZER, TOKENS, SHORTLIST)
_MANIFEST = "manifest.json"
_SOURCE_PATTERNS = ("*.json", "*.safetensors", "vocab.txt", "[0-9]_*/*")

Kind = Literal["embedder", "reranker"]


class Card(NamedTuple):
    """What running a model takes, besides its files."""

    kind: Kind
    dimensions: int
    max_tokens: int
    lowercase: bool
    query_prompt: str
    passage_prompt: str
    pool_prompt: bool


class Manifest(NamedTuple):
    card: Card
    source: str
    sizes: dict[str, int]
    checksums: dict[str, int]


def is_ready(name: str, cache: Path) -> bool:
    """Whether the model is converted already, so that loading it is quick and needs no network."""
    return CachedModel(resolve(name), cache).manifest() is not None


class CachedModel:
    """The place in the cache of one model, by resolved name."""

    def __init__(self, name: str, cache: Path) -> None:
        self.name = name
        label = re.sub(r"[^A-Za-z0-9]+", "-", Path(name).name)[:60]
        self.folder = cache / f"{label}-{_digest(name)}-v{FORMAT}"

    def manifest(self, *, verify: bool = False) -> Manifest | None:
        """None if the entry is absent, stale or damaged. `verify` reads every byte to tell."""
        try:
            card, *rest = json.loads((self.folder / _MANIFEST).read_bytes())
            manifest = Manifest(Card(**card), *rest)
            sound = (
                manifest.source == self._source()
                and manifest.sizes == _sizes(self.folder)
                and (not verify or manifest.checksums == _checksums(self.folder))
            )
        except (OSError, ValueError, TypeError):
            return None
        return manifest if sound else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. Readers take no lock."""
        from filelock import FileLock  # slow to import, and readers never need it

        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"):
            yield

    @contextmanager
    def draft(self) -> Iterator["Draft"]:
        """Room to build the entry in, under the lock. It clears what a killed writer left."""
        import shutil

        scratch = Path(f"{self.folder}.partial")
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            yield Draft(scratch, self.folder, self._source())
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _source(self) -> str:
        """Changes whenever a model folder does. A hub model stays as it was first fetched."""
        if not is_folder(self.name):
            return ""
        files = (path for pattern in _SOURCE_PATTERNS for path in Path(self.name).glob(pattern))
        stats = sorted((str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files)
        return _digest(repr(stats))


class Draft:
    """An entry being built. The rename in `publish` is the commit point."""

    def __init__(self, scratch: Path, target: Path, source: str) -> None:
        self.downloads = scratch / "downloads"
        self.folder = scratch / "new"
        self.folder.mkdir(parents=True)
        self._replaced = scratch / "old"
        self._target = target
        self._source = source

    def publish(self, card: Card) -> Manifest:
        manifest = Manifest(card, self._source, _sizes(self.folder), _checksums(self.folder))
        (self.folder / _MANIFEST).write_text(json.dumps([card._asdict(), *manifest[1:]]))
        for path in self.folder.iterdir():
            with path.open("r+b") as file:
                disk.sync(file.fileno())
        if self._target.exists():
            self._target.rename(self._replaced)
        self.folder.rename(self._target)
        return manifest


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=6).hexdigest()


def _sizes(folder: Path) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in _FILES}


def _checksums(folder: Path) -> dict[str, int]:
    checksums = dict.fromkeys(_FILES, 0)
    for name in _FILES:
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                checksums[name] = zlib.crc32(block, checksums[name])
    return checksums
