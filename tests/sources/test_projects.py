import shutil

import pytest
from sources import writers as w
from sources.writers import claude, claude_path, codex_meta, codex_says, grow, lines, uid, write

from everlog import folders
from everlog.errors import BadInput, NotFound


def repository(folder, url=None):
    write(folder / ".git/config", f'[remote "origin"]\n\turl = {url}\n'.encode() if url else b"")
    (folder / "src").mkdir()
    return folder


def worktree(main, folder):
    write(main / ".git/worktrees/w/commondir", b"../..\n")
    write(folder / ".git", f"gitdir: {main}/.git/worktrees/w\n".encode())
    return folder


def work_in(user_home, *folders):
    for n, folder in enumerate(folders):
        said = claude(n, "user", f"in {folder}", session=uid(n), cwd=folder)
        write(claude_path(user_home, uid(n)), lines(said))


def configure(memory, text):
    (memory.home / "config.toml").write_text(text)


def test_a_project_is_its_repository(memory, user_home, tmp_path):
    shop = repository(tmp_path / "a/shop", "git@example.com:us/shop.git")
    other = repository(tmp_path / "b/shop")
    work_in(user_home, shop, shop / "src", worktree(shop, tmp_path / "fix"), other)
    memory.sync()
    shutil.rmtree(tmp_path / "a")
    rollout = lines(codex_meta(cwd=shop / "src"), codex_says(1, "user", "later"))
    memory.ingest(write(tmp_path / "rollout", rollout))

    assert memory.stats().projects == {str(shop): 4, str(other): 1}
    assert {hit.project for hit in memory.timeline().hits} == {"shop"}


def test_worktrees_and_subfolders_join_without_the_repository_at_hand(memory, user_home):
    inside = ["/x/cli/.worktrees/1", "/x/cli/.claude/worktrees/a/src", "/x/cli/cmd", "/x/cli"]
    work_in(user_home, *inside, "/x", "/y/cli")
    memory.sync()

    assert memory.stats().projects == {"/x/cli": 4, "/x": 1, "/y/cli": 1}
    assert {hit.project for hit in memory.timeline().hits} == {"cli", "x"}


def test_a_later_line_keeps_the_repository_that_an_earlier_one_named(memory, tmp_path):
    shop = repository(tmp_path / "shop")
    path = write(tmp_path / "a", lines(codex_meta(cwd=shop / "src"), codex_says(1, "user", "a")))
    memory.ingest(path)
    grow(path, lines(codex_says(2, "user", "b")))
    memory.ingest(path)

    assert [r.repo for r in memory.records()] == [str(shop)] * 2


def test_config_maps_a_moved_project(memory, user_home):
    work_in(user_home, "C:\\old\\shop", "/between/shop", "/new/store")
    memory.sync()
    moves = "'C:\\old' = '/between'\n'/between/shop/' = '/new/store'"
    configure(memory, f"[projects.moved]\n{moves}")

    assert memory.stats().projects == {"/new/store": 3}
    assert len(list(memory.records(project="store"))) == 3


@pytest.mark.parametrize("entry", ["Secret", "~/secret/", "example.com/us/hidden"])
@pytest.mark.parametrize("job", ["sync", "ingest"])
def test_an_excluded_project_never_reaches_the_archive(memory, user_home, tmp_path, entry, job):
    secret = repository(user_home / "secret", "https://example.com/us/hidden")
    work_in(user_home, secret / "src", worktree(secret, tmp_path / "fix"), f"{secret}-santa")
    folder = claude_path(user_home, uid(0)).with_suffix("")
    write(folder / "tool-results/a.txt", b"output")
    write(folder / "subagents/agent-a.jsonl", lines(claude(9, "user", "task", cwd="/tmp")))
    write(user_home / f".claude/file-history/{uid(0)}/a@v1", b"backup")
    write(user_home / ".codex/sessions/rollout-a.jsonl", lines(codex_meta(cwd=secret)))
    gemini = user_home / ".gemini/tmp/x"
    write(gemini / ".project_root", str(secret).encode())
    write(gemini / f"chats/session-1-{w.SESSION[:8]}.jsonl", lines(w.gemini_head()))
    write(gemini / f"tool-outputs/session-{w.SESSION}/a.txt", b"output")
    configure(memory, f"[capture]\nexclude = ['{entry}']")

    report = memory.sync() if job == "sync" else memory.ingest(user_home)
    assert (report.files, report.excluded) == (1, 8)
    assert len(memory.restore(tmp_path / "back").files) == 1
    assert w.prompts(memory) == [f"in {secret}-santa"]

    configure(memory, "")
    assert memory.sync().files == 8


def test_a_prompt_before_the_first_folder_is_excluded_by_its_place(memory, user_home):
    queued = {"type": "queue-operation", "operation": "enqueue", "content": "private"}
    write(claude_path(user_home), lines(queued))
    configure(memory, f"[capture]\nexclude = ['{w.SHOP}']")

    assert (memory.sync().excluded, list(memory.records())) == (1, [])


@pytest.mark.parametrize("typed", ["sho", "Shopp", "s-h-o-p"])
def test_every_reader_guesses_a_project_and_says_so(memory, user_home, typed):
    work_in(user_home, "/x/shop", "/x/diary")
    memory.sync()

    answer = memory.search("in /x", project=typed)
    assert [hit.text for hit in answer.hits] == ["in /x/shop"]
    assert answer.notices == [f"No project is called {typed!r}, so it was read as shop."]
    assert memory.status(typed).notices == answer.notices
    assert memory.search("in /x", project="shop").notices == []


