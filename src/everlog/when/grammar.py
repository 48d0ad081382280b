"""A small parser for grammars written as tables.

A grammar maps names to definitions of three kinds:

- a list of rules, each a pattern and the function that builds its value. The function gets the
  value of each name in the pattern and may refuse with None. A pattern alone passes its value on;
- a dictionary from words to values, with `|` between spellings;
- a check, which looks at the tokens around a position and consumes none.

A pattern is a row of symbols: `NAME`, or literal words such as `last|past`. `?` makes a symbol
optional, and its value None if absent. A `_NAME` gives no value. `NUMERAL` is any number's token.

No rule may refer to itself, so the work per position is bounded and parsing takes linear time.
Regular expressions for the same phrases would take longer to compile than a hook may run.

`dateparser` 1.5 is no substitute. Its search finds the right day in 39 of the 77 sentences of
`benchmarks/past_dates.py`, against 75 here, and in 49 of the 79 English day phrases of our tests.
It takes seven times as long to load and read a first phrase, and it knows nothing of sessions.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from everlog.when.tokens import Token, split

Check = Callable[[Sequence[Token], int], bool]
Rule = str | tuple[str, Callable[..., Any]]
Definitions = Mapping[str, list[Rule] | dict[str, Any] | Check]
Matches = dict[int, Any]
"""Values by the position where their match ends. Of equally long ones, the first rule's is kept."""

_NUMERAL = "NUMERAL"


class TokenList:
    """The tokens being parsed, with the matches found in them so far."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.words = [token.text for token in tokens]
        # What each token can open, and nothing for the position after the last.
        self.keys: list[tuple[str, ...]] = [
            (token.text,) if token.number is None else (token.text, _NUMERAL) for token in tokens
        ]
        self.keys.append(())
        self.present = {key for keys in self.keys for key in keys}
        self.memo: dict[tuple[Symbol, int], Matches] = {}


class Symbol:
    """A compiled definition."""

    first_set: set[str] | None = None
    """The tokens that a match can begin with; None if it consumes none."""

    def can_start(self, text: TokenList, position: int) -> bool:
        return self.first_set is None or not self.first_set.isdisjoint(text.keys[position])

    def match(self, text: TokenList, position: int) -> Matches:
        """Return the matches that begin at a position where `can_start` is true."""
        raise NotImplementedError


class Grammar(dict[str, Symbol]):
    """Symbols by name, each compiled when it is first needed."""

    def __init__(self, definitions: Definitions) -> None:
        super().__init__({_NUMERAL: _Numeral()})
        self._definitions = definitions

    def __missing__(self, name: str) -> Symbol:
        body = self._definitions[name] if _is_name(name) else {name: True}
        if isinstance(body, dict):
            self[name] = _Words(body)
        elif isinstance(body, list):
            self[name] = _Rules(self, body)
        else:
            self[name] = _Check(body)
        return self[name]


class _Numeral(Symbol):
    def __init__(self) -> None:
        self.first_set = {_NUMERAL}

    def match(self, text: TokenList, position: int) -> Matches:
        return {position + 1: text.tokens[position]}


class _Check(Symbol):
    def __init__(self, passes: Check) -> None:
        self._passes = passes

    def match(self, text: TokenList, position: int) -> Matches:
        return {position: True} if self._passes(text.tokens, position) else {}


class _Words(Symbol):
    def __init__(self, table: Mapping[str, Any]) -> None:
        self._by_first_token: dict[str, list[tuple[list[str], Any]]] = {}
        for spellings, value in table.items():
            for spelling in map(split, spellings.split("|")):
                self._by_first_token.setdefault(spelling[0], []).append((spelling, value))
        self.first_set = set(self._by_first_token)

    def match(self, text: TokenList, position: int) -> Matches:
        matches = {}
        for spelling, value in self._by_first_token[text.words[position]]:
            end = position + len(spelling)
            if text.words[position:end] == spelling:
                matches[end] = value
        return matches


class _Production:
    def __init__(self, grammar: Grammar, rule: Rule) -> None:
        pattern, self._build = (rule, _pass_on) if isinstance(rule, str) else rule
        self._grammar = grammar
        self._steps = list(map(_step, pattern.split()))
        self.first_set: set[str] = set()
        for name, optional, _ in self._steps:
            if first_set := grammar[name].first_set:
                self.first_set = self.first_set | first_set if self.first_set else first_set
                if not optional:
                    break

    @cached_property
    def _needs(self) -> list[set[str]]:
        required = (self._grammar[name] for name, optional, _ in self._steps if not optional)
        return sorted((symbol.first_set for symbol in required if symbol.first_set), key=len)

    def apply(self, text: TokenList, position: int, matches: Matches) -> None:
        # Most rules need a word that is nowhere in the text, which is quicker to see than to try.
        if any(map(text.present.isdisjoint, self._needs)):
            return
        paths: list[tuple[int, tuple[Any, ...]]] = [(position, ())]
        for name, optional, valued in self._steps:
            symbol = self._grammar[name]
            longer = []
            for reached, values in paths:
                if symbol.can_start(text, reached):
                    for end, value in symbol.match(text, reached).items():
                        longer.append((end, (*values, value) if valued else values))
                if optional:
                    longer.append((reached, (*values, None) if valued else values))
            if not longer:
                return
            paths = longer
        for end, values in paths:
            if end not in matches and (value := self._build(*values)) is not None:
                matches[end] = value


class _Rules(Symbol):
    first_set: set[str]

    def __init__(self, grammar: Grammar, rules: Sequence[Rule]) -> None:
        self._productions = [_Production(grammar, rule) for rule in rules]
        self._by_key: dict[tuple[str, ...], list[_Production]] = {}
        self.first_set = set().union(*(production.first_set for production in self._productions))

    def match(self, text: TokenList, position: int) -> Matches:
        matches = text.memo.get((self, position))
        if matches is None:
            matches = text.memo[self, position] = {}
            for production in self._starting_with(text.keys[position]):
                production.apply(text, position, matches)
        return matches

    def _starting_with(self, key: tuple[str, ...]) -> list[_Production]:
        if key[0] not in self.first_set:
            key = key[1:]  # All numbers share one entry, which keeps the table small.
        if key not in self._by_key:
            self._by_key[key] = [p for p in self._productions if not p.first_set.isdisjoint(key)]
        return self._by_key[key]


def swapped(build: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Adapt a function for a rule whose two values come in the opposite order."""
    return lambda first, second: build(second, first)


def after(words: str) -> Check:
    """Passes where one of these tokens comes just before."""
    allowed = frozenset(words.split("|"))
    return lambda tokens, position: position > 0 and tokens[position - 1].text in allowed


def not_after(words: str) -> Check:
    follows = after(words)
    return lambda tokens, position: not follows(tokens, position)


def not_before(words: str) -> Check:
    """Passes unless one of these spellings, of one or more tokens, comes next."""
    banned = [split(spelling) for spelling in words.split("|")]

    def check(tokens: Sequence[Token], position: int) -> bool:
        ahead = [token.text for token in tokens[position : position + 8]]
        return not any(ahead[: len(spelling)] == spelling for spelling in banned)

    return check


def _pass_on(value: Any = True) -> Any:
    return value


def _is_name(word: str) -> bool:
    return "A" <= word[0] <= "Z" or word[0] == "_"


@cache
def _step(word: str) -> tuple[str, bool, bool]:
    """A symbol's name, whether it is optional, and whether it gives a value."""
    return word.removesuffix("?"), word.endswith("?"), "A" <= word[0] <= "Z"
