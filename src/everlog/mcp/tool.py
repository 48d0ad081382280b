"""A tool is a struct: its docstring describes it, and its fields are its arguments."""

from typing import Annotated, Any, ClassVar, Self

import msgspec
from msgspec import Meta

from everlog import Filters, Memory
from everlog.errors import BadInput
from everlog.mcp.caller import Caller
from everlog.mcp.reply import Reply

Count = Annotated[int, Meta(ge=0)]
_MOST_ITEMS = 100  # more than fit into a reply


class Tool(msgspec.Struct, kw_only=True):
    read_only: ClassVar[bool] = True

    def run(self, memory: Memory, caller: Caller) -> Reply:
        raise NotImplementedError

    @classmethod
    def schema(cls) -> dict[str, Any]:
        """The arguments as JSON Schema, kept short: every byte of it is sent with every request."""
        whole = msgspec.json.schema(cls)["$defs"][cls.__name__]
        fields = sorted(whole["properties"].items(), key=lambda f: f[0] not in whole["required"])
        properties = {
            name: {key: value for key, value in field.items() if key not in ("default", "minimum")}
            for name, field in fields
        }
        required = {"required": whole["required"]} if whole["required"] else {}
        return {"type": "object", "properties": properties} | required

    @classmethod
    def parse(cls, arguments: dict[str, Any]) -> Self:
        """Be lenient: models send null or "" for nothing, numbers as text, one for a list."""
        fields = cls.schema()["properties"]
        if unknown := sorted(arguments.keys() - fields.keys()):
            raise BadInput(f"`{unknown[0]}` is no argument here; use {', '.join(fields)}.")
        values = {
            name: [value] if isinstance(value, str) and "items" in fields[name] else value
            for name, value in arguments.items()
            if value not in (None, "")
        }
        try:
            return msgspec.convert(values, cls, strict=False)
        except msgspec.ValidationError as error:
            raise BadInput(f"Bad argument: {error}.".replace("$.", "")) from error


class Paged(Tool, kw_only=True):
    limit: Annotated[int, Meta(ge=1)] = 10
    offset: Count = 0

    @property
    def count(self) -> int:
        return min(self.limit, _MOST_ITEMS)


class Filtered(Paged, kw_only=True):
    project: str = ""
    client: Annotated[str, Meta(description="Such as codex")] = ""
    since: str = ""
    until: str = ""

    @property
    def filters(self) -> Filters:
        return {
            "project": self.project,
            "client": self.client,
            "since": self.since,
            "until": self.until,
        }
