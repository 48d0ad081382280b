from datetime import timedelta

import pytest
from scripted_sessions import CWD, ERROR, FAILED, PASSED, START, Claude, debugging

from everlog import stores
from everlog.episodes import episodes
from everlog.hooks import hint
from everlog.views import error_view, files
from everlog.views.solved import Failure

MISSING = "zsh:1: command not found: cargo"
BLOCKED = "panic: failed to listen on port 5432: bind: operation not permitted"


@pytest.fixture
def learn(remember):
    def learnt(*sessions):
        memory = remember(*sessions)
        error_view.prepare(memory._home)
        return memory

    return learnt


def told(memory, command, output, session="new", cwd=CWD):
    said = hint.answer(memory.home, "claude-code", Failure(command, output, cwd, session))
    return said.splitlines()[1:-1] if said else None


def ran(*runs, name="one", start=START):
    session = Claude(name, start)
    session.user("carry on")
    for run in runs:
        session.run(*run)
    return session


def test_a_solved_error_gets_its_fix_and_dead_end_and_no_output(learn):
    memory = learn(debugging())
    when, fix, dead_end = told(memory, "pytest -x", FAILED.replace("17", "4711"))
    assert f"2025-05-13 (`everlog episodes {memory.episodes()[0].id[:12]}`)" in when
    assert fix == "The fix: edited hook.py to have `raw`. Said before it: Sign the raw body."
    assert dead_end == "Did not help: edited config.py to have `b`"


def test_each_session_is_told_once(learn):
    memory = learn(debugging())
    assert told(memory, "pytest", FAILED)
    assert told(memory, "pytest -x", f"Exit code 1\n{FAILED}") is None
    assert told(memory, "pytest", FAILED, session="other")


def test_another_error_test_program_or_project_gets_nothing(learn):
    memory = learn(debugging())
    assert told(memory, "pytest", FAILED.replace(ERROR, "KeyError: there is no such order")) is None
    assert told(memory, "pytest", FAILED.replace("test_verify", "test_refund")) is None
    assert told(memory, "cat old.log", FAILED) is None
    assert told(memory, "pytest", FAILED, cwd="/work/blog") is None


def test_a_session_hears_of_its_own_fix_only_after_a_compaction(learn):
    session = debugging()
    memory = learn(session)
    assert told(memory, "pytest", FAILED, session="one") is None
    state = files.of_session(memory.home, "claude-code", "one")
    files.write(state, {"since": session.now.timestamp() + 1})
    assert told(memory, "pytest", FAILED, session="one")


def test_a_missing_program_is_known_in_every_project(learn):
    runs = [("cargo test", MISSING, 127), ("env A=1 cargo test", MISSING, 127)]
    memory = learn(ran(*runs, ("mise exec -- cargo test", PASSED)))
    assert told(memory, "cargo build", MISSING.replace(":1:", ":3:"), cwd="/work/blog")[1:] == [
        "This worked: `mise exec -- cargo test`",
        "Did not help: `env A=1 cargo test`",
    ]


def test_a_command_that_had_to_come_first_is_named(learn):
    error = "main.go:4:12: pattern ui: no matching files found"
    memory = learn(ran(("go build ./...", error, 1), ("cp -r web ui",), ("go build ./...",)))
    fix = told(memory, "go vet ./...", error)[1]
    assert fix == "After `cp -r web ui`, this worked: `go build ./...`"


def test_leaving_the_sandbox_counts_even_if_the_tests_then_fail(learn):
    session = ran(("pytest", BLOCKED, 1))
    call = {"command": "pytest", "dangerouslyDisableSandbox": True}
    session.call("Bash", call, f"Exit code 1\n{FAILED}", error=True)
    assert "outside the sandbox" in told(learn(session), "pytest", BLOCKED)[1]


@pytest.mark.parametrize("then", ["pytest tests/test_cart.py", "pytest --collect-only"])
def test_leaving_out_what_failed_is_no_fix(learn, then):
    output = PASSED if "cart" in then else "tests/test_hook.py::test_verify"
    assert told(learn(ran(("pytest", FAILED, 1), (then, output))), "pytest", FAILED) is None


def test_removing_a_lock_is_never_advised(learn):
    held = "fatal: Unable to create '/work/shop/.git/index.lock': File exists."
    memory = learn(ran(("git add .", held, 128), ("rm -f .git/index.lock",), ("git add .",)))
    assert told(memory, "git add .", held) is None


def test_a_hint_is_masked(learn):
    key, error = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m", "fatal: the server wants a token from you"
    cure = f"TOKEN={key} ./deploy.sh"
    memory = learn(ran(("./deploy.sh", error, 1), (cure,)))
    fix = told(memory, "./deploy.sh", error)[1]
    assert "deploy.sh" in fix and key not in fix
    assert key.encode() not in (memory.home / stores.EPISODES.path).read_bytes()


@pytest.mark.parametrize("config", ["[inject]\nenabled = false", f'[capture]\nexclude = ["{CWD}"]'])
def test_the_settings_silence_it(learn, config):
    memory = learn(debugging())
    (memory.home / "config.toml").write_text(config)
    assert told(memory, "pytest", FAILED) is None


def test_forgetting_clears_the_hints(learn):
    memory = learn(debugging())
    memory.forget(session="one")
    assert not (memory.home / stores.EPISODES.path).exists()
    error_view.prepare(memory._home)
    assert told(memory, "pytest", FAILED) is None


def test_only_changed_sessions_and_those_they_may_settle_are_followed_again(learn, remember):
    unfixed = ran(("pytest", FAILED, 1), name="open", start=START + timedelta(days=1))
    unfixed.edit("hook.py")
    memory = learn(ran(("ls",)), ran(("ls",), name="two"), unfixed)
    assert error_view.prepare(memory._home) == 0
    assert told(memory, "pytest", FAILED) is None
    remember(ran(("pytest", PASSED), name="later", start=START + timedelta(days=2)))
    assert error_view.prepare(memory._home) == 2
    assert "edited hook.py" in told(memory, "pytest", FAILED)[1]


def test_learning_that_is_stopped_carries_on(remember):
    memory = remember(debugging(), ran(("ls",), name="two"), ran(("ls",), name="three"))
    assert error_view.prepare(memory._home, stop=lambda: True) == 1
    assert error_view.prepare(memory._home) == 2
    assert told(memory, "pytest", FAILED)


def test_recall_finds_the_same_episodes_with_a_store_that_is_current_or_behind(learn, remember):
    memory = learn(ran(("ls",), name="two"))
    remember(debugging())
    behind = memory.recall("sign the raw body").episodes
    error_view.prepare(memory._home)
    assert memory.recall("sign the raw body").episodes == behind == memory.episodes()


def test_recall_follows_no_session_for_hits_outside_episodes(learn, monkeypatch):
    memory = learn(ran(("ls",)))
    monkeypatch.delattr(episodes, "containing")
    assert memory.recall("carry on").hits
