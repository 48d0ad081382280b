"""Standing facts, and the optional language model."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from everlog.errors import BadInput, NotFound
from everlog.index import projects
from everlog.index.filters import Time
from everlog.memory import check
from everlog.memory.base import StrPath
from everlog.memory.keep import Keeping
from everlog.records import encodable, micros

if TYPE_CHECKING:
    from everlog.facts.fact import Fact, Facts
    from everlog.facts.marks import Op
    from everlog.facts.standing import Standing
    from everlog.llm import LanguageModel

_LONGEST_FACT = 1000
_BETWEEN_EXTRACTIONS = 300  # seconds; one briefing reads the facts several times
_GUESS = (
    "Someone is searching their past conversations with an AI assistant. Write one or two "
    "sentences that could have been said there and would answer their question. Invent plausible "
    "details, use the question's language, and write nothing else.\n\nQuestion: "
)


class Knowing(Keeping):
    _next_extraction = 0.0

    def facts(
        self,
        project: str | None = None,
        cwd: StrPath | None = None,
        now: Time | None = None,
        *,
        scope: str | None = None,
        limit: int | None = 50,
        offset: int = 0,
        dismissed: bool = False,
        explain: bool = False,
    ) -> "Facts":
        """The facts that stand at `now`, best first: the global ones, and those of a project.

        That is `project`, or else the one at `cwd`; with neither, all projects.
        `scope="global"` leaves projects out. With `dismissed`, the dismissed facts are given.
        """
        from everlog.facts.fact import Facts

        count, offset = check.page(1 if limit is None else limit, offset)
        check.choose("scope", scope or "global", ("global",))
        self._extract_facts()
        with self._standing(project, cwd, now, only_global=bool(scope)) as standing:
            rows = standing.ranked(dismissed=dismissed)
            page = rows[offset : None if limit is None else offset + count]
            found = [fact for row in page if (fact := standing.fact(row, explain=explain))]
            return Facts(found, len(rows), self._index.take_notices())

    def add_fact(
        self,
        text: str,
        project: str | None = None,
        cwd: StrPath | None = None,
        *,
        role: str = "user",
        session: str | None = None,
    ) -> "Fact":
        """State a fact of `project`, or else of the one at `cwd`; with neither, a global one."""
        check.choose("role", role, ("user", "assistant"))
        if not isinstance(text, str) or not any(map(str.isalnum, text)):
            raise BadInput("A fact needs some words.")
        if len(text) > _LONGEST_FACT:
            raise BadInput(f"A fact has at most {_LONGEST_FACT:,} characters; write a note.")
        with self._reading():
            known = projects.by_place(self._index)
            keys = self._project_keys(known, project, cwd) or set()
            if project and len(keys) > 1:
                raise BadInput(f"Several projects are called {project!r}; give the folder.")
            # A folder that is known to be the project's puts the fact there on every machine.
            folders = [
                folder
                for place, folder in self._index.rows("SELECT n, cwd FROM places")
                if place in known and known[place].key in keys
            ]
        folder = min(folders, key=len, default=cwd)
        return self._fact(
            self._record("fact", text.strip(), cwd=folder, role=role, session=session).id
        )

    def pin_fact(self, id: str) -> "Fact":
        """Put a fact first, and keep it standing whatever is said later."""
        return self._mark_fact("pin", id)

    def dismiss_fact(self, id: str) -> "Fact":
        """Stop showing a fact and its repeats. The words stay in the archive."""
        return self._mark_fact("dismiss", id)

    def reset_fact(self, id: str) -> "Fact":
        """Undo a pin or a dismissal, which leaves the fact to the gate again."""
        return self._mark_fact("reset", id)

    @cached_property
    def _language_model(self) -> "LanguageModel":
        from everlog.llm import LanguageModel

        return LanguageModel(self._config.llm, self.home, self._index.notice)

    def _guess(self, question: str) -> str | None:
        """A made-up answer to search with (HyDE). It is never shown."""
        guess = self._language_model.ask(_GUESS + question, max_tokens=120)
        return guess and guess[:600]

    def _extract_facts(self) -> None:
        """One request at most. No lock of the home is held while the model thinks."""
        from everlog.facts import cache, extractor

        if not self._language_model.enabled or time.monotonic() < self._next_extraction:
            return
        self._next_extraction = time.monotonic() + _BETWEEN_EXTRACTIONS
        with self._reading(), cache.opened(self._index) as db:
            cache.catch_up(db, self._index, projects.by_place(self._index))
            batch = extractor.waiting(db, self._index, micros(self._now(None)))
        if batch and (claims := extractor.ask(self._language_model, batch)) is not None:
            with self._guarded(), cache.opened(self._index) as db:
                extractor.keep(db, batch, claims)

    def _mark_fact(self, op: "Op", id: str) -> "Fact":
        from everlog.facts.marks import Mark

        fact = self._fact(id)
        self._record("fact", "", role="user", data=asdict(Mark(op, fact.record, fact.span)))
        fact.pinned, fact.dismissed = op == "pin", op == "dismiss"
        return fact

    def _fact(self, id: str) -> "Fact":
        record, _, start = check.query(id).strip().lower().partition(":")
        with self._standing(None, None, None) as standing:
            valid = record and (not start or (start.isdecimal() and len(start) < 12))
            rows = standing.rows_of(record, int(start) if start else None) if valid else []
            if len(rows) > 1:
                raise BadInput(f"Several facts' ids start with {id!r}; give more of it.")
            if fact := rows and standing.fact(rows[0]):
                return fact
        raise NotFound(f"No fact has the id {id!r}; `everlog facts` lists them.")

    @contextmanager
    def _standing(
        self, project: str | None, cwd: StrPath | None, now: Time | None, only_global: bool = False
    ) -> Iterator["Standing"]:
        from everlog.facts import cache
        from everlog.facts.standing import Standing

        with self._reading(), cache.opened(self._index) as db:
            known = projects.by_place(self._index)
            keys = set() if only_global else self._project_keys(known, project, cwd)
            cache.catch_up(db, self._index, known)
            db.execute("BEGIN")  # one view, which closing ends
            yield Standing(db, self._index, known, keys, micros(self._now(now)))

    def _project_keys(
        self, known: dict[int, projects.Project], project: str | None, cwd: StrPath | None
    ) -> set[str] | None:
        if project:
            return {known[place].key for place in projects.places(self._index, encodable(project))}
        if cwd:
            folders = {Path(cwd).as_posix(), Path(cwd).expanduser().resolve().as_posix()}
            return projects.containing(self._index, known, folders)
        return None
