"""Finds time phrases in text, leaving alone what is code or part of a name."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from everlog.text import spelling
from everlog.when.grammar import Grammar, TokenList
from everlog.when.times.core import When
from everlog.when.tokens import Token, has_japanese, is_japanese, tokenize

# Touching a phrase, these make it part of a path, an option, a call, an amount or the like.
_BINDS_FORWARD = frozenset("_/\\#$@=%&<{")
_BINDS_BACKWARD = frozenset("_/\\(=%@[>}")
# These do so only with more of the name on their other side: they also end sentences.
_JOINS = frozenset(".-:+")


class Phrase(NamedTuple):
    start: int
    end: int
    when: When


@cache
def english() -> Grammar:
    # Imported on first use, like the Japanese: a caller that reads no phrase pays for no table.
    from everlog.when.english import RULES

    return Grammar(RULES)


@cache
def japanese() -> Grammar:
    from everlog.when.japanese import RULES

    return Grammar(RULES)


def without_code(text: str) -> str:
    """The text with what stands in backticks overwritten, at the same length."""
    if "`" not in text:
        return text
    return re.sub(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`", lambda code: "_" * len(code[0]), text)


def find(folded: str, goal: str, start: int, end: int, last: int | None = None) -> Iterator[Phrase]:
    """The phrases that match `goal` in a stretch of text: leftmost first, each the longest.

    With `last`, none begins after that offset.
    """
    tokens = tokenize(folded, start, end)
    if goal != "MENTION":
        tokens = [each for token in tokens for each in _respelled(token, typos=goal != "FLAG")]
    text = TokenList(tokens)
    grammars = [japanese(), english()] if has_japanese(folded[start:end]) else [english()]
    goals = [grammar[goal] for grammar in grammars]
    resume = 0
    for position, token in enumerate(tokens):
        if last is not None and token.start > last:
            return
        if position < resume:
            continue
        matches: dict[int, When] = {}
        for symbol in goals:
            if symbol.can_start(text, position) and _at_word_start(folded, token):
                matches = symbol.match(text, position) | matches
        for stop in sorted(matches, reverse=True):
            if _at_word_end(folded, tokens[stop - 1]):
                yield Phrase(token.start, tokens[stop - 1].end, matches[stop])
                resume = stop
                break


def _respelled(token: Token, *, typos: bool) -> list[Token]:
    """A token as the grammar spells it. A flag may bound a deletion, so it gets no guess."""
    if not (token.text.isascii() and token.text.isalpha() and token.typed[1:].islower()):
        return [token]
    meant = spelling.ABBREVIATIONS.get(token.text) or (typos and spelling.corrected(token.text))
    return [token._replace(text=word) for word in meant.split()] if meant else [token]


def _at_word_start(text: str, token: Token) -> bool:
    far, near = tuple(text[max(token.start - 2, 0) : token.start].rjust(2))
    if is_japanese(token.text[0]):
        return near not in ("_", "/", "\\")
    if near == "-" and not far.isalnum() and not is_japanese(far):
        return False  # An option: --today.
    separator = near == "," and far.isdigit() and token.number is not None
    return not (_in_name(near) or near in _BINDS_FORWARD or separator or _joined(near, far))


def _at_word_end(text: str, token: Token) -> bool:
    near, far = tuple(text[token.end : token.end + 2].ljust(2))
    if is_japanese(token.text[-1]):
        return near not in ("_", "/", "\\") and not (near == "." and _in_name(far))
    if near == "(" and is_japanese(far):
        return True  # Japanese puts no space before a bracket.
    separator = near == "," and far.isdigit() and token.number is not None
    return not (_in_name(near) or near in _BINDS_BACKWARD or separator or _joined(near, far))


def _joined(near: str, far: str) -> bool:
    return near in _JOINS and _in_name(far)


def _in_name(character: str) -> bool:
    return character.isalnum() and not is_japanese(character)
