"""Store an app's messages, and read a session's back as they were given."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain, islice
from typing import NamedTuple

from everlog import arguments, origin
from everlog.archive import originals
from everlog.errors import BadInput
from everlog.home.home import Home
from everlog.index import Index
from everlog.index.scope import Scope, session_numbers
from everlog.paths import StrPath
from everlog.records import SAID_TYPES, Record, encodable, stream_of
from everlog.sources import dates, fields, generic, messages, own
from everlog.sources.contract import Json

MOST_MESSAGES = 10_000  # in one call
_STEP, _SAME_TIME = timedelta(microseconds=1), timedelta(seconds=0.5)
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


def add(home: Home, text: str | messages.Message, given: Given) -> Record | list[Record]:
    arguments.choose("role", given.role, generic.ROLES)
    arguments.choose("type", given.type or "text", SAID_TYPES)
    role, session, ts, actor, model, type, cwd, id, ids = given
    if not isinstance(text, str | bytes | int | float | None):
        if actor or type:
            raise BadInput("In a list, each message has its own `name` and `type`.")
        return _add_list(home, messages.several(text), given)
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


def _add_list(home: Home, listed: Iterable[messages.Message], given: Given) -> list[Record]:
    """Store all of these messages, or none. Those that are stored already are left as they are."""
    sent = list(map(messages.plain, islice(listed, MOST_MESSAGES + 1)))
    if len(sent) > MOST_MESSAGES:
        raise BadInput(f"One call takes at most {MOST_MESSAGES:,} messages.")
    start, lines = _start(home, given), []
    for number, key in enumerate(messages.keys(sent, given.id, given.ids)):
        stated = next(filter(None, map(sent[number].get, dates.NAMES)), None)
        said = fields.moment(stated, home.zone) or start + number * _STEP
        entry = own.entry(said, given.cwd, session=given.session, model=given.model)
        entry |= {"key": key, "sent": sent[number]}
        lines.append((own.line(entry), messages.record_ids(entry, number + 1, home.zone)))
    with home.storing() as writer:
        return writer.add_new(lines)


def _start(home: Home, given: Given) -> datetime:
    """Messages are a microsecond apart, also those of several calls that state the same time."""
    start = home.moment(given.ts)
    if given.ts is None:
        return start
    with home.reading() as index:
        same = of_session(index, given.session).since(start).before(start + _SAME_TIME)
        return next((last.ts + _STEP for last in same.latest(index)), start)


def of_session(index: Index, session: object) -> Scope:
    """The records of a session, named as it was given to `add`."""
    names = [] if session is None else [encodable(str(session)).strip()]
    return Scope().among("session", session_numbers(index, names))


def read(home: Home, session: str, limit: int | None) -> list[Json]:
    with home.reading() as index:
        scope = of_session(index, session)
        found = _last(home, scope, limit)
        cut = _cut_off(home, session, found, _rewound(index, scope))
    return [message for key, message in found.items() if key not in cut]


def rewind(home: Home, session: str, count: int | None) -> list[Json]:
    with home.guarded():
        with home.reading() as index:
            taken = _last(home, of_session(index, session), count)
        if taken:
            text = "The app took its last messages out of this session's window."
            home.add("meta", text, role="system", session=session, data={_REWOUND: list(taken)})
    return list(taken.values())


def rows_of_last(home: Home, scope: Scope, count: int | None) -> list[int]:
    """The rows of the dialogue in a session's last messages. Call this inside `Home.reading`."""
    index = home.index
    rows, gone = scope.dialogue().in_order(index), _rewound(index, scope)
    if count is not None:
        kept = _last(home, scope, count)
        # Rewound turns may stand among those that are kept.
        rows = rows[max(len(rows) - len(kept) - len(gone), 0) :]
        return [n for n, record in index.records(rows) if kept.keys() & {record.source, record.id}]
    if gone:
        return [n for n, record in index.records(rows) if not gone & {record.source, record.id}]
    return rows


def _rewound(index: Index, scope: Scope) -> set[str]:
    marks = scope.of_type("meta").first(index)
    return {key for record in marks for key in (record.data or {}).get(_REWOUND, ())}


def _last(home: Home, scope: Scope, count: int | None) -> dict[str, Json]:
    """The last messages that have not been rewound, by their line or else their record's id."""
    index = home.index
    home.undo_stale_copies()
    rows, gone = scope.not_abandoned().in_order(index), _rewound(index, scope)
    wanted = len(rows) if count is None else max(count, 0)
    found: dict[str, Json] = {}
    size = 0
    while len(found) < wanted and size < len(rows):
        size = 4 * (size or wanted)  # most messages are one record or a few
        records = [record for _, record in index.records(rows[-size:])]
        found = dict(_messages(home, [r for r in records if not gone & {r.source, r.id}]))
    return dict(list(found.items())[max(len(found) - wanted, 0) :])


def _messages(home: Home, records: list[Record]) -> Iterator[tuple[str, Json]]:
    """The messages as the originals hold them, where `forget` has blanked what it took."""
    sources = {record.source for record in records}
    lines = _lines(home, set(map(stream_of, records)))
    sent = {source: json.loads(line).get("sent") for source, line in lines if source in sources}
    for record in records:
        if record.source and (message := sent.get(record.source)):
            yield record.source, message
        elif origin.is_dialogue(record):
            yield record.id, {"role": record.role, "content": record.text}


def _lines(home: Home, streams: set[str] | None = None) -> Iterator[tuple[str, bytes]]:
    """Everlog's own lines, each with the `source` that its records have."""
    for path in home.archive.streams(client=own.CLIENT):
        name = path.stem
        if streams is None or name in streams:
            lines = chain.from_iterable(map(bytes.splitlines, originals.unshared_data(path)))
            for number, line in enumerate(lines, 1):
                yield f"{name}:{number}", line


def _cut_off(home: Home, session: str, found: dict[str, Json], rewound: set[str]) -> set[str]:
    """The tool calls and results whose other half is forgotten, or lies before the limit.

    The vendors refuse every request that holds one half alone.
    """
    links = {key: messages.links(message) for key, message in found.items()}
    made, answered = ({id for pair in links.values() for id in pair[side]} for side in (0, 1))
    lost: set[str] = set()
    if made != answered:
        name = json.dumps(str(session), ensure_ascii=False).encode("utf-8", "backslashreplace")
        for source, line in _lines(home):
            if name in line and source not in found and source not in rewound:
                entry = json.loads(line)
                if entry.get("session") == str(session) and "sent" in entry:
                    calls, results = messages.links(entry["sent"])
                    lost |= calls & (answered - made) | results & (made - answered)
    ids = {key: calls | results for key, (calls, results) in links.items()}
    cut: set[str] = set()
    # A message with several calls takes the results of them all along.
    while more := {key for key in ids.keys() - cut if ids[key] & lost}:
        cut |= more
        lost.update(*(ids[key] for key in more))
    return cut
