from datetime import timedelta

import pytest
from scripted_sessions import START, Claude, Codex, Gemini

STAT = "\n 1 file changed, 1 insertion(+)\n"
MADE = f"[main abc1234] Fix it{STAT}"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("git add -A && git commit -m 'Fix it' && git push", "Fix it"),
        ('git -C "/a b" commit -am "Fix it" -m "\\"a\\"; b | c"', 'Fix it\n\n"a"; b | c'),
        ("git commit -m \"$(cat <<'EOF'\nFix it\n\nIt's \"(a)\nEOF\n)\"", "Fix it\n\nIt's \"(a)"),
        ("git commit -F - <<EOF\nFix it\n\nBecause.\nEOF\ngit status", "Fix it\n\nBecause."),
        ("bash -lc 'cd x; A=1 git commit --message=\"Fix it\"'", "Fix it"),
        ("git commit --no-edit", "Fix it"),
        ('git commit -m "$MESSAGE"', "Fix it"),
        ("./release.sh", "Fix it"),
    ],
)
def test_a_commit_is_found_however_it_was_typed(remember, command, message):
    session = Claude()
    session.user("ship it")
    session.run(command, MADE)
    (commit,) = remember(session).commits()
    assert (commit.hash, commit.branch, commit.message) == ("abc1234", "main", message)
    assert (commit.session, commit.prompt.text) == ("one", "ship it")


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("git log --oneline", "abc1234 Fix it\n", 0),
        ("git log -1 --format='[main %h] %s' --shortstat", MADE, 0),
        ("cat session.log | grep -A1 main", MADE, 0),
        ("echo 'git commit -m x'", "git commit -m x\n", 0),
        ("cat > notes <<EOF\ngit commit -q -m x\nEOF", "", 0),
        ("git commit -m 'Fix it'", "nothing to commit, working tree clean\n", 1),
        ("git commit -m 'Fix it' 2>&1 | tail -1", "hook failed\n", 0),
        ("git commit -qm 'Fix it'; git status -s", " M app.py\n", 0),
    ],
)
def test_what_only_looks_like_a_commit_is_none(remember, command, output, code):
    session = Claude()
    session.run(command, output, code)
    assert remember(session).commits() == []


def test_each_commit_of_a_chain_counts_even_if_the_push_fails(remember):
    session = Claude()
    output = f"[main (root-commit) 1111111] One{STAT}[main 2222222] Two{STAT}! [rejected]"
    session.run("git commit -m One && git commit --amend -m Two && git push", output, 1)
    found = remember(session).commits()
    assert [(c.hash, c.operation) for c in found] == [("2222222", "amend"), ("1111111", "commit")]


def test_a_quiet_commit_takes_its_hash_from_the_log_that_follows(remember):
    session = Claude()
    session.run("git commit -qm 'Fix it'; git log --oneline -2", "abc1234 Fix it\n9999999 Older\n")
    assert [commit.hash for commit in remember(session).commits()] == ["abc1234"]


def test_commits_of_every_client_are_found_by_hash_words_project_and_time(remember):
    codex, gemini = Codex("codex"), Gemini("gemini", START + timedelta(days=2))
    waiting = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n"
    codex.call("exec_command", {"cmd": "git commit -m 'Fix it'"}, waiting)
    codex.call("write_stdin", {"session_id": 7, "chars": ""}, codex.ended(MADE))
    codex.run("git push origin main")
    said = f"Output: [dev 7654321] Add tests{STAT}"
    gemini.call("run_shell_command", {"command": "git commit -m 'Add tests'"}, said)
    memory = remember(codex, gemini)

    def hashes(*query, **filters):
        return [commit.hash for commit in memory.commits(*query, **filters)]

    assert hashes() == ["7654321", "abc1234"]
    assert hashes("abc1") == hashes("ABC1234" + "0" * 33) == hashes(project="shop") == ["abc1234"]
    assert hashes("TESTS add") == hashes(since="2025-05-14") == ["7654321"]
    assert memory.commits("push", everything=True)[0].message == "git push origin main"


@pytest.mark.parametrize("label", ["Output", "Command: x\nDirectory: (root)\nStdout"])
def test_the_first_line_of_output_counts_behind_the_label_that_gemini_gives_it(remember, label):
    session = Gemini()
    for command, output in (
        ("pytest | tail", "FAILED test_a.py::test_x"),
        ("git commit -m one", "[main abc1234] one"),
    ):
        session.call("run_shell_command", {"command": command}, f"{label}: {output}")
    memory = remember(session)
    assert [commit.hash for commit in memory.commits()] == ["abc1234"]
    assert [episode.error for episode in memory.episodes()] == ["FAILED test_a.py::test_x"]
