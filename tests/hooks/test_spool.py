from everlog import Memory


def headlines(machine):
    with Memory(machine.home) as memory:
        return [(topic.headline, bool(topic.id)) for topic in memory.now().topics]


def test_a_prompt_counts_before_a_sync_and_only_once_after_it(machine):
    text = "Move the invoices to the new queue."
    machine.prompt(text)
    assert headlines(machine) == [(text, False)]
    machine.say(text, session="live")
    machine.work()
    assert headlines(machine) == [(text, True)]
    assert not list(machine.home.glob("views/spool/*"))


def test_a_prompt_that_never_reached_the_transcript_drops_out(machine):
    machine.prompt("Delete the whole invoices table.")
    machine.say("Archive the old invoices instead.", session="live")
    machine.work()
    assert headlines(machine) == [("Archive the old invoices instead.", True)]


def test_worktrees_and_subfolders_share_their_repository_s_timeline(used):
    (used.shop / ".git" / "worktrees" / "tax").mkdir(parents=True)
    tree = used.user / "shop-tax"
    (tree / "src").mkdir(parents=True)
    (tree / ".git").write_text(f"gitdir: {used.shop}/.git/worktrees/tax\n")
    assert "Webhook signatures" in used.prompt("Add the tax rates.", cwd=str(tree / "src"))
    assert "Add the tax rates." in used.hook("SessionStart", session="next")


def test_a_note_leaves_other_projects_views_alone(used):
    with Memory(used.home) as memory:
        memory.add("Draft the spring newsletter.", cwd=used.user / "blog")
        used.work()
        memory.note("Only the rollback script is left.", cwd=used.shop)
    kept = {path.parent.name[:4] for path in used.home.glob("views/projects/*/brief.json")}
    assert "blog" in kept and "shop" not in kept
