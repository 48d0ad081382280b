"""Builds a tokenizer for one short text from only the tokens that occur in it.

WordPiece and Unigram choose only among tokens found in the normalised text, so leaving the others
out changes nothing. For one question this takes 6 ms with the default model and 14 ms with the
multilingual one. Loading their whole tokenizers takes 90 ms and 1,450 ms, which every `recall` from
a shell would pay.
"""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer, models

from everlog.models import store

_MOST_FIXED_TOKENS = 1000


class Shortlist:
    def __init__(self, folder: Path, recipe: dict[str, Any]) -> None:
        self._recipe = recipe
        self._table = np.asarray(np.load(folder / store.TOKENS, mmap_mode="r"))
        self._pipeline = Tokenizer.from_str(recipe["speller"])
        self._to_bytes = self._pipeline.compile()

    @classmethod
    def load(cls, folder: Path) -> "Shortlist | None":
        """Load the stored vocabulary, or return None if the tokenizer cannot be shortened."""
        recipe = json.loads((folder / store.SHORTLIST).read_bytes())
        return cls(folder, recipe) if recipe else None

    def compile(self, texts: Sequence[str]) -> tuple[CompiledTokenizer, list[int]]:
        """Build a tokenizer for `texts`, with a list that maps its ids to the model's."""
        tokens = {token: (number, score) for token, number, score in self._recipe["fixed"]}
        for text in texts:
            normalised = bytes(self._to_bytes.encode(text, add_special_tokens=False).ids)
            rows = sorted(set(self._matching_rows(normalised)))
            for token, number, score in self._table[rows].tolist():
                tokens.setdefault(token.decode(), (number, score))
        options = self._recipe["options"]
        model: models.Model
        if "unk_id" in options:
            model = models.Unigram([(token, s) for token, (_, s) in tokens.items()], **options)
        else:
            model = models.WordPiece({token: n for n, token in enumerate(tokens)}, **options)
        model_ids = [number for number, _ in tokens.values()]
        return _with_model(model, self._pipeline).compile(), model_ids

    def _matching_rows(self, text: bytes) -> Iterator[int]:
        tokens = self._table["token"]
        for prefix in {b"", self._recipe["options"].get("continuing_subword_prefix", "").encode()}:
            for start in range(len(text)):
                row = 0
                for end in range(start + 1, len(text) + 1):
                    piece = prefix + text[start:end]
                    row = bisect_left(tokens, piece, row)
                    if row == len(tokens) or not tokens[row].startswith(piece):
                        break
                    if tokens[row] == piece:
                        yield row


def write_shortlist(tokenizer: Tokenizer, compiled: CompiledTokenizer, folder: Path) -> None:
    """Store the sorted vocabulary, and the recipe for building a tokenizer from part of it."""
    tokens, options = _describe(tokenizer)
    # These keep their ids, since the template and the unknown token refer to them.
    special = compiled.encode(("", ""), padding=None).ids
    fixed = max(*special, options.get("unk_id", 0)) + 1 if special else len(tokens)
    recipe = None
    if tokens and fixed <= _MOST_FIXED_TOKENS:
        # Unigram prices an unknown character from its worst score.
        worst = min(tokens, key=lambda token: token[2])
        unknown = [token for token in tokens if token[0] == options.get("unk_token")]
        # With nothing but bytes to choose from, a tokenizer returns the normalised text.
        bytes_only = models.BPE({f"<0x{n:02X}>": n for n in range(256)}, [], byte_fallback=True)
        recipe = {
            "fixed": [*tokens[:fixed], worst, *unknown],
            "options": options,
            "speller": _with_model(bytes_only, tokenizer).to_str(),
        }
    rows = sorted((token.encode(), number, score) for token, number, score in tokens)
    width = max((len(row[0]) for row in rows), default=1)
    layout = [("token", f"S{width}"), ("id", "<i4"), ("score", "<f8")]
    np.save(folder / store.TOKENS, np.array(rows, layout))
    (folder / store.SHORTLIST).write_text(json.dumps(recipe))


def _describe(tokenizer: Tokenizer) -> tuple[list[tuple[str, int, float]], dict[str, Any]]:
    """Return each token with its id and score, and the options; nothing if unsupported."""
    spec = json.loads(tokenizer.to_str())
    model = spec["model"]
    tokens: list[tuple[str, int, float]] = []
    options = {}
    if isinstance(tokenizer.model, models.WordPiece):
        tokens = [(t, n, 0.0) for t, n in sorted(model["vocab"].items(), key=lambda item: item[1])]
        names = ("unk_token", "continuing_subword_prefix", "max_input_chars_per_word")
        options = {name: model[name] for name in names}
    elif model.get("unk_id") is not None and not model.get("byte_fallback"):
        tokens = [(token, n, score) for n, (token, score) in enumerate(model["vocab"])]
        options = {"unk_id": model["unk_id"]}
    is_plain = (
        all(added["special"] for added in spec["added_tokens"])
        and all(number == place for place, (_, number, _) in enumerate(tokens))
        and len({token for token, _, _ in tokens}) == len(tokens)
    )
    return (tokens, options) if is_plain else ([], {})


def _with_model(model: models.Model, like: Tokenizer) -> Tokenizer:
    """Return a tokenizer that works as `like` does, but with another model."""
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = like.normalizer
    tokenizer.piece_normalizer = like.piece_normalizer
    tokenizer.pre_tokenizer = like.pre_tokenizer
    tokenizer.post_processor = like.post_processor
    return tokenizer
