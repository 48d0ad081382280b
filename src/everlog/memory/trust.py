"""Verify and forget."""

from everlog.memory.keep import Keeping


class Trusting(Keeping):
    pass
