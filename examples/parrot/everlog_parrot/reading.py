"""Reads Parrot's chats: one line that opens the session, then one for each message."""

import msgspec

from everlog.records import make_id
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import moment


class State(msgspec.Struct):  # what one line tells the next; saved between reads
    session: str | None = None


def parse(entry: Json, state: State, source: Source) -> Parsed:
    match entry:
        case {"parrot": str(session)}:  # yields nothing, so it counts as bookkeeping
            state.session = session
        case {"n": int(n), "by": "me" | "bird" as by, "says": str(text)}:
            builder = RecordBuilder("parrot", state.session, moment(entry.get("at"), source.zone))
            id = make_id("parrot", state.session, n)
            yield builder.prompt(id, text) if by == "me" else builder.reply(id, text)
        case _:
            yield Problem("an unknown kind of line")


ADAPTER = Adapter(
    "parrot",
    version=1,
    recognises=lambda entry: "parrot" in entry,
    state=State,
    parse=parse,
    transcripts=lambda known: [p for root in known["parrot"] for p in root.glob("chats/*.jsonl")],
)
