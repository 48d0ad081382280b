"""The public API, one module for each job. Every surface is a thin layer over `Memory`."""

from everlog.memory.keep import Keeping


class Memory(Keeping):
    """One home: its archive and its index. Safe to share between threads and processes."""
