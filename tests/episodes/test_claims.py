"""What counts as the fix, a dead end, a cause or a routine slip."""

import pytest
from scripted_sessions import Claude, Codex

from everlog.cli import findings
from everlog.episodes.episodes import changed_files
from everlog.index.activity import outcomes

PASSED = "3 passed in 0.1s"


def failed(message="bad total", test="test_total"):
    return f"E   ValueError: {message}\nFAILED tests/test_cart.py::{test}\n1 failed in 0.1s"


def summary(episode):
    attempts = [(changed_files(one), one.dead_end) for one in episode.attempts]
    return attempts, episode.fix and changed_files(episode.fix)


def test_edits_that_were_kept_are_together_the_fix(remember):
    session = Claude()
    for name in ("cents.py", "cart.py"):
        session.run("pytest", failed(), 1)
        session.say(f"Now {name}.")
        session.edit(name)
    session.run("pytest", PASSED)
    (episode,) = remember(session).episodes()
    assert summary(episode) == ([], ["cents.py", "cart.py"])
    assert episode.fix.reasoning.text == "Now cart.py."


def test_a_patch_is_a_dead_end_only_once_it_is_replaced(remember):
    session = Codex()
    session.run("pytest", failed(), 1)
    session.patch("*** Update File: cart.py\n@@\n-sum(prices)\n+round(sum(prices))")
    session.run("pytest", failed(), 1)
    assert summary(remember(session).episodes()[0]) == ([(["cart.py"], False)], None)
    session.patch("*** Update File: cart.py\n@@\n-round(sum(prices))\n+sum(cents)")
    session.run("pytest", PASSED)
    assert summary(remember(session).episodes()[0]) == ([(["cart.py"], True)], ["cart.py"])


def test_a_test_that_gets_to_another_error_makes_two_episodes(remember):
    session = Claude()
    for message, name in (("no such table", "schema.py"), ("bad total", "cart.py")):
        session.run("pytest", failed(message), 1)
        session.edit(name)
    session.run("pytest", PASSED)
    found = remember(session).episodes()
    assert [summary(episode) for episode in found] == [([], ["cart.py"]), ([], ["schema.py"])]


def test_a_command_is_named_beside_the_files_of_a_fix(remember):
    session = Claude()
    session.run("pytest", failed(), 1)
    session.run("pip install babel")
    session.edit("cart.py")
    session.run("pytest", PASSED)
    memory = remember(session)
    lines = findings.episodes(memory.episodes(), memory.zone, full=False)
    assert "cart.py, pip install babel" in "\n".join(lines)


def test_edits_between_runs_of_other_tests_are_no_attempt(remember):
    session = Claude()
    session.run("pytest tests/test_cart.py", failed(), 1)
    session.run("pytest tests/test_mail.py", PASSED)
    session.edit("mail.py")
    session.run("pytest tests/test_mail.py", PASSED)
    assert [summary(episode) for episode in remember(session).episodes()] == [([], None)]


@pytest.mark.parametrize(("name", "routine"), [("cart.py", True), ("cents.py", False)])
def test_a_fault_in_lines_just_written_is_routine(remember, name, routine):
    session = Claude()
    session.edit("cart.py", "pass", "total = sum(price)")
    session.run("pytest", failed(), 1)
    session.edit(name, "total = sum(price)", "total = sum(prices)")
    session.run("pytest", PASSED)
    assert [e.routine for e in remember(session).episodes(everything=True)] == [routine]


@pytest.mark.parametrize(("said", "routine"), [("Next.", True), ("The bug is the tax.", False)])
def test_a_test_meant_to_fail_is_routine_unless_it_shows_a_bug(remember, said, routine):
    session = Claude()
    session.edit("tests/test_cart.py")
    session.say("This should fail for now.")
    session.run("pytest", failed(), 1)
    session.say(said)
    session.edit("cart.py")
    session.run("pytest", PASSED)
    assert [e.routine for e in remember(session).episodes(everything=True)] == [routine]


def test_a_merge_conflict_is_routine_once_it_is_mended(remember):
    session = Claude()
    session.run("git merge main", "CONFLICT (content): Merge conflict in cart.py", 1)
    session.edit("cart.py")
    session.run("git commit -am Merge", "[tax abc1234] Merge")
    assert [(e.status, e.routine) for e in remember(session).episodes(everything=True)] == [
        ("resolved", True)
    ]


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("", "Found it! There is a helper for rounding."),
        ("FAILED tests/test_mail.py::test_send", "The problem is the missing mailbox."),
    ],
)
def test_a_sentence_that_may_be_about_something_else_is_no_cause(remember, other, said):
    session = Claude()
    session.run("pytest tests/test_cart.py", failed(), 1)
    if other:
        session.run("pytest tests/test_mail.py", other, 1)
    session.say(said)
    session.edit("cart.py")
    session.run("pytest tests/test_cart.py", PASSED)
    (episode,) = remember(session).episodes(status="resolved")
    assert episode.cause is None


def test_a_program_run_with_other_arguments_resolves_nothing(remember):
    session = Claude()
    session.run("./sync https://a.example/shop", "fatal: authentication required", 1)
    session.edit("sync.py")
    session.run("./sync https://b.example/blog", "done")
    assert [e.status for e in remember(session).episodes(everything=True)] == ["open"]


def test_tests_do_not_vouch_for_an_error_that_the_user_met_elsewhere(remember):
    session = Claude()
    session.user("$ ./sync\nerror: object b445d7947a not found")
    session.edit("sync.py")
    session.run("pytest", PASSED)
    assert [e.status for e in remember(session).episodes(everything=True)] == ["closed"]
    session.user("$ ./sync\nerror: object 1dd3ab0ff5 not found")
    assert [e.status for e in remember(session).episodes(everything=True)] == ["open"]


@pytest.mark.parametrize(("said", "count"), [("Still not sure how.", 0), ("Still broken.", 1)])
def test_still_alone_is_no_complaint(remember, said, count):
    session = Claude()
    session.user(said)
    assert len(remember(session).episodes()) == count


def test_a_go_tests_log_is_not_its_error():
    log = "Error: on purpose\n--- FAIL: TestCart (0.1s)\n    cart_test.go:5: Phase 1\n"
    lines = outcomes.error_lines(f"{log}    cart_test.go:9: got 3, want 4\nFAIL")
    assert lines == ["--- FAIL: TestCart (0.1s)", "cart_test.go:9: got 3, want 4"]
