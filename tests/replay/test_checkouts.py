"""A file has one history across a repository's clones and worktrees."""

import subprocess
from datetime import timedelta

import pytest
from scripted_sessions import CWD, START, Claude

from everlog.errors import NotFound

TEXT = "".join(f"line {n}\n" for n in range(1, 11))
EDITED = TEXT.replace("line 3", "three")
LATER = START + timedelta(hours=1)
APP = "src/app.py"


def answer(state):
    return state.status, state.content


def two_checkouts(main=CWD, other=f"{CWD}/.worktrees/ann/fix", there=TEXT, originals=True):
    first = Claude("main", cwd=str(main))
    first.write(APP, TEXT)
    second = Claude("fix", LATER, str(other), files={APP: there}, originals=originals)
    second.edit(APP, "line 3", "three")
    return first, second


def clone(folder):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text('[remote "origin"]\n\turl = https://example.com/us/shop\n')
    return folder


@pytest.mark.parametrize("kind", [".worktrees/ann/fix", ".claude/worktrees/a", "clone", "beside"])
def test_the_changes_in_all_checkouts_are_one_history(remember, tmp_path, kind):
    main = clone(tmp_path / "shop")
    other = main / kind if "/" in kind else tmp_path / "shop-issue-90"
    if kind == "clone":
        clone(other)
    elif kind == "beside":
        (main / ".git/worktrees/w").mkdir(parents=True)
        (main / ".git/worktrees/w/commondir").write_text("../..\n")
        other.mkdir()
        (other / ".git").write_text(f"gitdir: {main}/.git/worktrees/w\n")
    memory = remember(*two_checkouts(main, other))

    for where in ({}, {"cwd": main}, {"cwd": other}, {"project": "shop"}):
        changes = memory.history(APP, **where).changes
        assert [c.path for c in changes] == [f"{other}/{APP}", f"{main}/{APP}"]
    assert answer(memory.replay(APP, project="shop")) == ("exact", EDITED)
    assert answer(memory.replay(APP, changes[1].id, cwd=other)) == ("exact", TEXT)
    assert [(file.relative, file.changes) for file in memory.files()] == [(APP, 2)]
    assert len(memory.file_story(f"{main}/{APP}").changes) == 2


def test_an_edit_in_one_checkout_does_not_change_another(remember):
    memory = remember(*two_checkouts())

    state = memory.replay(APP, cwd=CWD)
    assert answer(state) == ("exact", TEXT)
    assert ".worktrees/ann/fix/src/app.py was seen later" in state.notices[0]


def test_what_rests_on_another_checkout_is_never_exact(remember):
    memory = remember(*two_checkouts(there=TEXT + "only here\n", originals=False))

    state = memory.replay(APP, project="shop")
    assert answer(state) == ("inferred", EDITED)
    assert f"starts from the copy at {CWD}/{APP}" in state.notices[0]
    assert memory.replay(f"{CWD}/.worktrees/new/{APP}", at=LATER).status == "inferred"


def test_a_line_is_traced_to_the_checkout_that_wrote_it(remember):
    first, second = two_checkouts()
    merged = Claude("merged", LATER + timedelta(hours=1), files={APP: EDITED})
    merged.read(APP)

    [change] = remember(first, second, merged).history(APP, line=3, cwd=CWD).changes
    assert change.session == "fix"


def test_a_project_tells_files_of_one_name_apart(remember):
    blog = Claude("blog", cwd="/work/blog")
    blog.write(APP, "blog\n")
    blog.write(f"old/{APP}", "old\n")
    memory = remember(blog, *two_checkouts())

    assert memory.replay(APP, project="blog", cwd=CWD).content == "blog\n"
    assert "read as blog" in memory.replay(APP, project="blogg").notices[0]
    with pytest.raises(NotFound):
        memory.replay(APP, project="kitchen")


@pytest.mark.parametrize("typed", ["src/ap.py", "lib/app.py", "App.py", "app"])
def test_a_near_miss_suggests_names(remember, typed):
    memory = remember(*two_checkouts())

    assert memory.replay(typed, cwd=CWD).notices == ["Did you mean src/app.py?"]
    assert "Did you mean src/app.py?" in memory.history(typed).notices


def test_a_recorded_commit_stands_for_the_working_copy_then(remember):
    first, second = two_checkouts()
    second.run("git commit -am Three", "[fix a1b2c3d] Three\n 1 file changed")
    second.edit(APP, "line 4", "four")
    memory = remember(first, second)

    for hash in ("a1b2c3d", "a1b2c3d" + "0" * 33):
        assert answer(memory.replay(APP, hash, cwd=CWD)) == ("inferred", EDITED)
    assert len(memory.history(APP, "a1b2c3d").changes) == 2
    assert "+four" in memory.diff(APP, "a1b2c3d").diff
    with pytest.raises(NotFound, match="neither"):
        memory.replay(APP, "abcdef1")


def test_a_commit_comes_from_git_where_the_repository_is_at_hand(remember, tmp_path):
    (tmp_path / "shop/src").mkdir(parents=True)
    (tmp_path / "shop" / APP).write_text("committed\n")
    git = ["git", "-C", tmp_path / "shop", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    hash = subprocess.check_output([*git, "rev-parse", "--short", "HEAD"], text=True)
    memory = remember(*two_checkouts(tmp_path / "shop", tmp_path / "shop/.worktrees/gone"))

    assert answer(memory.replay(APP, hash, project="shop")) == ("exact", "committed\n")
