"""Messages that an app hands to `Memory.add`, in the shapes of OpenAI's and Anthropic's APIs."""

import re
import uuid
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from typing import Any, NamedTuple

from everlog import quoting
from everlog.errors import BadInput
from everlog.records import Record, make_id
from everlog.sources import generic
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import Json, Parsed, Problem, Source
from everlog.sources.fields import moment, string

# A mapping, or one of the vendors' own objects.
Message = Mapping[str, Any] | Any

_QUOTED = re.compile(f"({re.escape(quoting.OPEN)}.*?{re.escape(quoting.CLOSE)})", re.DOTALL)


def plain(message: Message) -> Json:
    """A message as JSON values. The vendors' libraries give pydantic models, also as blocks."""
    found = _plain(message)
    if not isinstance(found, dict):
        raise BadInput("Each message must be a mapping with a `role` and a `content`.")
    return found


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def keys(messages: list[Json], id: str | None, ids: Iterable[str] | None) -> list[str]:
    """What tells each message from an equal one: the caller's id, its own, or else a new one."""
    if ids is not None:
        given = [ids] if isinstance(ids, str) else list(map(str, ids))
        if id is not None or len(given) != len(messages):
            raise BadInput("Give one `id` for the call, or in `ids` one for each message.")
        return given
    if id is not None:
        return [f"{id}#{number}" for number in range(len(messages))]
    return [string(message.get("id")) or uuid.uuid4().hex for message in messages]


def parse(entry: Json, state: generic.State, source: Source) -> Parsed:
    """The records of one of Everlog's own lines that holds a message under `sent`."""
    sent, item = entry["sent"], None
    shared = {name: entry.get(name) for name in ("session", "model", "key")}
    message = _apart_from_quoted(_with_role(sent)) | {"ts": entry["ts"]}
    for item in generic.message(message | {"session": shared["session"]}, shared, state, source):
        if isinstance(item, Record) and item.role in ("system", "tool"):
            item.echo = quoting.OPEN in item.text  # from `context` or `tools`, and no new memory
        yield item
    if item is None:  # such as encrypted reasoning, which `Memory.messages` must still give back
        builder = RecordBuilder(generic.CLIENT, shared["session"], moment(entry["ts"], source.zone))
        id = make_id(shared["session"], shared["key"])
        yield builder.meta(id, "context", f"[{sent.get('type', 'message')}]")


def _apart_from_quoted(message: Json) -> Json:
    """History that an app has put into the user's message gets a block of its own."""
    content = message.get("content")
    if message.get("role") != "user" or not isinstance(content, str) or quoting.OPEN not in content:
        return message
    return message | {"content": list(filter(None, map(str.strip, _QUOTED.split(content))))}


def _with_role(sent: Json) -> Json:
    """An item of OpenAI's Responses API, or a message with no content, as an ordinary message."""
    kind = str(sent.get("type"))
    if "role" in sent:
        instead = sent.get("refusal") or (sent.get("function_call") and [sent])
        return sent | {"content": instead} if instead and not sent.get("content") else sent
    if kind.endswith("_call"):
        rest = {name: value for name, value in sent.items() if name not in ("type", "id", "status")}
        call = {"name": kind.removesuffix("_call"), "arguments": rest} | sent
        return {"role": "assistant", "content": [call | {"type": "tool_call"}]}
    if kind.endswith("call_output"):
        return {"role": "tool", "content": [sent]}
    if kind == "reasoning":
        return {"role": "assistant", "content": [sent]}
    return {"role": "system", "type": kind, "content": f"[{kind}]"} if "type" in sent else sent


class _Unstored(NamedTuple):
    """The `Source` of a line that is not in the archive yet."""

    zone: tzinfo
    path: str = ""
    cwd: None = None
    date_order: None = None

    def sidecar(self, key: str) -> None: ...

    def occurrence(self, key: str) -> int:
        return 0

    def abandon(self, key: str) -> None: ...

    def branch_from(self, key: str) -> None: ...


def record_ids(entry: Json, number: int, zone: tzinfo) -> list[str]:
    """The ids that a line's records will have. A message that cannot be read is refused."""
    ids = []
    for item in parse(entry, generic.State(), _Unstored(zone)):
        if isinstance(item, Problem):
            cause = item.reason.replace('"text"', '"content"')
            raise BadInput(f"Message {number} cannot be read, so none was stored: {cause}.")
        ids.append(item.id)
    return ids
