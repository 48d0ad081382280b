"""A session for the OpenAI Agents SDK."""

import uuid
from typing import Any

from everlog.asynchronous import AsyncMemory
from everlog.memory import Memory


class EverlogSession:
    """Keeps a run's items in a memory, and gives them back to the next run as they were.

    `pop_item` and `clear_session` only shorten what the next run is given. The SDK calls them by
    itself, as when it compacts, so they must not destroy the record.
    """

    def __init__(
        self, session_id: str, memory: Memory | AsyncMemory, session_settings: Any = None
    ) -> None:
        self.session_id, self.session_settings = session_id, session_settings
        self._memory = AsyncMemory(memory) if isinstance(memory, Memory) else memory

    async def get_items(self, limit: int | None = None) -> list[Any]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return await self._memory.messages(self.session_id, limit=limit)

    async def add_items(self, items: list[Any]) -> None:
        # The items' own ids will not do: some providers give all of them the same.
        await self._memory.add(list(items), session=self.session_id, id=uuid.uuid4().hex)

    async def pop_item(self) -> Any:
        return next(iter(await self._memory.rewind(self.session_id)), None)

    async def clear_session(self) -> None:
        await self._memory.rewind(self.session_id, None)
