import pytest

from everlog import Memory
from everlog.errors import NotFound

SAID = "Staging is off limits for migrations."
RULE = "Migrations must not touch staging"


def remember(machine):
    with Memory(machine.home) as memory:
        return memory.remember(RULE, kind="rule", quote=SAID)


def test_a_session_is_told_once_when_to_remember(used):
    assert "`remember`" in used.hook("SessionStart")
    assert "`remember`" not in used.prompt("Carry on.")


def test_a_prompt_that_is_not_captured_yet_can_be_quoted(used):
    used.prompt(SAID)
    used.say(SAID, session="live")
    assert remember(used).fact.text == RULE


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_a_statement_waits_until_the_transcript_shows_who_spoke(used, role):
    used.prompt(SAID)
    assert remember(used).waiting
    used.work()
    assert RULE not in used.hook("SessionStart", session="early")

    used.say(SAID, role, session="live")
    used.work()
    assert (RULE in used.hook("SessionStart", session="next")) == (role == "user")
    assert list((used.home / "views/waiting").iterdir()) == []


def test_nothing_waits_when_every_prompt_is_archived(used):
    with pytest.raises(NotFound):
        remember(used)
