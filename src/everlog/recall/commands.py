"""How something was run before: the shell commands that match a query, with variants as one."""

import math
import re
import shlex
from collections import Counter, defaultdict
from datetime import datetime
from functools import lru_cache
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from everlog import display, when
from everlog.index import Index, blocks, fts
from everlog.index.activity import Does, calls, checks, commands, shell
from everlog.index.activity.calls import Call
from everlog.index.activity.shell import Program
from everlog.index.filters import Narrowed
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.recall import runs
from everlog.recall.answer import Run
from everlog.records import Record, command_of
from everlog.text import vocabulary, words

if TYPE_CHECKING:
    from everlog.index.meaning import Models

_MOST = 3000  # runs that are read for one query
_CLOSE = 0.5  # the share of the query, and of the best match, that a match must reach
_NEAREST = 30  # runs that are taken from recall, if no words match
_HALF = 4.0  # a run that is so far behind recall's best, in log odds, scores half
# They frame the question: "which command did we use to run…".
_FRAME = frozenset("command commands ran run running use used usually way コマンド 実行".split())
_SYNTAX = frozenset(
    """[ [[ case cd done echo esac exit export false fi for popd printf pushd read set sleep test
    true unset wait""".split()
)
# These change nothing in the project, but what they look at is no file.
_REACHES_OUT = frozenset("curl dig gh kill lsof open ping pkill".split())
_LAUNCHERS = re.compile(r"python[\d.]*|node|ruby|(?:ba|z)?sh|npx|bunx|uvx|tsx|deno|nohup|run|exec")
_VERB = re.compile(r"[a-z][a-z\d:_-]*")
_NO_VERBS = frozenset("chmod cp kill ln mkdir mv pkill rm touch".split())
_NOUN_FIRST = frozenset("aws az docker gcloud gh kubectl".split())
_DESCRIPTION = re.compile(r"^(?:description|justification): (.+)", re.MULTILINE)
_SETTING = re.compile(r"\b[A-Z][A-Z\d_]+=\S*")
_SCRIPT = "(inline script)"


class Command(msgspec.Struct):
    """The matching runs of one command in one project, whatever their arguments."""

    name: str  # the program and its subcommand, such as "go test"
    project: str | None
    runs: int
    succeeded: int
    failed: int  # the other runs were stopped, or their outcome is unknown
    sessions: int
    last: Run
    last_success: Run | None
    usual: Run | None  # the form that succeeded most often, if that is another
    guessed: bool = False  # it lacks the query's words, and was found by meaning

    @property
    def tally(self) -> str:
        ends = {"succeeded": self.succeeded, "failed": self.failed}
        ran = f"{display.count(self.runs, 'run')} in {display.count(self.sessions, 'session')}"
        tally = ", ".join([ran, *(f"{count:,} {end}" for end, count in ends.items() if count)])
        return f"{tally} (a guess by meaning)" if self.guessed else tally

    @property
    def shown(self) -> list[tuple[str, Run]]:
        """The runs to show, each once and with a label."""
        last = None if self.last == self.last_success else self.last
        labelled = {"last success": self.last_success, "usual form": self.usual, "last run": last}
        return [(label, run) for label, run in labelled.items() if run]


class _Part(NamedTuple):
    """One program in a command line."""

    name: str
    program: str
    looks: bool
    named: frozenset[str]  # the stems of its name, and the kind of check that it is
    stems: frozenset[str]  # those, and its arguments'
    worth: float  # of a word in its arguments


class _Match(NamedTuple):
    score: float
    call: Call
    form: int | str  # equal for runs that differ only in how their output is cut


_Groups = dict[tuple[str | None, str], list[_Match]]  # by project and name


