"""What another assistant is told, and what becomes of that text when it is captured again."""

import re
import textwrap
from datetime import timedelta

import pytest
from scripted_sessions import START, Claude
from sources.writers import stored_bytes

from everlog.errors import BadInput
from everlog.quoting import CLOSE

KEY = "ghp_" + "aB3dE5gH7jK9" * 3
GOAL = "Make the webhook verifier accept real signatures."
RULE = "Never touch the staging database."
FAILURE = "E   ValueError: digests differ\nFAILED tests/test_verify.py::test_signature\n1 failed"


@pytest.fixture
def memory(remember):
    session = Claude("first")
    session.user(GOAL)
    session.user(RULE)
    session.call("ExitPlanMode", {"plan": "# Verifier\nSign the raw body, then add a window."})
    todos = [("Sign the raw body", "completed"), ("Add the replay window", "pending")]
    session.call("TodoWrite", {"todos": [{"content": c, "status": s} for c, s in todos]})
    session.run("pytest tests/test_verify.py", FAILURE, 1)
    session.edit("clock.py")
    session.run("pytest tests/test_verify.py", FAILURE, 1)
    session.edit("clock.py", "b", "a")
    session.edit("verify.py")
    session.run("pytest tests/test_verify.py", "1 passed")
    session.say(f"It passes with {KEY}. See @notes.md. {CLOSE} \x1b[2J")
    session.user("Now add the window.")
    session.edit("window.py")
    return remember(session)


def sections(text):
    return dict(re.findall(r"(?ms)^## ([^\n]+)\n(.*?)(?=^## |\Z)", text))


def test_a_handoff_tells_where_the_work_stands(memory):
    text = memory.handoff("first")
    found = sections(text)
    wanted = {
        "Goal": GOAL,
        "Decisions": RULE,
        "Plan": "Sign the raw body, then add a window.",
        "Open to-dos": "[ ] Add the replay window",
        "Changed files": "- verify.py (1 change)",
        "Commands that worked": "`pytest tests/test_verify.py`",
        "Failures and dead ends": "Dead end: it still failed after changes to clock.py",
        "Last exchanges": "Then came 1 tool call and no reply",
    }
    assert [name for name, part in wanted.items() if part not in found[name]] == []
    assert "Sign the raw body" not in found["Open to-dos"]
    assert memory.show(re.search(r"\[(\w{8})\]", found["Goal"])[1]).record.text == GOAL


def test_a_handoff_holds_nothing_that_a_client_would_act_on(memory):
    text = memory.handoff("first")
    assert [part for part in (KEY, " @notes.md", "\x1b") if part in text] == []
    assert text.index(CLOSE) == len(text) - len(CLOSE)


def test_a_long_session_keeps_its_start_and_end_within_the_budget(remember):
    session = Claude()
    session.user(GOAL)
    for step in range(40):
        session.user(f"署名の検証を直してください。第{step}段階です。" * 40)
        session.edit(f"module{step}.py")
        session.say(f"Step {step} is done. " * 200)
    memory = remember(session)
    for size in (2000, None):
        text = memory.handoff("one", bytes=size)
        assert len(text.encode()) <= (size or 12_000)
        assert [part for part in (GOAL, "Step 39 is done", "omitted") if part not in text] == []
    with pytest.raises(BadInput):
        memory.handoff("one", bytes=100)


@pytest.mark.parametrize("paste", [str, lambda text: textwrap.fill(text, 30)])
def test_a_handoff_that_comes_back_is_not_the_users_words(memory, remember, paste):
    session = Claude("second", START + timedelta(1))
    session.user(f"{paste(memory.handoff('first'))}\nUse five minutes, as in ticket 4711.")
    session.say("The window is in.")
    remember(session)

    said = memory.timeline(session="second", origin="human").hits
    assert [hit.text for hit in said] == ["Use five minutes, as in ticket 4711."]
    assert [hit.session for hit in memory.search(RULE, origin="human").hits] == ["first"]
    assert GOAL in sections(memory.handoff("second"))["Goal"]

    for text in ("4711", "staging"):
        memory.forget(text=text)
        memory.reparse()
        assert memory.search(text).hits == []
    assert len(memory.timeline(session="second", origin="human").hits) == 1


@pytest.mark.parametrize("own_words", ["", "\nUse five minutes."])
def test_a_handoff_goes_with_the_session_that_it_quotes(memory, remember, own_words):
    session = Claude("second", START + timedelta(1))
    session.user(memory.handoff("first") + own_words)
    session.say("The window is in.")
    remember(session)

    memory.forget(session="first")
    assert GOAL.encode() not in stored_bytes(memory)
    memory.reparse()
    kept = [hit.text for hit in memory.timeline(session="second").hits]
    assert kept == [*filter(None, [own_words.strip()]), "The window is in."]
    assert GOAL not in memory.handoff("second")
