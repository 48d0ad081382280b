"""Check the items of a model's reply against the record, and store those that are proved."""

from everlog import arguments, display
from everlog.curation import results
from everlog.curation.backlog import Part
from everlog.curation.prompt import Item
from everlog.curation.results import Summary
from everlog.errors import BadInput, NotFound
from everlog.facts import curated, proof, remember
from everlog.facts.curated import Place
from everlog.facts.fact import Fact
from everlog.home import Home
from everlog.index.scope import Scope
from everlog.records import Record, encodable

_LONGEST_SUMMARY = 300  # characters
# How many items of a kind one reply may store. A to-do from the past could long be done.
_MOST = {"outcome": 1, "left": 3, "decision": 8, "rule": 8, "preference": 8, "personal": 8}
_SHORTEST_ID = 6


class Storing:
    """Stores the items of one reply. `known` are the facts that the model was shown."""

    def __init__(self, home: Home, part: Part, known: list[Fact], model: str) -> None:
        self._home, self._part, self._model = home, part, model
        self._known = {fact.id: fact for fact in known}
        self._room = _MOST | ({"left": 0} if part.more else {})
        with home.reading() as index:
            facts = Scope().in_session_of(part.turns[0].id).of_type("fact").first(index)
        self._quoted = [data.quote for fact in facts if (data := curated.data_of(fact))]

    def store(self, item: Item) -> None:
        """Raises `BadInput` or `NotFound`, with the reason, if the item is not stored."""
        kind = item.kind.strip().lower()
        if not self._room.get(kind):
            raise BadInput("No such item, or no more of its kind, was asked for.")
        if kind in ("outcome", "left"):
            self._summary(item, is_outcome=kind == "outcome")
        else:
            self._fact(item, kind)
        self._room[kind] -= 1

    def _turn(self, item: Item) -> Record:
        id = item.turn.strip("[] ")
        for turn in self._part.turns if len(id) >= _SHORTEST_ID else ():
            if turn.id.startswith(id):
                return turn
        raise NotFound("The item names no turn that the model was shown.")

    def _summary(self, item: Item, *, is_outcome: bool) -> None:
        text = display.masked_line(encodable(item.text), _LONGEST_SUMMARY)
        turns = self._part.turns
        with self._home.reading() as index:
            found = proof.in_dialogue(index, encodable(item.quote), self._turn(item))
            proof.check_statement(index, text, found)
        quote = Place(found.record.id, found.span)
        data = Summary("outcome" if is_outcome else "left", quote, [turn.id for turn in turns])
        results.write(self._home, text, data, turns[-1], self._model)

    def _fact(self, item: Item, kind: str) -> None:
        turn = self._turn(item)
        with self._home.reading() as index:
            found = proof.find(index, encodable(item.quote), [Scope().with_ids([turn.id])])
        # Stored again, a fact that has since been replaced would come back.
        if any(place.overlap(turn.id, found.span) for place in self._quoted):
            raise BadInput("Those words have been curated already.")
        named = (self._known.get(id.strip("[] ")) for id in arguments.listed(item.replaces or ()))
        folder = results.folder_of(self._home, turn)
        request = remember.Request(
            statement=item.text,
            kind=kind,
            quote=item.quote,
            scope="global" if item.scope == "global" or not folder else None,
            cwd=folder,
            replaces=[fact.id for fact in named if fact and fact.ts < found.turn.ts],
            record=turn.id,
            model=self._model,
        )
        remember.store(self._home, request)
