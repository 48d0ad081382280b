"""Resolves the names that a user may give for a model: an alias, a hub name or a folder."""

from pathlib import Path

DEFAULT_EMBEDDER = "intfloat/e5-small-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_KNOWN = {
    "default": DEFAULT_EMBEDDER,
    "english": DEFAULT_EMBEDDER,
    "multilingual": MULTILINGUAL_EMBEDDER,
    # Listed so that a folder of the same name in the working tree never stands in for them.
    DEFAULT_EMBEDDER: DEFAULT_EMBEDDER,
    DEFAULT_RERANKER: DEFAULT_RERANKER,
    MULTILINGUAL_EMBEDDER: MULTILINGUAL_EMBEDDER,
}


def resolve(name: str) -> str:
    """The hub name behind an alias, the absolute path of a folder, or else `name` itself."""
    if name in _KNOWN:
        return _KNOWN[name]
    try:
        path = Path(name).expanduser()
        return str(path.resolve()) if name and path.is_dir() else name
    except (OSError, RuntimeError):  # too long for a path, or "~nobody"
        return name


def is_folder(name: str) -> bool:
    """Whether a resolved name means a folder, even one that is gone."""
    return Path(name).is_absolute() or name.startswith((".", "~"))
