"""The features of a record in a project session: its own match, and that of the place it is in.

An answer there seldom has the question's words, but its exchange and its session do.
"""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from everlog.index import Index, numbers
from everlog.index.activity import Does, Shows
from everlog.index.outline import Outline, Part, Rows
from everlog.index.scope import Scope
from everlog.index.turns import ASKS
from everlog.recall import intent
from everlog.recall.question import Question, Term
from everlog.text import words

if TYPE_CHECKING:
    from everlog.index.vectors import Closeness

Values = NDArray[np.float64]

_TYPICAL = 600  # bytes in a record
_SHORTEST = 160  # to be shorter than this is no further fault
# How much a word counts for an exchange or a session, by the `Part` of the record that holds it.
_SHARES = np.array([2, 1, 0.5, 0.5, 1, 3, 0.7, 0.3, 0.2, 0.05])
# The first and last `Part` of each group, and how many candidates it gives.
_GROUPS = (
    (Part.PROMPT, Part.PROMPT, 60),
    (Part.REPLY, Part.REPLY, 100),
    (Part.THINKING, Part.PLAN, 30),
    (Part.COMMAND, Part.COMMAND, 110),
)
_HALFWAY = 6  # a word that is so many records away counts half
_PAIRS = 12
_FAILED = (Shows.ERROR | Shows.FAILURE | Shows.REFUSED).value
# Commands and prompts are short, so these count differently for them.
_BY_PART = (
    *("own words, of the best", "meaning", "length", "length squared", "words before"),
    *("words after", "meaning nearby", "exchange words", "exchange meaning", "session words"),
    "session meaning",
)


