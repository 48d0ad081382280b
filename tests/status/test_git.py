import pytest
from scripted_sessions import Claude, Codex

PULL = "https://github.com/acme/shop/pull/7"


def on_branch(name):
    session = Codex()
    session.lines[0]["payload"]["git"] = {"branch": name}
    return session


def commit(session, hash, subject, branch="main"):
    session.run(f"git commit -am '{subject}'", f"[{branch} {hash}] {subject}\n 1 file changed")


@pytest.mark.parametrize(
    ("command", "output", "code", "branch"),
    [
        ("git switch main && git branch -D old", "Switched to branch 'main'", 0, "main"),
        ("git checkout -q -b new", "", 0, "new"),
        ("git branch -m new", "", 0, "new"),
        ("git status", "On branch other", 0, "other"),
        ("git switch new", "fatal: invalid reference: new", 128, "old"),
        ("git checkout app.py", "Updated 1 path from the index", 0, "old"),
        ("cd ../blog && git switch new", "Switched to branch 'new'", 0, "old"),
        ("git checkout abc1234", "Note: switching to 'abc1234'.", 0, None),
        ("git branch -D old", "Deleted branch old (was 1234567).", 0, None),
    ],
)
def test_the_branch_follows_what_git_says(remember, command, output, code, branch):
    session = on_branch("old")
    session.run(command, output, code)
    found = remember(session).status("shop").branch
    assert (found and found.text) == branch


def test_a_commit_is_found_by_the_hash_that_a_rebase_gave_it(remember):
    session = Claude()
    commit(session, "1111111", "Add tax")
    commit(session, "2222222", "Fix docs")
    pushed = "Successfully rebased and updated refs/heads/main.\n   c14c42f..bbbbbbb  main -> main"
    session.run("git pull --rebase && git push", pushed)
    session.run("git log --oneline", "aaaaaaa Add tax\nc14c42f Somebody else's")
    memory = remember(session)
    assert [(c.hash, c.rebased) for c in memory.commits("bbbbbbb0")] == [("2222222", "bbbbbbb")]
    assert [c.hash for c in memory.commits("aaaa")] == ["1111111"]
    assert memory.commits("c14c42f") == []


def test_a_pull_request_has_its_title_its_last_state_and_its_commits(remember):
    session = on_branch("main")
    commit(session, "1111111", "Mention #70")
    session.run("git switch -c tax", "Switched to a new branch 'tax'")
    commit(session, "2222222", "Add tax", "tax")
    session.run("gh pr create --title 'Charge tax' --body x", PULL)
    session.run("gh pr view 8", "title:\tAnother\nstate:\tCLOSED\nnumber:\t8")

    def state():
        (pull,) = remember(session).status("shop").pull_requests
        assert (pull.text, pull.number, pull.title) == (PULL, 7, "Charge tax")
        return pull.state

    session.run("gh pr merge 7 --auto")
    session.run("gh pr merge", "not mergeable", 1)
    assert state() == "open"
    session.run("gh pr merge --squash")
    assert state() == "merged"
    session.run("gh pr view 7 --json state", '{"state":"CLOSED"}')
    assert state() == "closed"
    for query in ("#7", "PR 7", PULL):
        assert [c.hash for c in remember().commits(query)] == ["2222222"]
