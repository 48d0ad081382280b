"""Reading a checkpoint's tokenizer."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from everlog.models.settings import read_json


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
    first: list[dict[str, Any]] = [{"ids": [ids["[CLS]"]]}, {"seq": "A"}, {"ids": [ids["[SEP]"]]}]
    second: list[dict[str, Any]] = [
        {"seq": "B", "type_id": 1},
        {"ids": [ids["[SEP]"]], "type_id": 1},
    ]
    tokenizer.post_processor = processors.TemplateProcessing(first, [*first, *second])
    return tokenizer
