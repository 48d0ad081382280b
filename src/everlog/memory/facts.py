"""Standing facts."""

from everlog.memory.keep import Keeping


class Knowing(Keeping):
    pass
