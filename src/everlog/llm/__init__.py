"""The optional language model. Whatever goes wrong with it, the model-free path answers."""

from everlog.llm.citing import Claim, cite, supported
from everlog.llm.model import LanguageModel, is_workplace

__all__ = ["Claim", "LanguageModel", "cite", "is_workplace", "supported"]
