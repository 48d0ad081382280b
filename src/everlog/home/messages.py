"""Store an app's messages, and read a session's back as they were given."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from everlog import arguments, origin
from everlog.archive import originals
from everlog.errors import BadInput
from everlog.home.home import Home
from everlog.index.scope import Scope, session_numbers
from everlog.paths import StrPath
from everlog.records import SAID_TYPES, Record, encodable, stream_of
from everlog.sources import dates, fields, generic, messages, own
from everlog.sources.contract import Json

MOST_MESSAGES = 10_000  # in one call
_REWOUND = "rewound"  # the key in a record's data that lists the messages taken out of a session


class Given(NamedTuple):
    """The arguments of `Memory.add`."""

    role: str
    session: str | None
    ts: datetime | str | float | None
    actor: str | None
    model: str | None
    type: str | None
    cwd: StrPath | None
    id: str | None
    ids: Iterable[str] | None


def add(home: Home, text: str | Sequence[messages.Message], given: Given) -> Record | list[Record]:
    arguments.choose("role", given.role, generic.ROLES)
    arguments.choose("type", given.type or "text", SAID_TYPES)
    role, session, ts, actor, model, type, cwd, id, ids = given
    if isinstance(text, list | tuple):
        if actor or type:
            raise BadInput("In a list, each message has its own `name` and `type`.")
        return _add_list(home, text, given)
    if not isinstance(text, str):
        raise BadInput("The text must be a string, or a list of messages.")
    if id is None and ids is None:
        return home.add(
            type, text, role=role, session=session, ts=ts, actor=actor, model=model, cwd=cwd
        )
    message = {"role": role, "content": text, "name": actor, "type": type, "model": model}
    sent = {name: value for name, value in message.items() if value is not None}
    if stored := _add_list(home, [sent], given):
        return next(filter(origin.is_dialogue, stored), stored[0])
    raise BadInput("This very message, with its id, was forgotten, and stays so.")


def _add_list(home: Home, listed: Sequence[messages.Message], given: Given) -> list[Record]:
    """Store all of these messages, or none. Those that are stored already are left as they are."""
    if len(listed) > MOST_MESSAGES:
        raise BadInput(f"One call takes at most {MOST_MESSAGES:,} messages.")
    sent = list(map(messages.plain, listed))
    start, lines = home.moment(given.ts), []
    for number, key in enumerate(messages.keys(sent, given.id, given.ids)):
        stated = next(filter(None, map(sent[number].get, dates.NAMES)), None)
        # A microsecond apart, so that their order never rests on anything else.
        said = fields.moment(stated, home.zone) or start + timedelta(microseconds=number)
        entry = own.entry(said, given.cwd, session=given.session, model=given.model)
        entry |= {"key": key, "sent": sent[number]}
        lines.append((own.line(entry), messages.record_ids(entry, number + 1, home.zone)))
    with home.storing() as writer:
        return writer.add_new(lines)


def read(home: Home, session: str, limit: int | None) -> list[Json]:
    return list(_last(home, session, limit).values())


def rewind(home: Home, session: str, count: int | None) -> list[Json]:
    with home.guarded():
        if taken := _last(home, session, count):
            text = "The app took its last messages out of this session's window."
            home.add("meta", text, role="system", session=session, data={_REWOUND: list(taken)})
    return list(taken.values())


def _last(home: Home, session: str, count: int | None) -> dict[str, Json]:
    """The last messages that have not been rewound, by their line or else their record's id."""
    with home.reading() as index:
        scope = Scope().among("session", session_numbers(index, [encodable(session)]))
        records = scope.not_abandoned().first(index)
        home.undo_stale_copies()
        sent = dict(_originals(home, records))
    found: dict[str, Json] = {}
    for record in records:
        if record.source and (message := sent.get(record.source)):
            found[record.source] = message
        elif origin.is_dialogue(record):
            found[record.id] = {"role": record.role, "content": record.text}
        elif record.type == "meta":
            for key in (record.data or {}).get(_REWOUND, ()):
                found.pop(key, None)
    return dict(list(found.items())[0 if count is None else max(len(found) - count, 0) :])


def _originals(home: Home, records: list[Record]) -> Iterator[tuple[str, Json | None]]:
    """The messages as the originals hold them, where `forget` has blanked what it took."""
    wanted = defaultdict[str, set[str | None]](set)
    for record in records:
        wanted[stream_of(record)].add(record.source)
    for path in home.archive.streams(client=own.CLIENT):
        if sources := wanted.get(path.stem):
            lines = (line for piece in originals.pieces(path) for line in piece.data().splitlines())
            for number, line in enumerate(lines, 1):
                if (source := f"{path.stem}:{number}") in sources:
                    yield source, json.loads(line).get("sent")
