"""Adds up the tokens of each turn's requests, which Codex reports on lines of their own.

A turn's record is made at the next turn's first count, or at the end of the file. The line that
ends a turn repeats its reply, and has to give no record if `forget` is to blank that copy.
"""

from collections.abc import Iterator

from everlog.records import Record, Standing, make_id, revision
from everlog.sources.builder import RecordBuilder
from everlog.sources.codex.thread import CLIENT, Line, State, Usage
from everlog.sources.contract import Json, Source
from everlog.sources.fields import dig, token_counts

_NAMES = ("input_tokens", "output_tokens", "cached_input_tokens")


def count(line: Line, payload: Json, *, copied: bool) -> Iterator[Record]:
    """Read a `token_count` event, or the `token_usage_record` that newer versions write too."""
    state, turn = line.state, line.state.turn or "".join(line.state.prompts[-1:])
    exact = "usage" in payload
    if exact:
        used = payload["usage"]
    else:
        # The event is written again, unchanged, whenever the rate limits change.
        total = token_counts(*(dig(payload, "info", "total_token_usage", n) for n in _NAMES))
        if state.exact_usage or total in (None, state.total_tokens):
            return
        state.total_tokens, used = total, dig(payload, "info", "last_token_usage")
    tokens = token_counts(*(dig(used, name) for name in _NAMES))
    if not tokens or copied:
        return
    if state.usage and state.usage.turn != turn:
        yield from unfinished(state, line.source)
        state.usage = None
    if state.usage is None:
        id = make_id(CLIENT, turn or state.thread, "usage", tokens)
        state.usage = Usage(id, turn, state.session, state.agent)
    if exact and not state.exact_usage:  # an event before it had the count of a fork's parent
        state.exact_usage, state.usage.tokens = True, (0, 0, 0)
    so_far = state.usage.tokens
    state.usage.tokens = (so_far[0] + tokens[0], so_far[1] + tokens[1], so_far[2] + tokens[2])
    state.usage.requests += 1
    state.usage.ts, state.usage.cwd, state.usage.model = line.ts, state.cwd, state.model


def unfinished(state: State, source: Source) -> Iterator[Record]:
    if usage := state.usage:
        shared: Json = {"cwd": usage.cwd, "branch": state.branch, "remote": state.remote}
        builder = RecordBuilder(CLIENT, usage.session, usage.ts, agent=usage.agent, **shared)
        rank = revision(Standing.FIRST_HAND, usage.requests)
        yield builder.meta(
            usage.id, "usage", "", tokens=usage.tokens, model=usage.model, revision=rank
        )
