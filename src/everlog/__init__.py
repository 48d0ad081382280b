"""A local memory for AI assistants that keeps every word. Start with `Memory`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from everlog.errors import Error

if TYPE_CHECKING:
    from everlog.memory import Memory
    from everlog.recall.answer import Answer, Hit
    from everlog.records import Record

__all__ = ["Answer", "Error", "Hit", "Memory", "Record"]

# Loaded on first use, so that importing the package costs next to nothing.
_MODULES = {
    "Answer": "recall.answer",
    "Hit": "recall.answer",
    "Memory": "memory",
    "Record": "records",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'everlog' has no attribute {name!r}")
    return getattr(import_module(f"everlog.{_MODULES[name]}"), name)
