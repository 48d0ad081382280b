"""Turning text into token ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from everlog.models import store
from everlog.models.shortlist import Shortlist

# Text beyond this many characters for each token that fits would be cut off anyway.
_CHARACTERS_PER_TOKEN = 32
# Once this much text has come, compiling the whole vocabulary pays off.
_SHORTLIST_CHARACTERS = 400


class Tokens(NamedTuple):
    ids: list[int]
    segments: list[int]


class Vocabulary:
    def __init__(self, folder: Path, card: store.Card) -> None:
        self._max_tokens = card.max_tokens
        self._lowercase = card.lowercase
        self._shortlist = Shortlist.load(folder)
        self._shortlist_budget = _SHORTLIST_CHARACTERS
        # Read now, since the entry may be replaced before it is needed.
        self._source = (folder / store.TOKENIZER).read_bytes()
        self._whole: CompiledTokenizer | None = None

    def encode(self, inputs: Sequence[Sequence[str]]) -> list[Tokens]:
        """The tokens of each input, which is one text or a pair, cut to the model's length."""
        inputs = [[self._clean(text) for text in texts] for texts in inputs]
        every_text = [text for texts in inputs for text in texts]
        self._shortlist_budget -= sum(len(text) + 1 for text in every_text)
        if self._shortlist and self._shortlist_budget >= 0:
            tokenizer, true_ids = self._shortlist.compile(every_text)
            found = [self._encode(tokenizer, texts) for texts in inputs]
            return [Tokens([true_ids[n] for n in ids], segments) for ids, segments in found]
        if self._whole is None:
            self._whole = Tokenizer.from_str(self._source.decode()).compile()
        return [self._encode(self._whole, texts) for texts in inputs]

    def _encode(self, tokenizer: CompiledTokenizer, texts: Sequence[str]) -> Tokens:
        encoding = tokenizer.encode(
            texts if len(texts) == 2 else texts[0],
            # A "[SEP]" in a message is text like any other.
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(self._max_tokens),
        )
        return Tokens(encoding.ids, encoding.type_ids)

    def _clean(self, text: str) -> str:
        text = text.strip()[: self._max_tokens * _CHARACTERS_PER_TOKEN]
        # The tokenizer refuses lone surrogates.
        text = text.encode("utf-8", "ignore").decode()
        return text.lower() if self._lowercase else text
