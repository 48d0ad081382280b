"""A retriever and a message history for LangChain."""

import uuid
from collections.abc import Sequence
from typing import Any

from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.documents import Document
from langchain_core.messages import BaseMessage, convert_to_messages, convert_to_openai_messages
from langchain_core.retrievers import BaseRetriever

from everlog import secrets
from everlog.memory import Memory
from everlog.recall.answer import Answer, Hit


class EverlogRetriever(BaseRetriever):
    """The `k` best hits of `Memory.recall`, the best first, as masked documents."""

    memory: Memory
    k: int = 5
    options: dict[str, Any] = {}  # further arguments of `recall`, such as `mode` or `since`

    def _get_relevant_documents(self, query: str, *, run_manager: object = None) -> list[Document]:
        usual: dict[str, Any] = {"limit": self.k, "order": "rank"}
        answer = self.memory.recall(query, **usual | self.options)
        return [self._document(hit, answer) for hit in answer.hits]

    def _document(self, hit: Hit, answer: Answer) -> Document:
        said = {"ts": hit.ts.astimezone(self.memory.zone).isoformat(), "session": hit.session}
        judged = {"score": hit.score, "weak": answer.weak, "outside": hit.outside}
        metadata = {"id": hit.id, "role": hit.role, "actor": hit.actor} | said | judged
        return Document(secrets.mask(hit.text), id=hit.id, metadata=metadata)


class EverlogChatMessageHistory(BaseChatMessageHistory):
    """One session of a memory. `clear` empties the history, and destroys nothing."""

    def __init__(self, session_id: str, memory: Memory, limit: int | None = None) -> None:
        super().__init__()
        self.session_id, self.memory, self.limit = session_id, memory, limit

    @property
    def messages(self) -> list[BaseMessage]:
        stored = self.memory.messages(self.session_id, limit=self.limit)
        return list(convert_to_messages(stored))

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        sent = convert_to_openai_messages(list(messages))
        self.memory.add(sent, session=self.session_id, id=uuid.uuid4().hex)

    def clear(self) -> None:
        self.memory.rewind(self.session_id, None)
