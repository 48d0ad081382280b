from datetime import timedelta

import pytest
from scripted_sessions import CWD, START, Claude

from everlog.errors import NotFound

PULL = "https://github.com/acme/shop/pull/7"


@pytest.fixture
def memory(remember):
    session, other = Claude(), Claude("other", START + timedelta(days=1), "/work/My-Blog")
    session.user("add refunds")
    session.call("ExitPlanMode", {"plan": "# Refunds\n1. Model"})
    todos = [{"content": "Model", "status": "completed"}, {"content": "API", "status": "pending"}]
    session.call("TodoWrite", {"todos": todos})
    session.write("refund.py", "a")
    session.edit("refund.py")
    session.run("git commit -am Refunds", "[main abc1234] Refunds\n 1 file changed")
    session.run("cd /tmp/try && git commit -m x", "[main 7777777] x\n 1 file changed")
    session.run("gh pr create --fill", PULL)
    session.run("pytest", "FAILED test_refund.py::test_twice", 1)
    session.say("One test is left.")
    other.user("write a post")
    return remember(session, other)


def test_status_says_where_the_project_in_a_folder_stands(memory):
    status = memory.status(cwd=f"{CWD}/src")
    assert (status.project, status.branch.text) == ("shop", "main")
    assert [commit.hash for commit in status.commits] == ["abc1234"]
    assert [item.text for item in status.pull_requests] == [PULL]
    assert [e.error for e in status.open_episodes] == ["FAILED test_refund.py::test_twice"]
    assert (status.plan.text, status.todo.text) == ("# Refunds\n1. Model", "[x] Model\n[ ] API")
    assert [(file.path, file.changes) for file in status.files] == [(f"{CWD}/refund.py", 2)]
    assert [record.text for record in status.exchange] == ["add refunds", "One test is left."]
    assert memory.show(status.todo.id).record.tool == "TodoWrite"


def test_status_as_of_a_past_moment_knows_nothing_later(memory):
    status = memory.status("shop", now=START + timedelta(seconds=35))
    assert status.plan
    assert not (status.todo or status.commits or status.files or status.open_episodes)
    assert [record.text for record in status.exchange] == ["add refunds"]
    assert memory.status("shop", now=START).active is None


@pytest.mark.parametrize("name", ["My-Blog", "my blog", "blog", "myblgo", "/work/My-Blog/posts"])
def test_a_project_is_named_loosely(memory, name):
    assert memory.status(name).project == "My-Blog"


def test_status_names_the_clone_that_was_used_last(remember, tmp_path):
    for day, name in enumerate(["shop-trial", "shop"]):
        git = tmp_path / name / ".git"
        git.mkdir(parents=True)
        (git / "config").write_text('[remote "origin"]\n\turl = https://example.com/acme/shop\n')
        session = Claude(name, START + timedelta(days=day), str(git.parent))
        session.user("add refunds")
        memory = remember(session)
    assert memory.status("shop-trial").root == (tmp_path / "shop").as_posix()
    assert memory.status("shop", now=START + timedelta(hours=1)).root.endswith("shop-trial")


def test_an_unknown_project_or_folder_is_an_error(memory):
    with pytest.raises(NotFound, match="No project is called"):
        memory.status("kernel")
    with pytest.raises(NotFound, match="name a project"):
        memory.status(cwd="/elsewhere")


def test_tasks_changed_one_by_one_make_up_the_list(remember):
    session = Claude()
    for id, subject in enumerate(["Model", "API", "Docs"], 1):
        session.call("TaskCreate", {}, details={"task": {"id": str(id), "subject": subject}})
        remember(session)
    for id, status in (("1", "completed"), ("2", "in_progress"), ("3", "deleted")):
        session.call("TaskUpdate", {}, details={"taskId": id, "statusChange": {"to": status}})
    assert remember(session).status("shop").todo.text == "[x] Model\n[~] API"


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("cd /tmp/x && git commit -m New && cd /work/shop && git status", "New", 0, "2 1"),
        ('cd "$(mktemp -d)" && git init && git commit -m New', "New", 0, "2 1"),
        ("git -C $TRIAL commit -m New", "New", 0, "2 1"),
        ("git init trial && cd trial && git commit -m New", "New", 0, "2 1"),
        ("./try-hooks.sh", "New", 0, "2 1"),
        ("cd src && git commit -m New", "New", 0, "3 2 1"),
        ("git commit --amend -m New", "New", 0, "3 1"),
        ("git commit --amend --no-edit", None, 0, "? 1"),
        ("git commit --amend -m New", None, 0, "1"),
        ("git commit --amend -m New", None, 1, "2 1"),
        ("cd /tmp/x && git commit --amend -m New", "New", 0, "2 1"),
        ("git reset --soft HEAD~2 && git commit -m New", "New", 0, "3"),
        ("git rebase origin/main", None, 0, "? ?"),
        ("git reset HEAD~1 -- a.py", None, 0, "2 1"),
    ],
)
def test_status_lists_only_commits_that_the_project_kept(remember, command, output, code, expected):
    session = Claude()
    session.user("ship it")
    session.run("git commit -m One", "[main 1111111] One\n 1 file changed")
    session.run("git commit -m Two", "[main 2222222] Two\n 1 file changed")
    session.run(command, f"[main 3333333] {output}\n 1 file changed" if output else "", code)
    listed = remember(session).status("shop").commits
    assert " ".join((commit.hash or "?")[0] for commit in listed) == expected