def matching(
    index: Index,
    query: str,
    narrowed: Narrowed,
    now: datetime,
    page: slice,
    *,
    looks: bool,
    cwd: Path | None,
    models: "Models | None" = None,
) -> list[Command]:
    """The best match first and, among equal ones, the command that most sessions have run."""
    reading = when.read(query, now, narrowed.history)
    scope = narrowed.scope.during(reading.window) if reading.window else narrowed.scope
    scope = calls.of_shell(scope)
    projects = Projects(index)
    terms = _terms(reading.rest)
    weights, rows = _candidates(index, scope, terms)
    asked_for = next(iter(query.split()), "")
    here = {project.name for project in projects.at(cwd)} if cwd else set()

    def grouped(rows: list[int], guesses: dict[int, float]) -> _Groups:
        found = {call.n: call for call in calls.among(index, rows)}
        groups = defaultdict(list)
        for n, record in index.records(rows):
            place, command = projects.by_place.get(found[n].place), command_of(record)
            project = place.name if place else None
            parts = [p for p in _parts(command) if looks or not p.looks or p.program == asked_for]
            score, name = _best(parts, record, project or "", weights)
            if name and (score := guesses.get(n, score)):
                groups[project, name].append(_Match(score, found[n], found[n].wording or command))
        return groups

    groups, guesses = grouped(rows, {}), {}
    # A lone word tells the embedder too little.
    if not groups and terms[1:] and models and blocks.has_vectors(index):
        guesses = _by_meaning(index, models, reading.rest, narrowed._replace(scope=scope), now)
        groups = grouped(list(guesses), guesses)

    summaries = (_summary(index, *each, bool(guesses)) for each in _ranked(groups, here)[page])
    return list(filter(None, summaries))


def _ranked(groups: _Groups, here: set[str]) -> list[tuple[str, str | None, list[_Match]]]:
    """Each good command's name, project and matching runs. `here` names the current project."""
    ranked = []
    for (project, name), matches in groups.items():
        score = max(match.score for match in matches)
        kept = [match for match in matches if match.score >= 0.75 * score]
        sessions = len({match.call.session for match in kept})
        worked = any(runs.outcome(match.call) == "succeeded" for match in kept)
        merit = 0.05 * math.log(sessions) + 0.1 * worked + 0.2 * (project in here)
        ranked.append((score + merit, score, name, project, kept))
    least = _CLOSE * max((each[1] for each in ranked), default=0)
    ranked.sort(key=lambda each: (-each[0], -max(match.call.ts for match in each[4])))
    return [each[2:] for each in ranked if each[1] >= least]


def _by_meaning(
    index: Index, models: "Models", query: str, narrowed: Narrowed, now: datetime
) -> dict[int, float]:
    """The runs that recall finds, each with a score of up to 1. Empty if its match is weak."""
    from everlog.recall.pipeline import Recall, Request  # hooks and handoffs never come here

    request = Request(query, now, narrowed, _NEAREST, 0, "hybrid", "rank", True, (), None, False)
    answer = Recall(index, models, request).answer()
    hits = [] if answer.weak else answer.hits
    return {
        n: 0.5 ** ((hits[0].score - hit.score) / _HALF)
        for hit in hits
        if (n := index.number_of(hit.id))
    }


def that_worked(index: Index, session: int, most: int) -> list[Run]:
    """The last success of each of a session's commands: tests and builds first, then by use.

    Git, throwaway scripts and commands that only look are left out.
    """
    rows = calls.of_shell(Scope().among("session", [session])).select(index)
    passed = [c for c in calls.among(index, rows) if c.checks and runs.outcome(c) == "succeeded"]
    groups = defaultdict(list)
    for call in sorted(passed, key=lambda call: call.done)[-_MOST:]:
        if call.does & (Does.USES_GIT | Does.EDITS) or not (record := index.record(call.n)):
            continue
        command = command_of(record)
        names = tuple(part.name for part in _parts(command) if not part.looks)
        if names and "\n" not in command and not any(name.endswith(_SCRIPT) for name in names):
            groups[names[-1]].append(call)

    def merit(group: list[Call]) -> tuple[bool, int, int]:
        known = not checks.families(group[-1]).isdisjoint(checks.FAMILIES)
        return known, len(group), group[-1].done

    best = nlargest(most, groups.values(), key=merit)
    return list(filter(None, (runs.of(index, group[-1]) for group in best)))


def _terms(query: str) -> list[frozenset[str]]:
    """For each word that names the subject, the stems that count as it."""
    terms = []
    for word in dict.fromkeys(words.split(query)[:200]):
        if word in vocabulary.STOP_WORDS | vocabulary.ASKING | _FRAME or "ぁ" <= word <= "ん":
            continue
        # A linter lints, and a deployment deploys.
        root = re.sub(r"(?<=\w{4})(?:ers?|ments?)$", "", word)
        terms.append(frozenset([*vocabulary.forms(word), root, re.sub(r"(\w)\1$", r"\1", root)]))
    return terms


