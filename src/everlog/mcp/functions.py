"""The MCP tools as function definitions, for an app that calls a model directly."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from everlog import Memory, arguments
from everlog.errors import BadInput, Error
from everlog.mcp import catalogue, reply
from everlog.mcp.caller import Caller

Json = dict[str, Any]

_SHAPES: dict[str, Callable[[Json, Json], Json]] = {
    "openai": lambda named, schema: {
        "type": "function",
        "function": named | {"parameters": schema},
    },
    "openai-responses": lambda named, schema: (
        {"type": "function"} | named | {"parameters": schema, "strict": False}
    ),
    "anthropic": lambda named, schema: named | {"input_schema": schema},
}


class Tools(list[Json]):
    """The definitions, to pass as a request's `tools`. `call` answers the model's calls."""

    instructions = catalogue.INSTRUCTIONS  # for the system prompt

    def __init__(self, memory: Memory, format: str, session: str | None, cwd: Path | None) -> None:
        arguments.choose("format", format, _SHAPES)
        super().__init__(
            _SHAPES[format](
                {key: tool[key] for key in ("name", "description")}, tool["inputSchema"]
            )
            for tool in catalogue.described()
        )
        self._memory, self._caller = memory, Caller("app", cwd, datetime.now(UTC), session)

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> str:
        """The masked and fenced text of a tool's result, or of what was wrong with the call.

        `arguments` may be the JSON text that the model wrote.
        """
        try:
            answer = catalogue.parse(name, _decoded(arguments)).run(self._memory, self._caller)
            return answer.with_notices(self._memory.take_notices()).text()
        except Error as error:
            return reply.failure(str(error))


def _decoded(given: Mapping[str, Any] | str | None) -> Json:
    try:
        values = json.loads(given or "{}") if isinstance(given, str | None) else given
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The arguments are not JSON: {error}.") from error
    if not isinstance(values, Mapping):
        raise BadInput("The arguments must be a JSON object.")
    return dict(values)