def test_a_path_or_an_unlike_name_is_not_guessed(memory, user_home):
    work_in(user_home, "/x/shop")
    memory.sync()

    for typed in ("/shopp", "kitchen", "--"):
        with pytest.raises(NotFound):
            memory.search("in", project=typed)


def test_what_destroys_needs_one_exact_project(memory, user_home):
    work_in(user_home, "/x/shop", "/y/shop", "/x/diary")
    memory.sync()

    for typed, error in (("diar", NotFound), ("/x/diary/2026", NotFound), ("shop", BadInput)):
        with pytest.raises(error):
            memory.forget(project=typed)
    assert memory.stats().records == 3
    memory.forget(project="y/shop")
    assert set(memory.stats().projects) == {"/x/shop", "/x/diary"}


def test_clones_of_one_remote_go_by_its_name(memory, tmp_path):
    clones = [repository(tmp_path / name, "git@example.com:us/shop.git") for name in "ab"]
    for n, clone in enumerate(clones):
        said = claude(n, "user", "hello", session=uid(n), cwd=clone)
        memory.ingest(write(tmp_path / f"{n}.jsonl", lines(said)))

    assert memory.stats().projects == {str(clones[0]): 2}
    assert memory.choices().projects == [str(clones[0])]
    assert {session.project for session in memory.sessions()} == {"shop"}
    assert memory.status("b").project == "shop"


def test_a_new_worktree_belongs_to_its_repository(memory, user_home, tmp_path):
    shop = repository(tmp_path / "shop")
    work_in(user_home, shop)
    memory.sync()

    assert memory.status(cwd=worktree(shop, tmp_path / "fix")).root == str(shop)


@pytest.mark.parametrize("home", ["/home/ann", "/Users/ann", "C:/Users/ann", "/private/tmp"])
def test_a_chat_in_a_home_folder_claims_nothing_below_it(memory, user_home, home):
    work_in(user_home, home)
    memory.sync()

    assert folders.project_at(f"{home}/shop", {home: home}) == f"{home}/shop"
    with pytest.raises(NotFound):
        memory.search("in", project=f"{home}/shop")


def test_a_mark_in_a_parent_folder_leaves_a_child_project_its_own(memory, user_home):
    work_in(user_home, "/x/shop", "/x")
    memory.sync()
    memory.mark("ship refunds", cwd="/x/shop")
    memory.add_fact("We deploy on Tuesdays.", cwd="/x/shop")
    memory.note("refunds are half done", cwd="/x/shop")
    memory.mark("tidy up", cwd="/x")
    memory.note("for the parent", session=uid(0), project="x")

    assert {m.topic: m.project for m in memory.marks()} == {
        "ship refunds": "/x/shop",
        "tidy up": "/x",
    }
    assert memory.stats().projects == {"/x/shop": 4, "/x": 3}


def test_a_project_has_one_name_whichever_clone_came_first(memory, user_home, tmp_path):
    url = "git@example.com:us/Shop.git"
    trial, shop = (repository(tmp_path / name, url) for name in ("shop-issue-90", "shop"))
    for n, folder in enumerate([trial, shop, trial / "src"]):
        said = claude(n, "user", "add refunds to the webhook", session=uid(n), cwd=folder)
        memory.ingest(write(tmp_path / f"{n}.jsonl", lines(said)))
    mark = memory.mark("refunds", cwd=trial)

    names = {session.project for session in memory.sessions()}
    names |= {hit.project for hit in memory.search("refunds").hits}
    names |= {memory.status(cwd=trial).project, mark.project_name, memory.show(mark.id).project}
    assert names == {"shop"}
    assert memory.choices().names == {str(shop): "shop"}
    assert memory.brief(cwd=trial).text.startswith("# Briefing on shop,")


@pytest.mark.parametrize(("cwd", "name"), [(".", None), ("../", None), ("/x/shop/.", "shop")])
def test_no_project_is_called_by_dots(memory, user_home, cwd, name):
    work_in(user_home, cwd)
    memory.sync()

    assert [session.project for session in memory.sessions()] == [name]


@pytest.mark.parametrize(("second", "projects"), [("them/shop", 1), ("us/diary", 2)])
def test_a_repository_that_changes_its_owner_stays_one_project(memory, tmp_path, second, projects):
    for n, remote in enumerate(["us/shop", second]):
        meta = codex_meta(cwd="/x/shop")
        meta["payload"] |= {"id": uid(n), "git": {"repository_url": f"git@example.com:{remote}"}}
        meta["payload"].pop("session_id", None)
        memory.ingest(write(tmp_path / f"{n}.jsonl", lines(meta, codex_says(n, "user", remote))))

    assert len({session.project for session in memory.sessions()}) == projects
    notices = memory.status("shop").notices
    assert len(notices) == projects - 1
    assert all("us/shop" in notice and "us/diary" in notice for notice in notices)


def test_a_call_that_returns_a_list_leaves_its_guess_as_a_notice(memory, user_home):
    work_in(user_home, "/x/shop")
    memory.sync()

    assert memory.sessions(project="shopp")
    assert memory.take_notices() == ["No project is called 'shopp', so it was read as shop."]
    assert memory.take_notices() == []
