"""`forget` takes no more than the user meant, and no more than its preview showed."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from sources import writers as w
from sources.writers import SESSION, at, claude, grow, lines, prompts, write
from trust.homes import traces

from everlog import Memory, when
from everlog.cli import main
from everlog.errors import BadInput, NotFound

SECRET = "zq7hunter2xk"
NOW = datetime(2026, 1, 2, 12, tzinfo=UTC)  # a Friday


@pytest.mark.parametrize(
    ("phrase", "since", "until"),
    [
        ("a week ago", "2025-12-26 12:00", "2025-12-26 12:00"),
        ("1週間前", "2025-12-26 12:00", "2025-12-26 12:00"),
        ("1 year ago", "2025-01-02 12:00", "2025-01-02 12:00"),
        ("1年前", "2025-01-02 12:00", "2025-01-02 12:00"),
        ("3 days ago", "2025-12-30 12:00", "2025-12-30 12:00"),
        ("3日前", "2025-12-30 12:00", "2025-12-30 12:00"),
        ("2 months", "2025-11-02 12:00", "2025-11-02 12:00"),
        ("半年前", "2025-07-02 12:00", "2025-07-02 12:00"),
        ("2 or 3 hours ago", "2026-01-02 10:00", "2026-01-02 09:00"),
        ("数日前", "2025-12-31 12:00", "2025-12-27 12:00"),
        ("about 4 days ago", "2025-12-30 12:00", "2025-12-28 12:00"),
        ("4日くらい前", "2025-12-30 12:00", "2025-12-28 12:00"),
        ("約4日前", "2025-12-30 12:00", "2025-12-28 12:00"),
        ("the last 3 days", "2025-12-30 12:00", "2025-12-30 12:00"),
        ("過去3日", "2025-12-30 12:00", "2025-12-30 12:00"),
        ("early December", "2025-12-12 00:00", "2025-12-01 00:00"),
        ("12月上旬", "2025-12-12 00:00", "2025-12-01 00:00"),
        ("last summer", "2025-09-01 00:00", "2025-06-01 00:00"),
        ("yesterday afternoon", "2026-01-01 18:00", "2026-01-01 12:00"),
        ("昨日の午後3時", "2026-01-01 15:00", "2026-01-01 15:00"),
        ("yesterday around 3pm", "2026-01-01 16:30", "2026-01-01 13:30"),
        ("yesterday at 3", "2026-01-01 15:00", "2026-01-01 03:00"),
        ("03/04/2025", "2025-04-03 00:00", "2025-03-05 00:00"),
        ("last Tuesday", "2025-12-30 00:00", "2025-12-24 00:00"),
        ("Monday or Tuesday", "2025-12-30 00:00", "2025-12-30 00:00"),
        ("yesterday", "2026-01-01 00:00", "2026-01-02 00:00"),
        ("先週", "2025-12-22 00:00", "2025-12-29 00:00"),
        ("2025-03-04", "2025-03-04 00:00", "2025-03-05 00:00"),
    ],
)
def test_a_bound_takes_its_narrowest_reading(phrase, since, until):
    assert f"{when.latest_start(phrase, NOW):%Y-%m-%d %H:%M}" == since
    assert f"{when.earliest_end(phrase, NOW):%Y-%m-%d %H:%M}" == until


def test_so_long_ago_is_that_instant(memory):
    for days in (4, 6.9, 7.1, 9):
        memory.add(f"{days} days old", ts=datetime.now(UTC) - timedelta(days=days))

    assert len(memory.forget(since="a week ago", preview=True).records) == 2
    done = memory.forget(until="a week ago")
    assert prompts(memory) == ["6.9 days old", "4 days old"]
    assert done.until == done.at - timedelta(days=7)


@pytest.mark.parametrize(
    "choice",
    [
        {"since": "more than a week ago"},
        {"since": "昨日まで"},
        {"until": "since 2020"},
        {"until": "less than a week ago"},
        {"until": 0},
        {"session": "s"},
        {"session": "session-1"},
        {"session": SESSION[:2]},
    ],
)
def test_a_filter_that_may_mean_less_is_refused(memory, choice):
    memory.add("one", session="session-10", ts=at(0))
    memory.add("two", session=SESSION, ts=at(1))
    with pytest.raises((BadInput, NotFound)):
        memory.forget(**choice)
    assert prompts(memory) == ["one", "two"]


def test_a_few_characters_are_not_an_id(memory):
    record = memory.add("one")
    with pytest.raises(BadInput):
        memory.forget(record.id[:2])
    assert memory.forget(record.id[:8]).records == [record.id]


def test_a_project_has_to_be_named_beyond_doubt(memory, tmp_path, monkeypatch):
    work, hobby = tmp_path / "work/api", tmp_path / "hobby/api"
    (work / "docs").mkdir(parents=True)
    memory.add("work", cwd=work, session="a")
    memory.add("hobby", cwd=hobby, session="b")

    with pytest.raises(BadInput) as refusal:
        memory.forget(project="api")
    assert str(work) in str(refusal.value) and str(hobby) in str(refusal.value)
    for inside in ("gone", "docs", ".claude/worktrees/fix"):
        with pytest.raises(NotFound, match=f"{work};"):
            memory.forget(project=str(work / inside))

    assert memory.forget(project="hobby/api", preview=True).projects == [str(hobby)]
    monkeypatch.chdir(work)
    memory.forget(project=".")
    assert prompts(memory) == ["hobby"]


def test_what_arrives_after_the_preview_stays(memory, user_home):
    path = write(w.claude_path(user_home), lines(claude(1, "user", "Shown.")))
    memory.sync()
    shown = memory.forget(session=SESSION, preview=True)
    grow(path, lines(claude(2, "user", "Not shown.")))
    memory.sync()

    assert memory.forget(session=SESSION, previewed=shown).records == shown.records
    assert prompts(memory) == ["Not shown."]


def test_a_text_that_has_spread_since_the_preview_is_refused(memory):
    memory.add("Marlowe")
    shown = memory.forget(text="Marlowe", preview=True)
    memory.add("On Marlowe")
    with pytest.raises(BadInput):
        memory.forget(text="Marlowe", previewed=shown)
    assert prompts(memory) == ["Marlowe", "On Marlowe"]


def test_the_command_shows_its_times_and_keeps_to_what_it_showed(memory, monkeypatch, capsys):
    memory.add("Shown.", ts=at(0))

    def confirm(*_, **__):
        with Memory(memory.home) as other:
            return bool(other.add("Not shown.", ts=at(1)))

    monkeypatch.setattr("click.confirm", confirm)
    arguments = ["--home", str(memory.home), "--timezone", "UTC", "forget", "--until", "2026-03-04"]
    monkeypatch.setattr("sys.argv", ["everlog", *arguments])
    with suppress(SystemExit):
        main()

    assert "before 2026-03-05 00:00:00 UTC" in capsys.readouterr().out
    assert prompts(memory) == ["Not shown."]


@pytest.mark.parametrize("synced", [True, False])
def test_a_key_that_was_just_pasted_is_forgotten(memory, user_home, synced):
    path = write(w.claude_path(user_home), lines(claude(1, "user", "Hello")))
    if synced:
        memory.sync()
    grow(path, lines(claude(2, "user", f"Use {SECRET}")))

    assert len(memory.forget(text=SECRET, preview=True).records) == 1
    memory.forget(text=SECRET)
    memory.sync()
    assert prompts(memory) == ["Hello", "Use ************"]
    assert not traces(memory.home, SECRET)


def test_an_apps_home_takes_in_no_transcripts_by_forgetting(memory, user_home):
    write(w.claude_path(user_home), lines(claude(1, "user", f"Not the app's {SECRET}")))
    memory.add(f"The app's {SECRET}")
    memory.forget(text=SECRET)
    assert prompts(memory) == ["The app's ************"]
