import re
import sys
from datetime import UTC, date, datetime, timedelta

from everlog import Memory
from everlog.briefing import tiers
from everlog.views import files


def work_daily(story, days):
    for day in days:
        for n in range(4):
            when = {"session": f"d{day}", "days": day, "minutes": 100 - 10 * n}
            story.say(story.subject(4 * day + n), **when)
            story.say("Here is what I found. " * 100, "assistant", **when)


def test_it_says_how_things_stand_and_quotes_no_output(story):
    def edit(minutes, old="a", new="b"):
        change = {"file_path": str(story.shop / "tax.py"), "old_string": old, "new_string": new}
        story.use("Edit", change, "Updated.", minutes=minutes)

    failure = "FAILED test_tax.py::test_rate - AssertionError: OUTPUT-ONLY"
    story.say("The tax rate is wrong for Austria.", minutes=60)
    story.use("Bash", {"command": "pytest"}, failure, error=True, minutes=59)
    story.say("Rounding the rate earlier should mend the totals.", "assistant", minutes=58)
    edit(57)
    story.use("Bash", {"command": "pytest"}, failure, error=True, minutes=56)
    edit(55, "b", "c")
    story.use("Bash", {"command": "pytest"}, "4 passed", minutes=54)
    made = "[main {}] {}\n 1 file changed"
    story.use(
        "Bash",
        {"command": "git commit -m 'Mend the rate'"},
        made.format("1a2b3c4", "Mend the rate"),
        minutes=50,
    )
    story.use(
        "Bash", {"command": "git cherry-pick 99"}, made.format("5d6e7f8", "OUTPUT-ONLY"), minutes=49
    )
    story.use("Bash", {"command": "gh pr create"}, "https://github.com/o/shop/pull/7", minutes=48)
    todos = [
        {"content": "Mend rate", "status": "completed"},
        {"content": "Backfill", "status": "pending"},
    ]
    story.use("TodoWrite", {"todos": todos}, "ok", minutes=47)
    story.use("Bash", {"command": "mypy ."}, "tax.py:3: error: OUTPUT-ONLY", error=True, minutes=46)
    story.say("Next, backfill the invoices from January onwards.", minutes=45)
    story.say("go ahead", branch="backfill", minutes=44)
    story.say("Tomorrow's words.", branch="later", minutes=-600)
    text = story.brief().text
    for expected in (
        "Branch: backfill",
        "17:16: “go ahead”",
        "17:15 user: “Next, backfill the invoices",
        "[ ] Backfill",
        "1a2b3c4 Mend the rate",
        "5d6e7f8",
        "shop/pull/7",
        "Open, 2026-03-20: `mypy .` failed",
        "Solved, 2026-03-20: `pytest` failed",
        "It still failed after: “Rounding the rate earlier",
    ):
        assert expected in text
    assert "OUTPUT-ONLY" not in text and "Tomorrow" not in text and "[x]" not in text


def test_the_past_ages_in_tiers_of_verbatim_excerpts(story):
    work_daily(story, range(200))
    found = story.brief()
    ages = {}
    for period in found.past:
        for excerpt in period.excerpts:
            ages.setdefault(period.tier, []).append((story.now - excerpt.ts).days)
            assert excerpt.text.strip("…") in story.memory.show(excerpt.id).record.text
        assert period.size <= 0.15 * period.source or len(period.excerpts) == 1
    assert list(ages) == ["session", "day", "line", "week", "month"]
    assert [set(ages[tier]) for tier in ("session", "day", "line")] == [
        {0, 1}, set(range(2, 8)), set(range(8, 32))
    ]  # fmt: skip
    cited = re.findall(r"\[([0-9a-f]{8})\]", found.text)
    assert len(cited) > 30 and all(story.memory.show(id) for id in cited)


def test_a_busy_month_is_told_by_week_until_it_is_old():
    def word(n):
        return f"{n:04}{n:04}"

    days = {}
    for n in range(28):
        ts = datetime(2026, 2, 1, tzinfo=UTC) + timedelta(n)
        texts = [" ".join(map(word, range(first, first + 12))) for first in range(0, 960, 12)]
        said = [tiers.Excerpt(ts, "id", text, None, 5) for text in texts]
        days[ts.date()] = [tiers.Period("session", ts.date(), "", 10**6, said, [])]
    assert {period.tier for period in tiers.age(days, date(2026, 5, 1))} == {"week"}
    assert [period.title for period in tiers.age(days, date(2026, 9, 1))] == ["February 2026"]


