"""Embedding and reranking with BERT-family models, as int8 on onnxruntime.

This much is light. `everlog.models.embedder` and `everlog.models.reranker` load the libraries.
"""

from everlog.models.names import DEFAULT_EMBEDDER, DEFAULT_RERANKER, resolve
from everlog.models.spans import passages
from everlog.models.store import is_ready

__all__ = ["DEFAULT_EMBEDDER", "DEFAULT_RERANKER", "is_ready", "passages", "resolve"]
