"""Store a statement as a curated fact, if its quotation proves it."""

from collections.abc import Iterator

import msgspec

from everlog import arguments, folders
from everlog.errors import BadInput
from everlog.facts import api, curated, proof
from everlog.facts.curated import TO_DO, Curated, Place
from everlog.facts.fact import Fact, Remembered
from everlog.facts.proof import Proof
from everlog.home import Home
from everlog.index import Index, fts
from everlog.index.projects import Projects
from everlog.index.scope import Scope, session_numbers
from everlog.records import Span, encodable, parser_version
from everlog.text import words

_LONGEST_STATEMENT, _LONGEST_QUOTE = 300, 1000
_MOST_RETIRED = 20
_MOST_NEAR, _MOST_COMPARED = 5, 500
_NEAR = 0.25  # the share of the shorter fact's words that the other has too


class Request(msgspec.Struct, kw_only=True):
    """The arguments of `Memory.remember`, and two more for a language model's results."""

    statement: str
    kind: str
    quote: str
    scope: str | None = None
    replaces: list[str] = []
    closes: list[str] = []
    project: str | None = None
    cwd: str | None = None
    session: str | None = None
    record: str | None = None  # the whole id of the only record that may hold the quotation
    model: str | None = None  # that worded the statement


def store(home: Home, request: Request) -> Remembered:
    """Raises `NotFound` if no record has the quotation, and `BadInput` if it proves nothing."""
    statement = _checked(request)
    with home.reading() as index:
        known = Projects(index)
        here = _folder(known, request)
        found = proof.find(index, encodable(request.quote), _scopes(index, known, request, here))
        folder = _owner(request, here or found.turn.cwd)
        notices: list[str] = []
        data = Curated(
            request.kind,
            _place(index, found.record.id, found.span),
            found.accepted_by.id if found.accepted_by else None,
            list(_replaced(home, request.replaces, found, folder, notices)),
            list(_closed(home, request.closes, notices)),
        )
        if not data.only_closes:
            if request.kind == TO_DO and request.closes:
                raise BadInput(" ".join(notices))
            proof.check_statement(index, statement, found)
        retiring = [*data.replaces, *data.closes]
        same = _same(_listed(home, folder), statement)
        _check_not_dismissed(_listed(home, folder, dismissed=True), statement, data.quote)
    if same and same.quotation and (not retiring or (request.model and same.ts > found.turn.ts)):
        fact = same
        notices.append("That was remembered already.")
    else:
        if same and same.quotation and same.record not in {place.record for place in retiring}:
            data.replaces.append(Place(same.record, same.span))
        fact = api.find(home, _write(home, request, statement, data, found, folder))
    if data.only_closes:
        return Remembered(None, fact.overrides, [], notices)
    return Remembered(fact, fact.overrides, _near(_listed(home, folder), fact), notices)


def _checked(request: Request) -> str:
    """The statement on one line, if the request is well formed."""
    arguments.choose("kind", request.kind, curated.KINDS)
    arguments.choose("scope", request.scope or "project", ("project", "global"))
    if not isinstance(request.statement, str) or not isinstance(request.quote, str):
        raise BadInput("The statement and the quotation must be strings.")
    statement = " ".join(encodable(request.statement).split())
    if len(statement) > _LONGEST_STATEMENT or not any(map(str.isalnum, statement)):
        raise BadInput(f"A statement is one line of words, up to {_LONGEST_STATEMENT} characters.")
    if len(request.quote) > _LONGEST_QUOTE:
        raise BadInput(f"A quotation has at most {_LONGEST_QUOTE:,} characters.")
    if len(request.replaces) + len(request.closes) > _MOST_RETIRED:
        raise BadInput(f"A statement replaces or closes at most {_MOST_RETIRED} facts.")
    return statement


def _folder(known: Projects, request: Request) -> str | None:
    """A working directory in the project that the request names, or was made in."""
    if request.project:
        return known.folder_of(known.exactly(request.project, inside=True))
    if not request.cwd:
        return None
    # A desktop client starts its servers in a folder that is no project.
    repository = request.cwd if folders.repository(request.cwd) else None
    return min(map(known.folder_of, known.at(request.cwd)), key=len, default=repository)