def test_it_keeps_its_size_however_long_the_history(story):
    work_daily(story, range(0, 400, 3))
    for size in (500, 1500):
        text = story.brief(bytes=size).text
        assert size - 250 < len(text.encode()) < size - 70  # the fence has to fit too
        assert "Branch: main" in text
    assert "omitted)" in text
    assert len(story.brief().text.encode()) <= 6000


def test_tiers_are_files_that_rotate_away(story):
    story.now = datetime.now(UTC)
    work_daily(story, [3])
    memory = story.told()
    log = {path: path.read_bytes() for path in memory.home.glob("archive/*/log/*")}
    folder = files.folder(memory.home, str(story.shop))
    folder.mkdir(parents=True)
    (folder / "sessions.md").write_text("as it was three days ago")
    text = memory.brief(cwd=story.shop).text
    assert {path.name for path in folder.glob("*.md")} == {"brief.md", "week.md"}
    assert (folder / "brief.md").read_text() == f"{text}\n"
    assert story.subject(12) in (folder / "week.md").read_text()
    assert all(path.read_bytes() == content for path, content in log.items())


def test_a_day_that_grows_is_read_again(story):
    story.say(story.subject(1), session="a", hours=3)
    assert len(story.brief().past) == 1
    story.say(story.subject(2), session="b", hours=4)
    assert [p.excerpts[0].text for p in story.brief().past] == [story.subject(1), story.subject(2)]


def test_with_no_project_it_covers_the_whole_conversation(story):
    memory = story.memory
    assert memory.brief().text == ""
    memory.add(
        "The garden needs new tomato plants.", ts=story.now - timedelta(days=20), actor="Ana"
    )
    memory.add("Plan the Lisbon trip in May.", ts=story.now - timedelta(hours=2), session="t")
    found = memory.brief(cwd=story.shop, now=story.now)
    assert found.project is None
    assert "(Ana) The garden needs new tomato plants." in found.text and "Lisbon" in found.text


def test_global_facts_are_in_every_briefing_and_a_project_s_only_in_its_own(story):
    story.say("Speed up the export.", minutes=5)
    story.say("Draft the newsletter.", session="b", cwd=story.folder / "blog", minutes=4)
    memory = story.told()
    memory.add_fact("Write British English.")
    fact = memory.add_fact("Prices are in cents.", project="shop")
    shop, blog = (memory.brief(project=name).text for name in ("shop", "blog"))
    assert "British English" in shop and "British English" in blog
    assert "in cents" in shop and "in cents" not in blog
    memory.dismiss_fact(fact.id)
    assert "in cents" not in memory.brief(project="shop").text


def test_a_model_that_fails_leaves_the_excerpts(story):
    work_daily(story, [3])
    home = story.told().home
    (home / "config.toml").write_text(f"[llm]\ncommand = {[sys.executable, '-c', 'exit(1)']}")
    with Memory(home) as memory:
        found = memory.brief(now=story.now)
    assert story.subject(12) in found.text and "not used" in found.notices[0]


def test_a_briefing_on_everything_names_the_project_of_each_fact(story):
    story.say("We use FastAPI with Pydantic v2.", hours=2)
    assert "- We use FastAPI" in story.brief().text
    assert "- (in shop) We use FastAPI" in story.memory.brief(now=story.now).text


def test_part_of_a_name_finds_the_project_and_the_answer_says_so(story):
    story.say("Never commit directly to main.", hours=1)
    memory = story.told()
    briefing, facts = memory.brief(project="sho", now=story.now), memory.facts("sho")
    assert briefing.project == memory.now(project="sho").project == story.shop.as_posix()
    assert [fact.text for fact in facts.facts] == ["Never commit directly to main."]
    assert briefing.notices == facts.notices != []


def edit(story, **when):
    change = {"file_path": str(story.shop / "tax.py"), "old_string": "a", "new_string": "b"}
    story.use("Edit", change, "Updated.", **when)


def test_a_day_s_line_says_what_was_done(story):
    story.say("Could you look into why Austrian invoices show wrong totals?", days=9, minutes=9)
    edit(story, days=9, minutes=8)
    story.say("Totals now round once per invoice.", "assistant", days=9, minutes=7)
    story.say("Hello.", session="later", minutes=5)
    assert "03-11: (assistant) Totals now round once per invoice." in story.brief().text


def test_a_long_last_reply_keeps_its_end_where_the_rest_of_the_work_is(story):
    story.say("Batch the export.", minutes=9)
    story.say(f"Batched. {'A detail. ' * 400}Still left: the index.", "assistant", minutes=8)
    assert re.search(
        r"Last reply: “Batched\.( A detail\.)+ \[… \d+ sentences left out …\]( A detail\.)* Still",
        story.brief().text,
    )


