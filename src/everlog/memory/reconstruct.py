"""Replay files, and find commits and episodes."""

from everlog.memory.keep import Keeping


class Reconstructing(Keeping):
    pass
