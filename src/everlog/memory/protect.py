"""Find secrets, and back up."""

from everlog.memory.keep import Keeping


class Protecting(Keeping):
    pass
