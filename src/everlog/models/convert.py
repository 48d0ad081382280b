"""Converts a checkpoint, on the hub or in a folder, into an int8 model in the cache."""

from pathlib import Path

import numpy as np

from everlog.errors import ModelUnavailable
from everlog.models import graph, runtime, store
from everlog.models.names import is_folder
from everlog.models.network import Network, read_network
from everlog.models.settings import Settings, read_settings
from everlog.models.shortlist import write_shortlist
from everlog.models.tensors import Floats, quantise
from everlog.models.tokenizer_files import read_tokenizer

# What JSON of the wrong shape, or tensors of the wrong size, end in.
_MALFORMED: tuple[type[Exception], ...] = (TypeError, AttributeError, IndexError, *runtime.FAILURES)


def convert(entry: store.CachedModel) -> store.Manifest:
    """Convert the model into the cache, unless another process does so first."""
    name = entry.name
    try:
        with entry.locked():
            if manifest := entry.manifest(verify=True):
                return manifest
            with entry.draft() as draft:
                checkpoint, settings = _obtain(name, draft.downloads)
                return draft.publish(_write(checkpoint, settings, draft.folder))
    except OSError as error:
        place = error.filename or entry.folder.parent
        raise ModelUnavailable(
            f"The model {name} could not be prepared: {error.strerror or error} ({place})."
        ) from error
    except ValueError as error:
        raise ModelUnavailable(f"The model {name} cannot be used: {error}.") from error
    except KeyError as error:
        raise ModelUnavailable(f"The model {name} cannot be used: it lacks {error}.") from error
    except _MALFORMED as error:
        raise ModelUnavailable(
            f"The model {name} cannot be used: its settings are wrong for its weights."
        ) from error


def _obtain(name: str, downloads: Path) -> tuple[Path, Settings]:
    if is_folder(name):
        return Path(name), read_settings(name, Path(name))
    from everlog.models.hub import Repository  # a folder needs no hub client

    repository = Repository(name, downloads)
    repository.fetch_settings()
    settings = read_settings(name, downloads)
    repository.fetch_weights()
    return downloads, settings


def _write(checkpoint: Path, settings: Settings, target: Path) -> store.Card:
    network = read_network(checkpoint, settings)
    tokenizer = read_tokenizer(checkpoint)
    compiled = tokenizer.compile()
    if compiled.get_vocab_size() > len(network.words):
        raise ValueError("its tokenizer has more tokens than its weights")
    tokenizer.save(target / store.TOKENIZER, pretty=False)
    write_shortlist(tokenizer, compiled, target)
    _write_words(network.words, target / store.WORDS)
    encoder, output = graph.build(network)
    encoder.save(target / store.GRAPH, store.WEIGHTS, output)
    return store.Card(
        kind="reranker" if settings.is_reranker else "embedder",
        dimensions=_test_run(network, target),
        max_tokens=settings.max_tokens,
        lowercase=settings.lowercase,
        query_prompt=settings.query_prompt,
        passage_prompt=settings.passage_prompt,
        pool_prompt=settings.pool_prompt,
    )


def _write_words(words: Floats, path: Path) -> None:
    """Save the word embeddings outside the graph, so that only the rows in use are read."""
    table = np.empty(len(words), [("scale", "<f4", (1,)), ("values", "i1", words.shape[1:])])
    table["values"], table["scale"][:, 0] = quantise(words, 127)
    np.save(path, table)


def _test_run(network: Network, folder: Path) -> int:
    """Run the new graph once, to keep a broken one out of the cache; return its output size."""
    output = runtime.Session(folder / store.GRAPH).run(network.words[:2], [0, 1])
    if not np.isfinite(output).all():
        raise ValueError("its weights are damaged")
    return output.size
