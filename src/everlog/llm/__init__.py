"""The optional language model. Whatever goes wrong with it, the model-free path answers."""

from everlog.llm.model import LanguageModel

__all__ = ["LanguageModel"]
