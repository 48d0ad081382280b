"""`Memory` for asyncio: the same methods, each run in a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from functools import wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from everlog.memory import Memory
from everlog.paths import StrPath

P = ParamSpec("P")
T = TypeVar("T")

_AT_ONCE = 100  # items that a thread reads ahead


def _awaited(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self.blocking, *args, **kwargs)

    return call


def _streamed(
    method: Callable[Concatenate[Memory, P], Iterator[T]],
) -> Callable[Concatenate["AsyncMemory", P], AsyncIterator[T]]:
    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        items = await asyncio.to_thread(method, self.blocking, *args, **kwargs)
        while batch := await asyncio.to_thread(lambda: list(islice(items, _AT_ONCE))):
            for item in batch:
                yield item

    return call


class AsyncTools(list[dict[str, Any]]):
    """What `Memory.tools` gives, with a `call` to await."""

    def __init__(self, memory: Memory, *args: Any, **kwargs: Any) -> None:
        self._tools = memory.tools(*args, **kwargs)
        super().__init__(self._tools)
        self.instructions = self._tools.instructions

    async def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> str:
        return await asyncio.to_thread(self._tools.call, name, arguments)


class AsyncMemory:
    """Each method of `Memory`, to be awaited. `records` and `export` are for `async for`.

    `for_user` and `tools` return at once. A call that is cancelled still finishes in its thread.
    `blocking` is the `Memory` underneath.
    """

    def __init__(self, home: StrPath | Memory | None = None, timezone: str | None = None) -> None:
        self.blocking = home if isinstance(home, Memory) else Memory(home, timezone)
        self.home, self.zone = self.blocking.home, self.blocking.zone

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def for_user(self, id: str) -> Self:
        """As `Memory.for_user`."""
        return type(self)(self.blocking.for_user(id))

    def tools(
        self, format: str = "openai", *, session: str | None = None, cwd: StrPath | None = None
    ) -> AsyncTools:
        """As `Memory.tools`, with a `call` to await."""
        return AsyncTools(self.blocking, format, session=session, cwd=cwd)

    @classmethod
    @wraps(vars(Memory)["from_backup"].__func__)
    async def from_backup(cls, *args: Any, **kwargs: Any) -> Self:
        return cls(await asyncio.to_thread(Memory.from_backup, *args, **kwargs))

    # The type checker would keep only the first of its two signatures.
    add: Callable[..., Coroutine[Any, Any, Any]] = _awaited(Memory.add)
    export = _streamed(Memory.export)
    records = _streamed(Memory.records)

    activity = _awaited(Memory.activity)
    add_fact = _awaited(Memory.add_fact)
    backup = _awaited(Memory.backup)
    brief = _awaited(Memory.brief)
    catch_up = _awaited(Memory.catch_up)
    choices = _awaited(Memory.choices)
    close = _awaited(Memory.close)
    close_episode = _awaited(Memory.close_episode)
    commands = _awaited(Memory.commands)
    commits = _awaited(Memory.commits)
    context = _awaited(Memory.context)
    conversation = _awaited(Memory.conversation)
    curate = _awaited(Memory.curate)
    decisions = _awaited(Memory.decisions)
    diff = _awaited(Memory.diff)
    dismiss_fact = _awaited(Memory.dismiss_fact)
    embed = _awaited(Memory.embed)
    episodes = _awaited(Memory.episodes)
    episodes_of = _awaited(Memory.episodes_of)
    facts = _awaited(Memory.facts)
    file_story = _awaited(Memory.file_story)
    files = _awaited(Memory.files)
    forget = _awaited(Memory.forget)
    forget_user = _awaited(Memory.forget_user)
    handoff = _awaited(Memory.handoff)
    history = _awaited(Memory.history)
    ingest = _awaited(Memory.ingest)
    label = _awaited(Memory.label)
    mark = _awaited(Memory.mark)
    marks = _awaited(Memory.marks)
    messages = _awaited(Memory.messages)
    note = _awaited(Memory.note)
    now = _awaited(Memory.now)
    pin_fact = _awaited(Memory.pin_fact)
    rebuild = _awaited(Memory.rebuild)
    recall = _awaited(Memory.recall)
    remember = _awaited(Memory.remember)
    reparse = _awaited(Memory.reparse)
    replay = _awaited(Memory.replay)
    reset_fact = _awaited(Memory.reset_fact)
    restore = _awaited(Memory.restore)
    resume = _awaited(Memory.resume)
    rewind = _awaited(Memory.rewind)
    search = _awaited(Memory.search)
    secrets = _awaited(Memory.secrets)
    sessions = _awaited(Memory.sessions)
    show = _awaited(Memory.show)
    stats = _awaited(Memory.stats)
    status = _awaited(Memory.status)
    sync = _awaited(Memory.sync)
    take_notices = _awaited(Memory.take_notices)
    timeline = _awaited(Memory.timeline)
    tokens = _awaited(Memory.tokens)
    users = _awaited(Memory.users)
    verify = _awaited(Memory.verify)
