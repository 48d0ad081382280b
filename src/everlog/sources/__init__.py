"""One adapter for each client: a pure function from archived lines to records."""

from everlog.sources.registry import ADAPTERS

__all__ = ["ADAPTERS"]
