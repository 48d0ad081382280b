"""The public API, one module for each job. Every surface is a thin layer over `Memory`."""

from everlog.memory.meaning import Meaning
from everlog.memory.overview import Surveying
from everlog.memory.protect import Protecting
from everlog.memory.resume import Resuming
from everlog.memory.trust import Trusting


class Memory(Resuming, Meaning, Protecting, Surveying, Trusting):
    """One home: its archive and its index. Safe to share between threads and processes."""
