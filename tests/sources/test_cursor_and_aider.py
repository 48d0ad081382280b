from pathlib import Path

from sources import story
from sources import writers as w
from sources.writers import SESSION, lines, prompts, write

from everlog import Memory

DATABASE = ".config/Cursor/User/globalStorage/state.vscdb"


def test_only_conversation_rows_leave_the_database(memory, user_home, tmp_path):
    rows = w.cursor_rows(*story.cursor_bubbles()) | {f"bubbleId:{SESSION}:gone": None}
    path = w.cursor_database(user_home / DATABASE, rows | {"agentKv:x": {"key": "not-a-real-key"}})
    before = path.read_bytes()

    assert memory.sync().unparsed == 0
    assert prompts(memory) == story.PROMPTS
    assert {r.cwd for r in memory.records()} == {w.SHOP}
    (restored,) = memory.restore(tmp_path / "back").files
    assert b"not-a-real" not in Path(restored).read_bytes()
    assert path.read_bytes() == before
    assert memory.sync().unchanged == 1


def test_a_changed_conversation_stores_only_its_new_rows(memory, user_home):
    bubbles = [{"type": 1, "text": "".join(w.uid((n, k)) for k in range(300))} for n in range(9)]
    for count in (8, 9):
        w.cursor_database(user_home / DATABASE, w.cursor_rows(*bubbles[:count]))
        memory.sync()

    first, second = sorted(memory.home.glob("archive/*/originals/cursor/*"))
    assert second.stat().st_size < first.stat().st_size / 4
    assert prompts(memory) == [bubble["text"] for bubble in bubbles]


def test_a_conversation_in_both_places_is_there_once(memory, user_home):
    folder = user_home / ".cursor/projects/gone/agent-transcripts" / SESSION
    write(folder / f"{SESSION}.jsonl", story.TELLINGS["cursor-agent"].data)
    memory.sync()
    w.cursor_database(user_home / DATABASE, w.cursor_rows(*story.cursor_bubbles()))
    memory.sync()

    assert prompts(memory) == story.PROMPTS
    assert [r.tool for r in memory.records(type="action")] == ["run_terminal_cmd", "search_replace"]
    assert not any(r.ts_inferred for r in memory.records(type="text"))


def test_a_transcript_has_its_folder_and_the_time_in_its_prompt(memory, user_home, tmp_path):
    project = tmp_path / "my.shop-2"
    project.mkdir()
    slug = str(project).strip("/").replace("/", "-").replace(".", "-")
    stamp = "<timestamp>Wednesday, Mar 4, 2026, 12:00 PM (UTC+2)</timestamp>"
    said = w.cursor("user", f"{stamp}\n<user_query>hi</user_query>")
    write(user_home / f".cursor/projects/{slug}/agent-transcripts/a/a.jsonl", lines(said))
    memory.sync()

    assert [(r.text, r.ts, r.cwd) for r in memory.records()] == [("hi", w.START, str(project))]


def test_a_file_that_is_no_database_is_named(memory, tmp_path):
    (skipped,) = memory.ingest(write(tmp_path / "state.vscdb", b"junk" * 99)).skipped
    assert skipped.failed


def test_aider_has_local_times_edits_and_an_open_fence_ends_with_its_session(tmp_path):
    more = (
        "\n```\ncut off\n# aider chat started at 2026-03-05 09:00:00\n\n"
        "#### two  \n#### lines  \n\n```\n#### code\n```\n\n#### /run make  \n"
    )
    path = write(tmp_path / ".aider.chat.history.md", story.TELLINGS["aider"].data + more.encode())
    with Memory(tmp_path / "home", timezone="Asia/Tokyo") as memory:
        memory.ingest(path)
        edit, run = memory.records(type="action")
        assert prompts(memory) == [*story.PROMPTS, "two\nlines"]

    assert (edit.ts.hour, run.ts.hour) == (1, 0)
    assert edit.session != run.session
    (step,) = edit.steps
    assert (step.path, edit.value(step.old)) == (str(tmp_path / "webhook.py"), f"{story.OLD}\n")
    assert (run.role, run.value(run.steps[0].text)) == ("user", "make")
