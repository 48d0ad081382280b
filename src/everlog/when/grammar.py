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
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from everlog.when.tokens import Token, split

Check = Callable[[Sequence[Token], int], bool]
Rule = str | tuple[str, Callable[..., Any]]
Definitions = Mapping[str, list[Rule] | dict[str, Any] | Check]
Matches = dict[int, Any]
"""Values by the position where their match ends. Of equally long ones, the first rule's is kept."""

_NUMERAL = "NUMERAL"
_Words = dict[str, list[tuple[list[str], Any]]]
"""By first token: all the tokens of a spelling, and its value."""


class _Symbol(NamedTuple):
    name: str
    optional: bool
    valued: bool


class _Production(NamedTuple):
    symbols: list[_Symbol]
    build: Callable[..., Any]


class Grammar:
    """Compiles each definition when it is first needed."""

    def __init__(self, definitions: Definitions) -> None:
        self.checks = {name: body for name, body in definitions.items() if callable(body)}
        self.words: dict[str, _Words] = {}
        self._definitions = definitions
        self._openers: dict[str, set[str]] = {_NUMERAL: {_NUMERAL}}
        self._rules: dict[str, list[tuple[set[str], _Production]]] = {}
        self._choices: dict[tuple[str, str, bool], list[_Production]] = {}

    def openers(self, name: str) -> set[str]:
        """The tokens that a match can begin with."""
        if name not in self._openers:
            # A name without a definition is a pattern's literal words.
            body = self._definitions.get(name, {name: True})
            if isinstance(body, dict):
                self.words[name] = _index(body)
                self._openers[name] = set(self.words[name])
            elif isinstance(body, list):
                rules = [(self._first(each), each) for each in map(_compile, body)]
                self._rules[name] = rules
                self._openers[name] = set().union(*(first for first, _ in rules))
        return self._openers[name]

    def choices(self, name: str, token: Token) -> list[_Production]:
        """The rules that can begin with this token."""
        numeral = token.number is not None
        # Unknown words share one key, which keeps the cache small.
        key = name, token.text if token.text in self._openers[name] else "", numeral
        if key not in self._choices:
            self._choices[key] = [
                production
                for first, production in self._rules[name]
                if token.text in first or (numeral and _NUMERAL in first)
            ]
        return self._choices[key]

    def _first(self, production: _Production) -> set[str]:
        leading = []
        for name, optional, _ in production.symbols:
            if name not in self.checks:
                leading.append(self.openers(name))
                if not optional:
                    break
        return leading[0] if len(leading) == 1 else set().union(*leading)


class Parser:
    """Matches one grammar against one row of tokens, remembering what it has tried."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token]) -> None:
        self._grammar = grammar
        self._tokens = tokens
        self._texts = [token.text for token in tokens]
        self._known: dict[tuple[str, int], Matches] = {}

    def match(self, name: str, position: int) -> Matches:
        grammar = self._grammar
        if check := grammar.checks.get(name):
            return {position: True} if check(self._tokens, position) else {}
        if position == len(self._tokens):
            return {}
        token, openers = self._tokens[position], grammar.openers(name)
        if token.text not in openers and (token.number is None or _NUMERAL not in openers):
            return {}
        if name == _NUMERAL:
            return {position + 1: token}
        if words := grammar.words.get(name):
            return {
                position + len(spelling): value
                for spelling, value in words[token.text]
                if self._texts[position : position + len(spelling)] == spelling
            }
        if (name, position) not in self._known:
            matches: Matches = {}
            for production in grammar.choices(name, token):
                self._apply(production, position, matches)
            self._known[name, position] = matches
        return self._known[name, position]

    def _apply(self, production: _Production, position: int, matches: Matches) -> None:
        paths: list[tuple[int, tuple[Any, ...]]] = [(position, ())]
        for name, optional, valued in production.symbols:
            longer = []
            for reached, values in paths:
                for end, value in self.match(name, reached).items():
                    longer.append((end, (*values, value) if valued else values))
                if optional:
                    longer.append((reached, (*values, None) if valued else values))
            if not longer:
                return
            paths = longer
        for end, values in paths:
            if end not in matches and (value := production.build(*values)) is not None:
                matches[end] = value


def after(words: str) -> Check:
    """Passes where one of these tokens comes just before."""
    allowed = frozenset(words.split())
    return lambda tokens, position: position > 0 and tokens[position - 1].text in allowed


def not_after(words: str) -> Check:
    follows = after(words)
    return lambda tokens, position: not follows(tokens, position)


def not_before(words: str) -> Check:
    """Passes unless one of these words, of one or more tokens, comes next."""
    banned = [split(word) for word in words.split()]

    def check(tokens: Sequence[Token], position: int) -> bool:
        texts = [token.text for token in tokens[position : position + 8]]
        return not any(texts[: len(word)] == word for word in banned)

    return check


def _pass_on(value: Any = True) -> Any:
    return value


def _compile(rule: Rule) -> _Production:
    pattern, build = (rule, _pass_on) if isinstance(rule, str) else rule
    symbols = [
        _Symbol(word.removesuffix("?"), word.endswith("?"), "A" <= word[0] <= "Z")
        for word in pattern.split()
    ]
    return _Production(symbols, build)


def _index(table: Mapping[str, Any]) -> _Words:
    words: _Words = {}
    for spellings, value in table.items():
        for spelling in map(split, spellings.split("|")):
            words.setdefault(spelling[0], []).append((spelling, value))
    return words
