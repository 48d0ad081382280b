"""Messages that an app hands to `Memory.add`, in the shapes of OpenAI's and Anthropic's APIs."""

import json
import re
import uuid
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from typing import Any, NamedTuple

from everlog import quoting
from everlog.errors import BadInput
from everlog.records import Record, encodable, make_id
from everlog.sources import blocks, generic
from everlog.sources.builder import RecordBuilder
from everlog.sources.contract import Json, Parsed, Problem, Source
from everlog.sources.fields import block_text, dig, listed, moment, string

# A mapping, or one of the vendors' own objects.
Message = Mapping[str, Any] | Any

_QUOTED = re.compile(f"({re.escape(quoting.OPEN)}.*?{re.escape(quoting.CLOSE)})", re.DOTALL)
# Of a Responses item. An image's bytes stay in the originals.
_NO_ARGUMENTS = ("type", "id", "status", "result")


def several(given: Message | Iterable[Message]) -> Iterable[Message]:
    """One message is a list of one. Mappings, models and texts are iterable too."""
    is_one = isinstance(given, Mapping | str | bytes) or hasattr(given, "model_dump")
    return given if isinstance(given, Iterable) and not is_one else [given]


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


def words(message: Message) -> str:
    """What its speaker says in a message, as its record holds it."""
    sent = {"content": message} if isinstance(message, str) else plain(message)
    content = _apart_from_quoted(sent).get("content") or ""
    if isinstance(content, list):
        parts = blocks.divide(str(sent.get("role")), content)
        content = [part.text for part in parts if part.type == "text"]
    return encodable(block_text(content)).strip()


def links(sent: Json) -> tuple[set[str], set[str]]:
    """The ids of the tool calls that a message makes, and of those that it answers."""
    message = _with_role(sent)
    parts = blocks.divide(str(message.get("role")), listed(message.get("content")))
    made = [dig(call, "id") for call in listed(sent.get("tool_calls"))]
    made += [part.call for part in parts if part.type == "action"]
    answered = [sent.get("tool_call_id"), *(part.call for part in parts if part.type == "result")]
    return set(filter(None, map(string, made))), set(filter(None, map(string, answered)))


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
        calls = list(map(_as_function, listed(sent.get("tool_calls"))))
        return _with_content(sent | {"tool_calls": calls} if calls else sent)
    if kind.endswith("_call"):
        rest = {name: value for name, value in sent.items() if name not in _NO_ARGUMENTS}
        call = {"name": kind.removesuffix("_call"), "arguments": rest} | sent
        parts = [call | {"type": "tool_call"}]
        if sent.get("output"):  # of a tool that the vendor has run
            parts.append(call | {"type": "tool_result"})
        return {"role": "assistant", "content": parts}
    if kind.endswith("call_output"):
        return {"role": "tool", "content": [sent]}
    if kind == "reasoning":
        return {"role": "assistant", "content": [sent]}
    if "type" not in sent or kind in ("message", *generic.ROLES):
        return sent  # to be refused, since its words would be lost
    return {"role": "system", "type": kind, "content": f"[{kind}]"}


def _as_function(call: Any) -> Any:
    """A call of a custom tool has free text in place of arguments."""
    if not (custom := dig(call, "custom")):
        return call
    return call | {"function": {"name": dig(custom, "name"), "arguments": dig(custom, "input")}}


def _with_content(sent: Json) -> Json:
    """A reply may have its words in another field, or have none."""
    if sent["role"] != "assistant" or sent.get("content"):
        return sent
    spoken = sent.get("refusal") or dig(sent, "audio", "transcript")
    instead = spoken or (sent.get("function_call") and [sent])
    if instead or (sent.get("content") is None and not sent.get("tool_calls")):
        return sent | {"content": instead or ""}
    return sent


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
    entry = json.loads(encodable(json.dumps(entry, ensure_ascii=False)))  # as it will be read
    for item in parse(entry, generic.State(), _Unstored(zone)):
        if isinstance(item, Problem):
            cause = item.reason.replace('"text"', '"content"')
            raise BadInput(f"Message {number} cannot be read, so none was stored: {cause}.")
        ids.append(item.id)
    return ids