def _candidates(
    index: Index, scope: Scope, terms: list[frozenset[str]]
) -> tuple[dict[frozenset[str], float], list[int]]:
    """Each term's stems with its share of the query, and the rows that may match best."""
    everything = scope.select(index)
    allowed, covered, weights = set(everything), Counter[int](), {}
    for term in terms:
        stems = frozenset(map(fts.stem, term))
        query = " OR ".join(fts.phrase([form]) for form in sorted(term))
        holders = allowed.intersection(
            calls.holding(index, query, stems.intersection(checks.FAMILIES))
        )
        weights[stems] = math.log(1 + len(allowed) / (len(holders) + 10))
        covered.update(dict.fromkeys(holders, round(1000 * weights[stems])))
    rows = nlargest(_MOST + 1, covered if terms else everything, lambda n: (covered[n], n))
    if rows[_MOST:] and covered[rows[-1]] >= _CLOSE * covered[rows[0]]:
        index.notice(f"Only the latest {_MOST:,} matching runs were counted.")
    total = sum(weights.values()) or 1
    return {stems: weight / total for stems, weight in weights.items()}, rows[:_MOST]


def _best(
    parts: list[_Part], record: Record, project: str, weights: dict[frozenset[str], float]
) -> tuple[float, str | None]:
    """The score and the name of the program in a command line that the query fits best."""
    if not parts or not weights:
        return 1.0, parts[0].name if parts else None
    described, place = _stems(" ".join(_DESCRIPTION.findall(record.text))), _stems(project)

    def score(part: _Part) -> float:
        sources = ((part.named, 1.0), (place, 0.9), (described, 0.8), (part.stems, part.worth))
        return sum(
            weight * next((worth for stems, worth in sources if stems & term), 0)
            for term, weight in weights.items()
        )

    best = max(parts, key=score)
    own = (best.stems | described).intersection(stem for term in weights for stem in term)
    return score(best) if own and score(best) >= _CLOSE else 0.0, best.name


@lru_cache(maxsize=1024)
def _parts(command: str) -> list[_Part]:
    parts, settings = [], _stems(" ".join(_SETTING.findall(command.partition("<<")[0])))
    for program in shell.programs(command):
        first = program.words[0]
        if first in _SYNTAX or not re.fullmatch(r"[\w.+-]+", first):
            continue
        # A message or a script mentions much that the command does not do.
        plain = [word for word in program.words if word.count(" ") < 2 and "\n" not in word]
        does, kinds = commands.purpose(shlex.join(plain))
        looks = commands.only_looks(program) and first not in _REACHES_OUT
        if program.git:
            looks = program.git[0] in ("blame", "diff", "grep", "log", "ls-files", "show", "status")
        name = _name(program)
        named = _stems(name.removesuffix(_SCRIPT)) | _stems(kinds.partition(" ")[0])
        stems = named | settings | _stems(" ".join(plain))
        # A test's arguments say what it tests, while `git add` names any file that was changed.
        worth = 0.85 if kinds and not program.git else 0.6
        parts.append(_Part(name, first, looks and not does & Does.WRITES, named, stems, worth))
    return parts


def _name(program: Program) -> str:
    """The program, with the subcommand, task or script that it is given."""
    first, *rest = ["git", *program.git] if program.git else program.words
    if commands.is_inline(program) and _LAUNCHERS.fullmatch(first):
        return f"{first} {_SCRIPT}"
    name, verbs = [first], 2 if first in _NOUN_FIRST else 1
    if first in _NO_VERBS or (commands.only_looks(program) and first not in ("git", "gh")):
        return first
    for word in rest:
        if _LAUNCHERS.fullmatch(name[-1]) and " " not in word:
            if not word.startswith("-"):
                name.append(word.rstrip("/").rpartition("/")[2])
        elif verbs and _VERB.fullmatch(word):
            name.append(word)
            verbs -= 1
        else:
            break
    return " ".join(name)


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(fts.stem, words.split(text[:2000])))


def _summary(
    index: Index, name: str, project: str | None, kept: list[_Match], guessed: bool
) -> Command | None:
    kept.sort(key=lambda match: (match.call.ts, match.call.n), reverse=True)
    outcomes = [runs.outcome(match.call) for match in kept]
    good = [match for match, ended in zip(kept, outcomes, strict=True) if ended == "succeeded"]
    if not (last := runs.of(index, kept[0].call)):
        return None
    forms = Counter(match.form for match in good)
    usual = max(good, key=lambda match: forms[match.form], default=None)
    return Command(
        name=name,
        project=project,
        runs=len(kept),
        succeeded=len(good),
        failed=outcomes.count("failed"),
        sessions=len({match.call.session for match in kept}),
        last=last,
        last_success=runs.of(index, good[0].call) if good else None,
        usual=runs.of(index, usual.call) if usual and usual is not good[0] else None,
        guessed=guessed,
    )
