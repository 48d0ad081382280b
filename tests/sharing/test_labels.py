"""Names, stars and tags are records, and change nothing else about a session."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner
from scripted_sessions import CWD, START, Claude

from everlog import Memory
from everlog.cli.app import everlog
from everlog.errors import BadInput, NotFound
from everlog.home import Home

OLD, NEW = (str(uuid.uuid5(uuid.NAMESPACE_OID, name)) for name in ("old", "new"))
NAME = "Quokka retries"


@pytest.fixture
def memory(remember):
    old, new = Claude(OLD), Claude(NEW, START + timedelta(days=2), cwd="/work/blog")
    for session, topic in ((old, "webhook"), (new, "feed")):
        session.user(f"Mend the {topic} please")
        session.say(f"The {topic} is mended, and its tests pass.")
    return remember(old, new)


def state(memory):
    return {one.id: (one.title, one.starred, one.tags) for one in memory.sessions()}


def holds(home, text):
    return any(text.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_labels_are_set_filtered_rebuilt_and_taken_back(memory):
    before = state(memory)
    found = memory.label(OLD[:8], name=f" {NAME}\n", star=True, tag=["Payments", "to  review"])
    assert (found.title, found.titled_by) == (NAME, "user")
    memory.label(NEW, tag="payments")
    memory.rebuild()
    assert state(memory)[OLD] == (NAME, True, ["Payments", "to review"])

    def ids(**choices):
        return [one.id for one in memory.sessions(**choices)]

    assert ids(tag="PAYMENTS") == [NEW, OLD]
    assert ids(tag="payments", limit=1, offset=1) == ids(tag=["payments", "to review"]) == [OLD]
    assert ids(starred=True) == ids(starred=True, project="shop", client="claude-code") == [OLD]
    assert ids(starred=True, project="blog") == ids(tag="pay") == []
    assert [tag.lower() for tag in memory.choices().tags] == ["payments", "to review"]

    memory.label(OLD, name="", star=False, untag=["payments", "To Review"])
    memory.label(NEW, untag="payments")
    assert state(memory) == before
    assert memory.choices().tags == []


def test_a_label_is_no_activity(memory):
    def seen():
        sessions = [(one.id, one.end, one.records) for one in memory.sessions()]
        recalled = memory.recall("what did we do last session", mode="words")
        page = memory.conversation(OLD).records
        return sessions, recalled.window, page, memory.activity(), memory.sessions(since="today")

    before = seen()
    memory.label(OLD, name=NAME, star=True, tag="payments")
    assert seen() == before


def test_the_name_replaces_the_title_everywhere(memory):
    now = START + timedelta(days=3)
    assert NAME not in memory.brief(now=now).text  # which fills the cache of days
    memory.label(OLD, name=NAME, star=True, tag="payments")
    assert f"The user's name for it: “{NAME}”" in memory.brief(cwd=CWD, now=now).text
    assert NAME in memory.brief(now=now).text
    assert NAME in memory.handoff(OLD)
    assert NAME in memory.tools().call("sessions", {})


def test_what_is_already_so_or_is_refused_stores_nothing(memory):
    memory.label(OLD, name=NAME, star=True, tag="payments")
    count = memory.stats().records
    memory.label(OLD, name=NAME, star=True, tag="Payments", untag="other")
    for bad in ({"name": "x" * 201}, {"tag": " "}, {"tag": "x" * 51}, {"tag": "a", "untag": "A"}):
        with pytest.raises(BadInput):
            memory.label(OLD, star=False, **bad)
    with pytest.raises(NotFound):
        memory.label("nothing", star=True)
    assert memory.stats().records == count


def test_labels_outlast_a_reparse_that_does_not_know_them(memory, monkeypatch):
    memory.label(OLD, name=NAME, star=True, tag=list("abcdefgh"))
    with monkeypatch.context() as older:
        older.setattr("everlog.sources.own.OWN_TYPES", ("note", "mark", "fact", "tombstone"))
        assert memory.reparse().revised == 0
    assert state(memory)[OLD] == (NAME, True, list("abcdefgh"))


def test_two_machines_merge_their_labels(memory, tmp_path):
    with Memory(tmp_path / "other", "UTC") as other:
        other.sync(memory.home)
        memory.label(OLD, name="First", tag="here")
        other.label(OLD, name="Second", star=True, tag="there")
        other.sync(memory.home)
        assert state(memory) == state(other)
        assert state(memory)[OLD] == ("Second", True, ["here", "there"])


def test_a_change_wins_over_one_from_a_clock_that_is_ahead(memory):
    with Home(memory.home) as home:
        ahead, data = datetime.now(UTC) + timedelta(hours=1), {"what": "name", "on": True}
        home.add("label", "Ahead", ts=ahead, role="user", session=OLD, data=data)
    assert memory.label(OLD, name=NAME).title == NAME


@pytest.mark.parametrize("choice", [{"session": OLD}, {"project": "shop"}, {"until": START.date()}])
def test_labels_go_with_their_session(memory, choice):
    memory.label(OLD, name=NAME, tag="wombat")
    memory.label(NEW, star=True)
    memory.forget(**choice, previewed=memory.forget(**choice, preview=True))
    assert [record.session for record in memory.records(type="label")] == [NEW]
    assert not holds(memory.home, NAME)
    assert not holds(memory.home, "wombat")
    assert not memory.verify().problems


def test_labels_stay_while_some_of_the_session_does(memory):
    memory.label(OLD, name=NAME)
    memory.forget(session=OLD, actor="assistant")
    assert state(memory)[OLD][0] == NAME


def test_a_label_that_had_not_arrived_goes_too(memory, tmp_path):
    with Memory(tmp_path / "other", "UTC") as other:
        other.sync(memory.home)
        other.label(OLD, name=NAME, tag="wombat")
        memory.forget(session=OLD)
        other.sync(memory.home)
        for one in (memory, other):
            assert not list(one.records(type="label"))
            assert not holds(one.home, NAME)


def test_the_commands(memory):
    def run(*arguments):
        return CliRunner().invoke(everlog, ["--home", str(memory.home), *arguments]).output

    assert f"★ {NAME} [a] [b]" in run("label", OLD, "--name", NAME, "--star", "--tag=b", "--tag=a")
    listed = run("sessions", "--starred", "--tag", "a")
    assert NAME in listed
    assert NEW not in listed
    assert f"  {NAME} [b]" in run("label", OLD, "--unstar", "--untag", "a")
