"""Where we are: the timeline, marks, notes and the briefing."""

from everlog.memory.facts import Knowing
from everlog.memory.reconstruct import Reconstructing


class Resuming(Reconstructing, Knowing):
    pass