class Context:
    """One question, compared with every record of the outline but the `ignored` ones."""

    def __init__(
        self,
        index: Index,
        outline: Outline,
        question: Question,
        closeness: "Closeness",
        ignored: frozenset[int],
    ) -> None:
        self._index, self.outline, self._question = index, outline, question
        count = len(outline.n)
        heeded = np.ones(count + 1, bool)  # the last is for records outside the outline
        heeded[outline.rows_of([-1, *ignored])] = False

        holders = (outline.holding(term.query) for term in question.terms)
        self._holders = [rows[heeded[rows]] for rows in holders]
        # A word that no record holds cannot tell records apart.
        weights = np.array([term.weight for term in question.terms])
        weights *= [len(rows) > 0 for rows in self._holders]
        self._weights = weights / (weights.sum() or 1)
        self._covered = np.zeros(count)
        for weight, rows in zip(self._weights, self._holders, strict=True):
            self._covered[rows] += weight
        self._words = self._covered / (0.8 + 0.2 * np.sqrt(outline.size / _TYPICAL))
        self._shares = _SHARES[outline.part]
        self._exchange_words, self._in_exchange = self._bm25(outline.exchange)
        self._session_words, self._in_session = self._bm25(outline.session)

        owners, scores = closeness.of_all()
        rows = outline.rows_of(owners)
        kept = heeded[rows]
        self._embedded = np.bincount(rows[kept], minlength=count) > 0
        self._meaning = np.where(self._embedded, -np.inf, 0)  # that of the best passage
        np.maximum.at(self._meaning, rows[kept], scores[kept].astype(float))
        # A turn that is still waiting for its vector is as close as its words suggest.
        waiting = outline.waiting & (self._covered > 0)
        self._meaning[waiting] = self._covered[waiting] * self._meaning.max()
        self._embedded |= waiting
        self._exchange_meaning = np.maximum.reduceat(self._meaning, outline.exchanges)

    def best(
        self, scope: Scope, kept: list[int], weights: dict[str, float], count: int
    ) -> dict[int, tuple[float, dict[str, float]]]:
        """The scores and features of the `count` best in a scope, and of the `kept` records."""
        outline = self.outline
        given = outline.rows_of(kept)
        rows = np.union1d(self._candidates(outline.inside(scope), count), given[given >= 0])
        columns = self.features(rows)
        table = np.array(list(columns.values())).T
        scores = (table * [weights.get(name, 0) for name in columns]).sum(axis=1)
        chosen = np.isin(rows, given)
        chosen[np.argsort(-scores, kind="stable")[:count]] = True
        listed = (each[chosen].tolist() for each in (outline.n[rows], scores, table))
        return {
            n: (score, dict(zip(columns, values, strict=True)))
            for n, score, values in zip(*listed, strict=True)
        }

    def holding(self, records: list[int]) -> tuple[set[int], list[set[int]]]:
        """Those of these records that are in the outline, and for each term, those that hold it."""
        rows = self.outline.rows_of(records)
        rows = rows[rows >= 0]
        known = self.outline.n[rows]
        held = [known[np.isin(rows, holders, kind="table")] for holders in self._holders]
        return set(known.tolist()), [set(each.tolist()) for each in held]

    def _candidates(self, allowed: NDArray[np.bool_], wanted: int) -> Rows:
        """The most promising records of each group, by themselves and by where they stand."""
        outline = self.outline
        promise = 3 * self._words + self._meaning + 1.5 * outline.concludes
        promise += (2 * self._exchange_words + 0.6 * self._exchange_meaning)[outline.exchange]
        promise += 1.5 * self._session_words[outline.session]
        possible = allowed & (self._embedded | (self._covered > 0))
        found = []
        for first, last, least in _GROUPS:
            rows = np.flatnonzero(possible & (outline.part >= first) & (outline.part <= last))
            if len(rows) > (count := max(least, wanted)):
                rows = rows[np.argpartition(-promise[rows], count)[:count]]
            found.append(rows)
        return np.concatenate(found)

    def features(self, rows: Rows) -> dict[str, Values]:
        named = self._of_record(rows) | self._of_neighbours(rows) | self._of_place(rows)
        columns = {name: np.asarray(values, float) for name, values in named.items()}
        odds = intent.log_odds(intent.cues(self._question), intent.weights())
        for part, wanted in zip(("command", "prompt"), odds, strict=True):
            chosen = columns[f"is {part}"]
            columns[f"{part} wanted"] = chosen * wanted
            columns |= {f"{name}, of a {part}": chosen * columns[name] for name in _BY_PART}
        return columns

    def _of_record(self, rows: Rows) -> dict[str, NDArray[np.generic]]:
        outline, part = self.outline, self.outline.part[rows]
        shortest = np.where(np.isin(part, (Part.PROMPT, Part.COMMAND)), _SHORTEST // 4, _SHORTEST)
        length = np.log(np.maximum(outline.size[rows], shortest) / _TYPICAL)
        best = self._meaning.max()
        output = (part == Part.OUTPUT) & ("result" in self._question.wants_types)
        return {
            "own words": self._words[rows],
            "own words, of the best": self._words[rows] / (self._words.max() or 1),
            "own words covered": self._covered[rows],
            "own word pairs": self._pairs(rows),
            "meaning": self._meaning[rows],
            "no vector": ~self._embedded[rows] * best,
            "length": length,
            "length squared": np.minimum(length**2 / 4, 3),
            "new words": outline.novelty[rows],
            "asks": outline.traits[rows] & ASKS > 0,
            "concludes": outline.concludes[rows],
            "does something": outline.does[rows] & Does.WORKS > 0,
            "failed": self._failed(rows),
            # Output has no vector, so its words must make up for the others' meaning.
            "output wanted": output * self._words[rows] * (1 + best),
            "is prompt": part == Part.PROMPT,
            "is reply": part == Part.REPLY,
            "is thinking": part == Part.THINKING,
            "is report": part == Part.REPORT,
            "is plan": part == Part.PLAN,
            "is command": part == Part.COMMAND,
        }

    def _of_neighbours(self, rows: Rows) -> dict[str, NDArray[np.generic]]:
        outline, session = self.outline, self.outline.session
        # The weight of the words that a record lacks, and those before or after it have.
        sides = np.zeros((2, len(rows)))
        for weight, holders in zip(self._weights, self._holders, strict=True):
            if len(said := holders[outline.part[holders] <= Part.COMMAND]):
                at = np.searchsorted(said, rows)
                near = said.take([at - 1, at], mode="clip")
                distance = (near - rows) * [[-1], [1]]
                counts = (distance > 0) & (session[near] == session[rows]) & (near[1] != rows)
                sides += weight * counts * _HALFWAY / (_HALFWAY + np.abs(distance))
        meaning = np.zeros(len(rows))
        if len(embedded := np.flatnonzero(self._embedded)):
            first, last = np.searchsorted(embedded, [rows, rows + 1])
            near = embedded.take([first - 2, first - 1, last, last + 1], mode="clip")
            meaning = (self._meaning[near] * (session[near] == session[rows])).mean(axis=0)
        return {"words before": sides[0], "words after": sides[1], "meaning nearby": meaning}

    def _of_place(self, rows: Rows) -> dict[str, NDArray[np.generic]]:
        outline = self.outline
        exchange, session = outline.exchange[rows], outline.session[rows]
        length = np.diff(outline.sessions, append=len(outline.n))[session]
        return {
            "exchange words": self._exchange_words[exchange],
            "exchange covered": self._in_exchange[exchange],
            "exchange meaning": self._exchange_meaning[exchange],
            "session words": self._session_words[session],
            "session covered": self._in_session[session],
            "session meaning": np.maximum.reduceat(self._meaning, outline.sessions)[session],
            "session length": np.log(length) / 3,
            "late in session": (rows - outline.sessions[session]) / length,
            "project named": self._named(rows),
        }

    def _bm25(self, unit: Rows) -> tuple[Values, Values]:
        """Each exchange's or session's BM25 as a share of the best, and its share of the words."""
        shares = self._shares
        lengths = np.bincount(unit, shares)
        norms = 0.5 + 0.7 * lengths / lengths.mean()
        scores, covered = np.zeros((2, len(lengths)))
        for weight, rows in zip(self._weights, self._holders, strict=True):
            amounts = np.bincount(unit[rows], shares[rows], len(lengths))
            held = np.minimum(amounts, 1)
            rarity = np.log(1 + (len(lengths) - held.sum() + 0.5) / (held.sum() + 0.5))
            scores += rarity * amounts / (amounts + norms)
            covered += weight * held
        return scores / (scores.max() or 1), covered

    def _pairs(self, rows: Rows) -> Values:
        """How many of the question's neighbouring words stand together in each record."""
        terms = self._question.terms[: _PAIRS + 1]
        held = [np.isin(rows, holders, kind="table") for holders in self._holders[: len(terms)]]
        count = np.zeros(len(rows))
        for pair, (one, other) in zip(pairwise(terms), pairwise(held), strict=True):
            together = self.outline.matching(_near(*pair), rows[one & other])
            count += np.isin(rows, together)
        return count / math.sqrt(max(len(terms) - 1, 1))

    def _named(self, rows: Rows) -> NDArray[np.bool_]:
        said = f" {' '.join(words.split(self._question.text))} "
        projects = [self.outline.projects[place] for place in self.outline.place[rows].tolist()]
        named = {name for name in set(projects) if f" {' '.join(words.split(name))} " in said}
        return np.array([name in named for name in projects], bool)

    def _failed(self, rows: Rows) -> NDArray[np.bool_]:
        """Whether a command failed, or never ran."""
        records = self.outline.n[rows]
        commands = numbers(records[self.outline.part[rows] == Part.COMMAND].tolist())
        failed = f"SELECT n FROM activity WHERE n IN {commands} AND (shows & ? OR result IS NULL)"
        return np.isin(records, self._index.column(failed, _FAILED))


def _near(one: Term, other: Term) -> str:
    """A full-text query for two terms with at most two words between them."""
    first, second = (term.query.strip("()").partition(" OR ")[0] for term in (one, other))
    return f"NEAR({first} {second}, 2)"
