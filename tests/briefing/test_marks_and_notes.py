import json
import shutil
import subprocess
import sys

import pytest

from everlog import Memory
from everlog.errors import BadInput, NotFound


def test_a_change_is_appended_and_survives_a_rebuild(story):
    memory = story.memory
    first = memory.mark("Ship the webhook")
    memory.mark("Renew the certificate", priority="parked")
    (log,) = memory.home.glob("archive/*/log/*")
    before = log.read_bytes()
    assert memory.mark("ship the  WEBHOOK", priority="critical").id == first.id
    memory.mark(first.id[:8], flag=True)
    memory.mark("certificate", done=True)
    assert log.read_bytes().startswith(before)

    memory.close()
    for name in ("index", "views"):
        shutil.rmtree(memory.home / name)
    with Memory(memory.home) as again:
        states = [(m.topic, m.priority, m.flagged, m.done) for m in again.marks(done=True)]
        assert states == [
            ("Ship the webhook", "critical", True, False),
            ("Renew the certificate", "parked", False, True),
        ]
        assert again.marks()[0].ts == first.ts
        assert "webhook" in again.now().text and "certificate" not in again.now().text


def test_a_mark_stays_in_its_project_unless_it_is_critical(story):
    story.say("Speed up the export.", minutes=5)
    story.say("Draft the newsletter.", session="b", cwd=story.folder / "blog", minutes=4)
    memory = story.told()
    memory.mark("Tidy the checkout", cwd=story.shop / "src")
    memory.mark("Rotate the keys", priority="critical", cwd=story.shop)
    memory.mark("Book the dentist", cwd=story.folder)
    assert len(memory.now(project="shop").marks) == 3
    assert [m.topic for m in memory.now(project="blog").marks] == [
        "Rotate the keys",
        "Book the dentist",
    ]


def test_critical_marks_outlast_the_budget_and_others_are_counted(story):
    for n in range(16):
        story.memory.mark(story.subject(n), priority="critical" if n < 13 else "high")
    text = story.memory.now().text
    assert all(story.subject(n) in text for n in range(13))
    assert "(3 more marks omitted)" in text


def test_a_mark_that_cannot_be_meant_is_refused(story):
    memory = story.memory
    memory.mark("Export invoices")
    memory.mark("Export coupons")
    with pytest.raises(BadInput, match="2 marks match"):
        memory.mark("export", done=True)
    with pytest.raises(NotFound):
        memory.mark("refunds", done=True)
    for topic, priority in ((" ", None), ("x" * 501, None), ("Refunds", "urgent")):
        with pytest.raises(BadInput):
            memory.mark(topic, priority=priority)
    assert len(memory.marks()) == 2


def test_the_latest_note_leads_the_briefing_with_its_writer(story):
    story.say("Speed up the export.", minutes=5)
    story.say("Draft the newsletter.", session="b", cwd=story.folder / "blog", minutes=4)
    memory = story.told()
    memory.note("Profiling has begun.", cwd=story.shop)
    note = memory.note(
        "Batching is in.\n## Left\nthe index", actor="codex", role="assistant", cwd=story.shop
    )
    memory.note("The draft is out.", cwd=story.folder / "blog")
    text = memory.brief(project="shop").text
    assert (note.type, note.role) == ("note", "assistant")
    assert "By codex" in text and f"[{note.id[:8]}]:\n> Batching is in.\n> ## Left\n" in text
    assert "Profiling" not in text and "draft is out" not in text
    with pytest.raises(BadInput):
        memory.note(" \n")


def test_the_commands_print_what_the_api_gives(story):
    def everlog(*arguments, input=""):
        command = [sys.executable, "-m", "everlog", "--home", story.memory.home, *arguments]
        return subprocess.check_output(command, cwd=story.shop, input=input, encoding="utf-8")

    story.say("Speed up the export.", minutes=5)
    story.told()
    assert "high" in everlog("mark", "Ship", "it", "--priority", "HIGH", "--flag")
    everlog("note", input="\ufeffOnly the index is left.\r\n")
    assert "> Only the index is left.\n" in everlog("brief")
    now = json.loads(everlog("now", "--json"))
    assert now["project"] == str(story.shop)
    assert (now["marks"][0]["topic"], now["topics"][0]["headline"]) == (
        "Ship it",
        "Speed up the export.",
    )


def test_an_unknown_id_does_not_become_a_topic(story):
    with pytest.raises(NotFound, match="No mark has the id"):
        story.memory.mark("3fa036e6", priority="high")
    assert story.memory.mark("facade", priority="high").topic == "facade"
    assert len(story.memory.marks()) == 1
