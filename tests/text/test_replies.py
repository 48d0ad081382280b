import pytest

from everlog.text.replies import gist

FINDING = "The lock is released before the file is synced, so a crash loses the last line."


@pytest.mark.parametrize(
    "reply",
    [
        "Let me check the logs.",
        "All tests pass. Now I’ll run the linter.",
        "I'm checking whether the tree is clean.",
        "Now update the imports:",
    ],
)
def test_an_announcement_has_no_gist(reply):
    assert gist(reply) == ""


@pytest.mark.parametrize(
    "reply",
    [
        "Redis listens on port 6380.",
        "Now the page loads in half a second.",
        "I'll use SQLite because it needs no server.",
        f"{FINDING} Let me fix that.",
        "原因はロックの順序でした。",
    ],
)
def test_a_statement_is_its_own_gist(reply):
    assert gist(reply) == reply


def test_markup_and_code_are_left_out():
    reply = f"## Cause\r\n```go\r\nf.Sync()\r\n```\r\n**{FINDING}** See [`log.go`](/src/log.go:12)."
    assert gist(reply) == f"Cause {FINDING} See log.go."


def test_code_stays_where_it_is_the_answer():
    assert gist("Run this:\n```\npg_dump shop\n```") == "Run this: pg_dump shop"
