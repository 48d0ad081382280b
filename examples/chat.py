"""A chat loop that remembers. Put a call to your model in `reply`."""

import sys
import uuid

from everlog import Memory
from everlog.quoting import fence
from everlog.secrets import mask


def reply(context: str, prompt: str) -> str:
    print(f"A model would be shown this before {prompt!r}:\n{context}")
    return "Noted."


with Memory() as memory:
    session = str(uuid.uuid4())
    briefing = memory.brief().text
    for prompt in filter(None, map(str.strip, sys.stdin)):
        found = memory.recall(prompt, limit=5)
        lines = [f"{hit.ts:%Y-%m-%d} {hit.actor}: {mask(hit.text)[:500]}" for hit in found.hits]
        memory.add(prompt, role="user", session=session)
        answer = reply(fence("\n".join([briefing, *found.notices, *lines])), prompt)
        memory.add(answer, role="assistant", session=session)
        print(answer)