def test_a_to_do_list_that_later_work_may_have_overtaken_is_left_out(story):
    story.say("Mend the rate.", minutes=9)
    story.use("TodoWrite", {"todos": [{"content": "Backfill", "status": "pending"}]}, "", minutes=8)
    assert "[ ] Backfill" in story.brief().text
    story.say("Carry on.", minutes=7)
    edit(story, minutes=6)
    text = story.brief().text
    assert "Backfill" not in text and "Then came 1 tool call, and no closing reply." in text


def test_it_shows_rules_decisions_and_open_to_dos(story):
    story.now = datetime.now(UTC) + timedelta(minutes=5)
    story.say("Squash before each merge. Rotate the signing key later.", session="a", days=40)
    story.say("Shall I store totals in cents?", "assistant", minutes=20)
    story.say("yes", minutes=19)
    memory = story.told()
    for kind, said in (("rule", "Squash before each merge."), ("to-do", "Rotate the signing key")):
        memory.remember(said, kind=kind, quote=said, cwd=story.shop)
    text = memory.brief(cwd=story.shop, now=story.now).text
    assert "## Rules\n- (the assistant's wording) Squash" in text
    assert "## Open to-dos\n- (the assistant's wording) Rotate" in text
    assert re.search("## Decisions\n.*“yes” to “Shall I store totals in cents", text)


def test_a_project_is_told_no_personal_fact_and_no_dismissed_one(story):
    story.now = datetime.now(UTC) + timedelta(minutes=5)
    story.say("Never commit directly to the release branch.", session="a", hours=3)
    story.say("Speed up the invoice export.", hours=1)
    memory = story.told()
    memory.add("I'm vegetarian.", ts=story.now - timedelta(hours=2), session="chat")

    def told():
        where = {"cwd": story.shop, "now": story.now}
        return memory.brief(**where).text + memory.now(**where).text

    assert "vegetarian" in memory.brief(now=story.now).text
    assert "vegetarian" not in told() and "release branch" in told()
    memory.dismiss_fact(next(f.id for f in memory.facts("shop").facts if "release" in f.text))
    assert "release branch" not in told() and "invoice export" in told()


def test_sessions_that_ran_side_by_side_are_told_apart(story):
    other = {"session": "other", "branch": "bump"}
    story.say("Mend the lint.", minutes=30)
    story.say("Why do the resume tests fail?", minutes=20, **other)
    story.say("They still fail, so I am adding a trace.", "assistant", minutes=10, **other)
    story.say("Push it.", minutes=9)
    story.say("Pushed.", "assistant", minutes=8)
    story.use("Bash", {"command": "ls"}, "a", minutes=7, **other)
    own, beside = story.brief().text.split("## Another session")
    assert "Branch: main" in own and "Pushed." in own and "bump" not in own
    assert "Its branch: bump" in beside and "still fail" in beside and "no closing reply" in beside
    status = story.memory.status(cwd=story.shop, now=story.now)
    assert (status.branch.text, status.exchange[-1].text) == ("main", "Pushed.")


def test_no_problem_is_called_open_once_any_later_check_has_passed(story):
    story.say("Mend the rate.", minutes=9)
    story.use("Bash", {"command": "mypy ."}, "tax.py:3: error: no", error=True, minutes=8)
    story.use("Bash", {"command": "ls"}, "tax.py", minutes=7)
    assert "- Open" in story.brief().text
    story.use("Bash", {"command": "make test"}, "4 passed", minutes=6)
    assert "- Open" not in story.brief().text


def test_the_past_holds_only_commits_that_the_project_kept(story):
    story.say("Try the hooks.", session="trial", cwd="/tmp/trial", days=5)
    story.say("Mend the rate.", days=3, minutes=9)
    for minutes, command, made in (
        (8, "cd /tmp/trial && git commit -m 'Initial commit'", "1111111] Initial commit"),
        (7, "git commit -m 'Mend the tax rate'", "2222222] Mend the tax rate"),
        (6, "git commit --amend --no-edit", "3333333] Mend the tax rate"),
    ):
        output = f"[main {made}\n 1 file changed"
        story.use("Bash", {"command": command}, output, days=3, minutes=minutes)
    text = story.brief().text
    assert "3333333 Mend the tax rate" in text and "(commit) Mend the tax rate" in text
    assert "Initial commit" not in text and "2222222" not in text


def test_a_shortened_list_does_not_seem_to_end_at_the_gap(story):
    findings = "\n".join(f"{n}. The finding is {'very ' * 70}long." for n in range(1, 6))
    story.say("Review it.", minutes=9)
    story.say(f"{findings}\n\nI would not keep the rest.", "assistant", minutes=8)
    gap = r"long\. \[… \d sentences, with \d items, left out …\] 5\. The finding"
    assert re.search(gap, story.brief().text)
