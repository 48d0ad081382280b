"""Japanese time phrases. `grammar` explains the notation."""

from everlog.when.japanese.rules import RULES

__all__ = ["RULES"]
