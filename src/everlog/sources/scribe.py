"""Keeps the earlier name of `RecordBuilder` for adapters that were written with it."""

from everlog.sources.builder import RecordBuilder as Scribe

__all__ = ["Scribe"]
