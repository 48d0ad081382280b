"""Turning text into token ids."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import (
    Encoding,
    Tokenizer,
    Truncation,
    models,
    normalizers,
    pre_tokenizers,
    processors,
)

from everlog.models.settings import read_json

# Text beyond this many characters for each token that fits would be cut off anyway.
_CHARACTERS_PER_TOKEN = 32


class Vocabulary:
    def __init__(self, path: Path, max_tokens: int, *, lowercase: bool) -> None:
        self._tokenizer = Tokenizer.from_file(path).compile()
        self._max_tokens = max_tokens
        self._lowercase = lowercase

    def encode(self, texts: Sequence[str]) -> Encoding:
        """The tokens of one text or a pair, cut to the model's length."""
        cleaned = [self._clean(text) for text in texts]
        return self._tokenizer.encode(
            cleaned if len(cleaned) == 2 else cleaned[0],
            # A "[SEP]" in a message is text like any other.
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(self._max_tokens),
        )

    def _clean(self, text: str) -> str:
        text = text.strip()[: self._max_tokens * _CHARACTERS_PER_TOKEN]
        # The tokenizer refuses lone surrogates.
        text = text.encode("utf-8", "ignore").decode()
        return text.lower() if self._lowercase else text


def read_tokenizer(folder: Path) -> Tokenizer:
    """A checkpoint's tokenizer. Older BERT checkpoints have only a word list."""
    if (folder / "tokenizer.json").exists():
        try:
            return Tokenizer.from_file(folder / "tokenizer.json")
        except ValueError as error:
            raise ValueError("its tokenizer.json is damaged") from error
    config = read_json(folder / "tokenizer_config.json")
    is_bert = (
        config.get("tokenizer_class", "BertTokenizer")
        .removesuffix("Fast")
        .endswith("BertTokenizer")
    )
    if not (is_bert and (folder / "vocab.txt").exists()):
        raise ValueError("it has no tokenizer.json")
    words = (folder / "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
    ids = {word: number for number, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordPiece(ids))
    tokenizer.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=config.get("tokenize_chinese_chars", True),
        strip_accents=config.get("strip_accents"),
        lowercase=config.get("do_lower_case", True),
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    first = [{"ids": [ids["[CLS]"]]}, {"seq": "A"}, {"ids": [ids["[SEP]"]]}]
    second = [{"seq": "B", "type_id": 1}, {"ids": [ids["[SEP]"]], "type_id": 1}]
    tokenizer.post_processor = processors.TemplateProcessing(first, [*first, *second])
    return tokenizer
