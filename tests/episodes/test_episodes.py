import subprocess
import sys
from datetime import timedelta

import pytest
from scripted_sessions import ERROR, FAILED, PASSED, START, Claude, Codex, debugging

from everlog.episodes import episodes, signatures
from everlog.errors import BadInput
from everlog.views import error_view, files, known_errors


def test_a_failure_is_linked_to_its_dead_end_its_fix_and_the_check(remember):
    (episode,) = remember(debugging()).episodes()
    (attempt,), fix = episode.attempts, episode.fix
    assert (episode.status, episode.problem.text) == ("resolved", f"Exit code 1\n{FAILED}")
    assert ERROR in episode.error
    assert (attempt.dead_end, attempt.reasoning.text) == (True, "Perhaps the secret is stale.")
    assert episodes.changed_files(attempt) == ["config.py"]
    assert [episodes.change_text(c) for c in fix.changes] == ["@@\n-dumps(body)\n+raw\n"]
    assert fix.outcome.text == PASSED


def test_an_episode_is_open_until_its_check_passes(remember):
    session = debugging()
    memory = remember(session)
    (then,) = memory.episodes(now=session.now - timedelta(seconds=1), status="open")
    assert (then.fix, then.attempts[-1].outcome) == (None, None)
    assert memory.episodes(status="open") == memory.episodes(now=START) == []


def test_any_of_its_records_or_words_leads_to_an_episode(remember):
    memory = remember(debugging())
    (episode,) = memory.episodes("RAW signature")
    fix, prompt = episode.fix, memory.search("make the webhook").hits[0]
    found = memory.episodes_of([fix.reasoning.id, fix.changes[0].id, prompt.id])
    assert found == {fix.reasoning.id: episode, fix.changes[0].id: episode}
    assert memory.episodes(fix.outcome.id[:12]) == [episode]
    assert memory.episodes("raw cabbage") == []


def test_ingest_in_pieces_gives_the_same_episodes(remember):
    session = debugging()
    lines = session.lines
    for end in range(1, len(lines) + 1):
        session.lines = lines[:end]
        memory = remember(session)
    piecewise = memory.episodes()
    memory.rebuild()
    assert piecewise == memory.episodes() != []


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("grep -rn missing src", "", 1),
        ("cat old.log", FAILED, 0),
        ("git diff --exit-code", "+x", 1),
        ("python -c 'import yaml'", "ModuleNotFoundError: No module named 'yaml'", 1),
        ("go test -v ./...", "    a.go:3:1: logged on purpose\nPASS\nok  shop 0.1s", 0),
        ("pytest", "", 130),
        ("ls $(go env GOPATH)/pkg", "No such file or directory", 1),
    ],
)
def test_what_is_no_problem_opens_no_episode(remember, command, output, code):
    session = Claude()
    session.user("Run it, and if it fails, tell me.")
    session.run(command, output, code)
    assert remember(session).episodes() == []


def test_a_failure_that_passes_by_itself_is_no_episode(remember):
    session = Claude()
    session.run("pytest", FAILED, 1)
    session.run("pytest", PASSED)
    assert remember(session).episodes() == []


def test_a_command_can_be_the_fix(remember):
    session = Codex()
    session.run("npm test", "Error: Cannot find module 'left-pad'", 1)
    session.run("npm install left-pad")
    session.run("npm test", "ok")
    session.run("go build ./...", "go: cannot find main module", 1)
    session.run("cd core && go build ./...")
    found = remember(session).episodes(everything=True)
    assert [episode.routine for episode in found] == [True, False]
    fixes = [episodes.change_text(episode.fix.changes[0]) for episode in found]
    assert fixes == ["$ cd core && go build ./...\n", "$ npm install left-pad\n"]


def test_the_users_word_opens_reopens_and_closes_an_episode(remember):
    session = Claude()
    session.user("The login button doesn't work on Safari")
    session.edit("login.css")
    session.run("npm test", "ok")
    session.user("Still broken.")
    session.run("git checkout login.css")
    session.edit("login.js")
    session.user("That fixed it, thanks")
    (episode,) = remember(session).episodes()
    assert (episode.command, episode.attempts[0].outcome.text) == (None, "Still broken.")
    assert episode.attempts[0].dead_end
    assert episodes.changed_files(episode.fix) == ["login.js"]


def test_a_later_session_in_the_same_folder_can_resolve_an_episode(remember):
    first, later = Claude("first"), Claude("later", START + timedelta(days=2))
    elsewhere = Claude("elsewhere", START + timedelta(days=1), "/work/blog")
    first.run("pytest", FAILED, 1)
    elsewhere.run("pytest", PASSED)
    assert remember(first, elsewhere).episodes()[0].status == "open"
    later.run("pytest", FAILED, 1)
    later.edit("hook.py")
    later.run("pytest", PASSED)
    (episode,) = remember(later).episodes(session="first")
    assert episodes.changed_files(episode.fix) == ["hook.py"]


def test_an_error_is_found_among_a_compilers_colour_codes(remember):
    session = Claude()
    session.run("make build | tail", "\x1b[01m\x1b[Kmain.c:3:5:\x1b[m\x1b[K error: no such type")
    assert [e.error for e in remember(session).episodes()] == ["main.c:3:5: error: no such type"]


def test_the_start_of_several_ids_is_refused(remember):
    memory = remember(debugging())
    memory._home.index.rows("UPDATE records SET id = 'abcdef' || id")
    with pytest.raises(BadInput, match="Several ids"):
        memory.episodes("abcdef")


def test_the_problem_and_the_fix_each_have_a_passage_to_embed(remember):
    (_, problem), (_, fix) = episodes.passages(remember(debugging())._home.index, [1])
    assert ERROR in problem
    assert "hook.py\nSign the raw body." in fix


def test_a_prompt_with_a_known_error_gets_two_lines_that_quote_no_output(remember):
    memory = remember(debugging())
    prompt = "why this?\n/srv/app/hook.py:88 ValueError: signature mismatch for order 4711"
    assert known_errors.match(memory.home, prompt) is None
    assert error_view.prepare(memory._home)
    first, second = known_errors.match(memory.home, prompt).splitlines()
    assert "2025-05-13 in shop; it was fixed in hook.py after 1 other attempt" in first
    assert memory.episodes()[0].id[:12] in second
    assert "mismatch" not in first + second
    assert known_errors.match(memory.home, prompt, session="one") is None
    assert known_errors.match(memory.home, "ValueError: no such order") is None


def test_the_view_of_errors_holds_no_secret(remember):
    session, key = Claude(), "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    session.run("./deploy.sh", f"fatal: the server does not accept the token {key}", 1)
    memory = remember(session)
    error_view.prepare(memory._home)
    assert key.lower() not in (memory.home / files.KNOWN_ERRORS).read_text().lower()


def test_matching_errors_loads_only_what_every_hook_loads():
    code = "import sys, everlog.views.files; before = set(sys.modules)\n"
    code += "import everlog.views.known_errors; print(*set(sys.modules) - before)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(loaded) == {"everlog.views.known_errors", "everlog.episodes", signatures.__name__}
