from datetime import timedelta

import pytest
from scripted_sessions import START, Claude

from everlog import Memory

FAILED = "--- FAIL: TestSync (0.1s)"


@pytest.fixture
def memory(tmp_path):
    one, two = Claude("one"), Claude("two", START + timedelta(days=40))
    other = Claude("three", START + timedelta(days=41), cwd="/work/blog")
    one.user("Get the integration tests green.")
    one.run("cat integration_test.go", "package sync")
    one.run("go test -tags=integration ./...", "ok  \tshop\t1.0s")
    one.run("go test -tags=integration ./... 2>&1 | tail -5", "ok  \tshop\t1.1s")
    one.run("git commit -m 'Mend the integration tests'", "[main abc1234] Mend")
    one.run("ruff check .", "All checks passed!")
    two.user("Once more, please.")
    two.run("cd api && go test -tags=integration ./sync -v", "ok  \tshop\t0.4s")
    two.run("go test -tags=integration ./sync -race | tail", FAILED)
    two.call("Bash", {"command": "./ship.sh eu", "description": "Deploy to staging"})
    other.run("npm run lint", "0 problems")
    with Memory(tmp_path / "home", timezone="UTC") as opened:
        opened.ingest([session.save(tmp_path) for session in (one, two, other)])
        yield opened


def test_variants_count_as_one_command_with_the_last_form_that_worked(memory):
    (found,) = memory.commands("how do we run the integration tests")
    assert (found.name, found.tally) == ("go test", "4 runs in 2 sessions, 3 succeeded, 1 failed")
    assert found.last_success.command == "cd api && go test -tags=integration ./sync -v"
    assert found.usual.command.startswith("go test -tags=integration ./...")
    assert (found.last.outcome, found.last.output) == ("failed", [FAILED])


def test_a_look_at_a_file_is_listed_only_on_request(memory):
    assert "cat" not in [one.name for one in memory.commands("integration")]
    assert "cat" in [one.name for one in memory.commands("integration", looks=True)]
    assert memory.commands("cat integration")[0].name == "cat"


def test_a_command_is_found_by_its_description_or_its_kind(memory):
    assert [one.last.command for one in memory.commands("deployment")] == ["./ship.sh eu"]
    assert {one.name for one in memory.commands("linter")} == {"ruff check", "npm run lint"}
    assert memory.commands("helm") == []


def test_project_and_time_narrow_the_runs(memory):
    assert [one.name for one in memory.commands("lint", project="blog")] == ["npm run lint"]
    later = START + timedelta(days=41)
    assert memory.commands("integration", until=START + timedelta(days=1))[0].runs == 2
    assert memory.commands("integration in the last 5 days", now=later)[0].runs == 2


def test_a_hit_gives_its_command_whole_with_the_outcome(memory):
    (call,) = memory.recall("race", mode="words", type="action").hits
    (output,) = memory.recall("TestSync", mode="words", type="result").hits
    assert call.run == output.run
    assert (call.run.command, call.run.outcome) == (
        "go test -tags=integration ./sync -race | tail",
        "failed",
    )


def test_hits_are_grouped_by_their_prompt_and_one_is_the_best(memory):
    answer = memory.recall("integration", mode="words", limit=20)
    first, second = answer.exchanges
    assert {hit.exchange for hit in first} == {first[0].id}
    assert {hit.prompt for hit in second} == {"Once more, please."}
    top = memory.recall("integration", mode="words", order="rank").hits[0]
    assert [hit.id for hit in answer.hits if hit.best] == [top.id]
    assert not any(hit.best for hit in memory.recall("integration", mode="words", offset=1).hits)