def _owner(request: Request, folder: str | None) -> str | None:
    scope = request.scope or ("global" if request.kind == "personal" else None)
    if scope == "project" and not folder:
        raise BadInput("The quoted conversation belongs to no project; name one.")
    return None if scope == "global" else folder


def _scopes(index: Index, known: Projects, request: Request, folder: str | None) -> list[Scope]:
    """Where to look for the quotation, the likeliest place first."""
    if request.record:
        return [Scope().with_ids([request.record])]
    scopes = []
    if request.session:
        scopes.append(Scope().among("session", session_numbers(index, [request.session])))
    if folder:
        scopes.append(known.scope(known.at(folder)))
    return [*scopes, Scope()]


def _place(index: Index, id: str, span: Span) -> Place:
    record = index.by_id(id)
    return Place(id, span, parser_version(record.revision) if record else None)


def _replaced(
    home: Home, ids: list[str], found: Proof, folder: str | None, notices: list[str]
) -> Iterator[Place]:
    for old in _unpinned(home, ids, notices):
        if old.ts > found.turn.ts:
            raise BadInput(f"{old.id} is newer than the quotation, which cannot replace it.")
        if folder and old.scope == "global":
            notices.append(f"{old.id} stays, since only a global fact can replace a global one.")
        else:
            yield _place(home.index, old.record, old.span)


def _closed(home: Home, ids: list[str], notices: list[str]) -> Iterator[Place]:
    for old in _unpinned(home, ids, notices):
        if old.kind != TO_DO:
            raise BadInput(f"{old.id} is no to-do, so it can only be replaced.")
        yield _place(home.index, old.record, old.span)


def _unpinned(home: Home, ids: list[str], notices: list[str]) -> Iterator[Fact]:
    for old in (api.find(home, arguments.query(id)) for id in dict.fromkeys(ids)):
        if old.pinned:
            notices.append(f"{old.id} stays, since the user has pinned it.")
        else:
            yield old


def _listed(home: Home, folder: str | None, *, dismissed: bool = False) -> list[Fact]:
    with api.standing(home, None, folder, only_global=not folder) as standing:
        items = standing.ranked(dismissed=dismissed)[:_MOST_COMPARED]
        return [fact for item in items if (fact := standing.fact(item))]


def _same(facts: list[Fact], statement: str) -> Fact | None:
    said = words.split(statement)
    return next((fact for fact in facts if words.split(fact.text) == said), None)


def _check_not_dismissed(dismissed: list[Fact], statement: str, quote: Place) -> None:
    for fact in dismissed:
        source = fact.quotation or fact
        if quote.overlap(source.record, source.span) or _same([fact], statement):
            raise BadInput(f"The user has dismissed that, as {fact.id}. Nothing was stored.")


def _write(
    home: Home, request: Request, statement: str, data: Curated, found: Proof, folder: str | None
) -> str:
    """A fact takes the time and session of its proof, whenever the statement was worded."""
    record = home.add(
        "fact",
        statement,
        ts=None if data.only_closes else min(found.turn.ts, home.now()),
        cwd=folder,
        data=msgspec.to_builtins(data),
        role="assistant",
        actor="language model" if request.model else None,
        session=found.turn.session,
        model=request.model,
    )
    return record.id


def _near(facts: list[Fact], new: Fact) -> list[Fact]:
    """The facts that may be about the same thing, the closest first."""
    own = fts.subject_stems(f"{new.text} {new.quotation.text if new.quotation else ''}")

    def closeness(fact: Fact) -> float:
        other = fts.subject_stems(fact.text)
        return len(own & other) / max(min(len(own), len(other)), 1)

    others = sorted((fact for fact in facts if fact.id != new.id), key=closeness, reverse=True)
    return [fact for fact in others[:_MOST_NEAR] if closeness(fact) >= _NEAR]
