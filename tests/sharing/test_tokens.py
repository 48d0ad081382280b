"""Tokens by day, project and model."""

from datetime import date, timedelta

import pytest
from click.testing import CliRunner
from scripted_sessions import START, Claude, Codex

from everlog import Memory, TokenUse
from everlog.cli.app import everlog
from everlog.errors import BadInput


def request(session, id, model, output):
    """A reply of two lines, each with the counts so far."""
    for so_far in (1, output):
        session.say(f"Part {so_far} of {id}.")
        usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": so_far}
        session.lines[-1]["message"] |= {"id": id, "model": model, "usage": usage}


@pytest.fixture
def memory(remember):
    first, fork = Claude("first"), Claude("fork", START + timedelta(days=1))
    first.user("Mend the webhook")
    request(first, "one", "large", 20)
    request(first, "two", "small", 5)
    fork.lines = [line | {"sessionId": "fork"} for line in first.lines]
    request(fork, "three", "large", 30)
    codex = Codex("codex", cwd="/work/blog")
    codex.line("turn_context", model="other")
    used = {"input_tokens": 70, "cached_input_tokens": 10, "output_tokens": 7}
    info = {"total_token_usage": used, "last_token_usage": used}
    for _ in range(2):
        codex.line("event_msg", type="token_count", info=info)
    return remember(first, fork, codex)


def test_each_request_counts_once(memory):
    rows = [(u.day, u.project, u.model, u.input, u.cached, u.output) for u in memory.tokens()]
    assert rows == [
        (date(2025, 5, 14), "shop", "large", 1000, 900, 30),
        (date(2025, 5, 13), "shop", "large", 1000, 900, 20),
        (date(2025, 5, 13), "shop", "small", 1000, 900, 5),
        (date(2025, 5, 13), "blog", "other", 70, 10, 7),
    ]


def test_groups_filters_and_zones(memory):
    assert memory.tokens(()) == [TokenUse(input=3070, cached=2710, output=62)]
    by_model = memory.tokens("model", project="shop")
    assert [(use.model, use.output) for use in by_model] == [("large", 50), ("small", 5)]
    assert [use.client for use in memory.tokens("client", since="2025-05-14")] == ["claude-code"]
    with Memory(memory.home, "Asia/Tokyo") as east:
        assert [use.day.day for use in east.tokens("day")] == [15, 14]
    with pytest.raises(BadInput):
        memory.tokens("week")


def test_the_command(memory):
    arguments = ["--home", str(memory.home), "tokens", "--by", "project"]
    assert CliRunner().invoke(everlog, arguments).output.splitlines()[:4] == [
        "Project  Input  Cached  Output",
        "shop     3,000   2,700      55",
        "blog        70      10       7",
        "Total    3,070   2,710      62",
    ]
