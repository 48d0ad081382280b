"""An episode says no more than the record shows."""

import json
from datetime import timedelta

import pytest
from click.testing import CliRunner
from scripted_sessions import START, Claude, Codex

from everlog.cli import findings
from everlog.cli.app import everlog
from everlog.episodes.episodes import changed_files
from everlog.errors import BadInput, NotFound

FAILED = "E   ValueError: bad total\nFAILED tests/test_cart.py::test_total\n1 failed in 0.1s"
PASSED = "3 passed in 0.1s"


def attempted(command="pytest", output=FAILED):
    session = Claude()
    session.run(command, output, 1)
    session.edit("cart.py")
    return session


def go_failure(test):
    return f"--- FAIL: {test} (0.0s)\n    cart_test.go:9: wrong\nFAIL\nFAIL\tshop/cart\t0.2s"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail -1", "see the report in out/"),
        ("pytest; echo done", "done"),
        ("pytest | grep Error", ""),
        ("pytest", "no tests ran in 0.01s"),
        ("pytest -k shipping", PASSED),
    ],
)
def test_a_run_that_does_not_show_success_resolves_nothing(remember, command, output):
    session = attempted()
    session.run(command, output)
    assert [episode.status for episode in remember(session).episodes()] == ["open"]


def test_a_run_resolves_only_the_tests_that_it_turns_on(remember):
    session = attempted("DOCKER=1 go test ./cart", go_failure("TestTotal"))
    session.run("go test ./cart", "ok  \tshop/cart\t0.2s")
    assert remember(session).episodes()[0].status == "open"
    session.run("DOCKER=1 go test ./cart -run TestTotal", "ok  \tshop/cart\t0.2s")
    assert remember(session).episodes()[0].status == "resolved"


def test_an_episode_ends_with_its_error_and_is_resolved_once_the_check_passes(remember):
    session = attempted("go test ./...", go_failure("TestTotal"))
    session.run("go test ./...", go_failure("TestTax"), 1)
    assert [e.status for e in remember(session).episodes(everything=True)] == ["open", "closed"]
    session.edit("tax.go")
    session.run("go test ./...", "ok  \tshop/cart\t0.2s")
    found = remember(session).episodes()
    assert [(changed_files(e.fix), e.attempts) for e in found] == [
        (["tax.go"], []),
        (["cart.py"], []),
    ]


@pytest.mark.parametrize(
    ("said", "resolved"),
    [
        ("Last month it worked, now I get an empty file", False),
        ("it worked before", False),
        ("It works now, but only for one day", False),
        ("Is it fixed now?", False),
        ("Great, that worked. Now the footer.", True),
        ("the export works now", True),
    ],
)
def test_only_a_plain_confirmation_resolves_a_complaint(remember, said, resolved):
    session = Claude()
    session.user("Hello. The export is broken on Mondays.")
    session.edit("export.py")
    session.user(said)
    (episode,) = remember(session).episodes(everything=True)
    assert (episode.title, bool(episode.fix)) == ("The export is broken on Mondays.", resolved)


def test_without_a_change_nothing_is_resolved(remember):
    session = Claude()
    session.user("The export is broken")
    session.user("It works now")
    memory = remember(session)
    assert memory.episodes() == []
    assert [e.closed_by.text for e in memory.episodes(status="closed")] == ["It works now"]


def test_a_formatter_mends_a_complaint_about_lint(remember):
    session = Claude()
    session.user("lint is failing")
    session.run("gofmt -w -s a.go")
    session.run("golangci-lint run ./...", "0 issues.")
    assert [episode.status for episode in remember(session).episodes()] == ["resolved"]


def test_a_complaint_and_the_failure_that_shows_it_are_one_episode(remember):
    session = Claude()
    session.user("the tests are failing")
    session.run("pytest", FAILED, 1)
    session.edit("cart.py")
    session.run("pytest", PASSED)
    (episode,) = remember(session).episodes()
    assert episode.title == "FAILED tests/test_cart.py::test_total"


def test_a_commit_closes_a_problem_and_proves_no_fix(remember):
    session = attempted()
    session.run("git commit -am Total", "[main abc1234] Total\n 1 file changed")
    memory = remember(session)
    assert memory.status("shop").open_episodes == []
    assert [(e.status, e.fix) for e in memory.episodes(everything=True)] == [("closed", None)]


def test_routine_slips_are_listed_only_when_asked_for(remember):
    session = Codex()
    session.run("ruff check", "cart.py:1:8: F401 `os` imported but unused", 1)
    session.patch("*** Update File: cart.py\n@@\n-import os")
    session.run("ruff check", "All checks passed!")
    session.run("timeout 30 ./wait-for-server", "", 124)
    session.run("go test ./...", "panic: listen tcp6 [::1]:0: bind: operation not permitted", 1)
    memory = remember(session)
    assert memory.episodes() == memory.status("shop").open_episodes == []
    assert [episode.routine for episode in memory.episodes(everything=True)] == [True] * 3


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("Let me look.", "Fixed. Tax was added twice. All pass.", "Tax was added twice."),
        ("It fails because tax is added twice.", "Done.", "It fails because tax is added twice."),
        ("The problem is probably the tax.", "The issue is fixed, and all tests pass.", None),
    ],
)
def test_a_solved_problem_quotes_the_cause_that_the_assistant_stated(
    remember, before, after, cause
):
    session = Claude()
    session.run("pytest", FAILED, 1)
    session.say("The cause is the rounding of cents.")
    session.edit("cents.py")
    session.run("pytest", FAILED, 1)
    session.say(before)
    session.edit("cart.py")
    session.run("pytest", PASSED)
    session.say(after)
    memory = remember(session)
    (episode,) = memory.episodes()
    assert (episode.cause and episode.cause.text) == cause
    assert not cause or cause in memory.show(episode.cause.id).record.text


def test_a_fix_on_another_day_is_dated(remember):
    session = Claude()
    session.run("pytest", FAILED, 1)
    session.now += timedelta(days=2)
    session.edit("cart.py")
    session.run("pytest", PASSED)
    memory = remember(session)
    lines = findings.episodes(memory.episodes(), memory.zone, full=False)
    assert "cart.py (Thu 2025-05-15)" in "\n".join(lines)


def test_an_episode_closed_by_command_stays_closed_until_it_is_opened_again(remember):
    memory = remember(attempted())
    (episode,) = memory.episodes()
    words = ["episodes", episode.id[:8], "--close", "--reason", "Dropped the cart.", "--json"]
    printed = CliRunner().invoke(everlog, ["--home", str(memory.home), *words]).stdout
    assert json.loads(printed)[0]["closed_by"]["text"] == "Dropped the cart."
    memory.rebuild()
    assert memory.episodes() == memory.status("shop").open_episodes == memory.marks() == []
    assert memory.episodes(now=START + timedelta(days=1))[0].status == "open"
    assert memory.close_episode(episode.id, reopen=True).status == "open"


def test_only_an_episode_without_a_fix_can_be_closed(remember):
    session = attempted()
    session.user("go on")
    session.run("pytest", PASSED)
    memory = remember(session)
    with pytest.raises(BadInput, match="resolved"):
        memory.close_episode(memory.episodes()[0].id)
    with pytest.raises(NotFound, match="no episode"):
        memory.close_episode(memory.search("go on").hits[0].id)
