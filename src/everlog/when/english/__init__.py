"""English time phrases. `grammar` explains the notation."""

from everlog.when.english.rules import RULES

__all__ = ["RULES"]
