import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from sources import story
from sources import writers as w
from sources.test_real_files import ASKED, unpack
from sources.writers import opencode, opencode_call, opencode_session, prompts, stored_bytes

from everlog import Memory
from everlog.errors import NotFound
from everlog.sources.opencode.client import CLIENT

TOKEN = "not-a-real-token"
ID = "ses_0123456789abKettleToaster1"
TABLES = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE session(id PRIMARY KEY, project_id, parent_id, slug, directory, title, version,
    share_url, revert, permission, cost, time_created, time_updated);
CREATE TABLE message(id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part(id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
CREATE TABLE account(access_token);
CREATE TABLE credential(value);
CREATE TABLE session_share(secret);
INSERT INTO account VALUES ('{TOKEN}');
INSERT INTO credential VALUES ('{{"role": "user", "text": "{TOKEN}"}}');
INSERT INTO session_share VALUES ('{TOKEN}');
"""


class Database:
    """Held open, as OpenCode holds it, so that the rows are only in the write-ahead log."""

    def __init__(self, path):
        path.parent.mkdir(parents=True)
        self.path, self.clock = path, 0
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript(TABLES)

    def put(self, table, **row):
        self.clock += 1
        row["time_updated"] = self.clock
        marks = ", ".join("?" * len(row))
        self.db.execute(f"REPLACE INTO {table}({', '.join(row)}) VALUES ({marks})", [*row.values()])

    def session(self, id, *messages, created=0, **columns):
        usual = {"slug": "tidy", "project_id": "p", "directory": w.SHOP, "title": "Webhooks"}
        usual |= {"time_created": w.milliseconds(created), "cost": self.clock, "share_url": TOKEN}
        self.put("session", id=id, **usual | columns)
        self.messages(id, *messages)

    def messages(self, session, *messages):
        for message in messages:
            info = dict(message["info"])
            id, created = f"{info.pop('id')}{session}", info["time"]["created"]
            data = json.dumps(info, separators=(",", ":"))
            self.put("message", id=id, session_id=session, time_created=created, data=data)
            for n, part in enumerate(message["parts"]):
                row = {"id": f"prt_{id}{n}", "message_id": id, "data": json.dumps(part)}
                self.put("part", session_id=session, **row)


@pytest.fixture
def live(user_home):
    database = Database(user_home / ".local/share/opencode/opencode.db")
    with closing(database.db):
        yield database


def said(memory):
    return [(r.kind or r.type, r.text) for r in memory.records() if r.kind != "title"]


@pytest.mark.parametrize("how", ["sync", "file", "folder"])
def test_no_credential_reaches_the_home(memory, live, how):
    live.session("ses_1", *story.opencode_messages())
    w.write(live.path.with_name("auth.json"), json.dumps({"local": {"key": TOKEN}}).encode())
    files = [live.path, live.path.with_name("opencode.db-wal")]
    before = [path.read_bytes() for path in files]
    assert TOKEN.encode() in before[1]

    given = live.path if how == "file" else live.path.parent
    report = memory.sync() if how == "sync" else memory.ingest(given)

    assert (report.files, report.unparsed, prompts(memory)) == (1, 0, story.PROMPTS)
    kept = [path.read_bytes() for path in memory.home.rglob("*") if path.is_file()]
    assert TOKEN.encode() not in b"".join([stored_bytes(memory), *kept])
    assert [path.read_bytes() for path in files] == before


def test_a_damaged_or_foreign_database_is_named_and_never_copied(memory, user_home, tmp_path):
    w.write(user_home / ".local/share/opencode/opencode.db", TOKEN.encode() * 99)
    assert [skipped.failed for skipped in memory.sync().skipped] == [True]

    w.write(tmp_path / "in/Thumbs.db", bytes(range(256)))
    with closing(sqlite3.connect(tmp_path / "in/shop.db")) as db:
        db.executescript("CREATE TABLE session(id); CREATE TABLE message(id); CREATE TABLE part(a)")
    assert [skipped.failed for skipped in memory.ingest(tmp_path / "in").skipped] == [False] * 2
    assert stored_bytes(memory) == b""


def test_rows_that_change_in_place_give_each_record_once(memory, live, tmp_path):
    command, tokens = {"command": "make"}, {"input": 5, "output": 2, "cache": {"read": 4}}
    live.session("ses_1", opencode(1, "user", "Build it."), title="New session - 2026-03-04")
    for stage in (
        opencode(2, "assistant", ""),
        opencode(2, "assistant", "I will"),
        opencode(2, "assistant", "I will run it.", opencode_call("bash", {}, "", "pending")),
        opencode(2, "assistant", "I will run it.", opencode_call("bash", command, "", "running")),
        opencode(2, "assistant", "I will run it.", opencode_call("bash", command, "Built.")),
        opencode(2, "assistant", tokens=tokens),
    ):
        live.messages("ses_1", stage)
        assert memory.sync().unparsed == 0
    live.session("ses_1", title="The build")
    memory.sync()

    assert [type for type, _ in said(memory)] == ["text", "text", "action", "result"]
    (session,) = memory.sessions()
    assert (session.title, session.tokens.input, session.tokens.cached) == ("The build", 9, 4)
    with Memory(tmp_path / "at once", timezone="UTC") as other:
        other.sync()
        assert said(other) == said(memory)


def test_only_what_is_new_is_read_and_stored(memory, live):
    live.session("ses_1", *story.opencode_messages())
    prune = "UPDATE part SET data = json_set(data, '$.state.time', json(?)) WHERE rowid = 3"
    live.db.execute(prune, ["{}"])
    live.session("ses_2", opencode(20, "user", "Another matter."))
    memory.sync()
    assert memory.sync().unchanged == 2

    live.db.execute(prune, ['{"compacted": 5}'])
    live.session("ses_1", opencode(30, "user", "And then?"))
    report = memory.sync()
    assert (report.files, report.stored, report.duplicate) == (1, 1, 0)
    assert len(list(memory.home.glob("archive/*/originals/opencode/*"))) == 2


def test_a_turn_under_way_does_not_store_the_session_again(memory, live):
    live.clock = int(time.time() * 1000)
    live.session("ses_1", opencode(1, "user", "Build it."), opencode(2, "assistant", "I w"))
    memory.sync()
    assert said(memory) == [("text", "Build it.")]

    done = {"created": w.milliseconds(2), "completed": w.milliseconds(3)}
    asked = opencode(1, "user", "Build it.", summary={"diffs": [{"file": "a.py"}]})
    live.session("ses_1", asked, opencode(2, "assistant", "I will.", time=done))
    memory.sync()
    assert said(memory)[1:] == [("text", "I will.")]
    assert len(list(memory.home.glob("archive/*/originals/opencode/*"))) == 1


def test_a_write_in_progress_is_neither_seen_nor_held_up(memory, live):
    live.session("ses_1", opencode(1, "user", "Saved."))
    live.db.execute("BEGIN IMMEDIATE")
    live.session("ses_1", opencode(2, "user", "Not yet."))
    assert (memory.sync().skipped, prompts(memory)) == ([], ["Saved."])

    live.db.execute("COMMIT")
    memory.sync()
    assert prompts(memory) == ["Saved.", "Not yet."]


def test_forks_and_subagents_add_no_prompts(memory, live):
    first = [opencode(1, "user", "Find it."), opencode(2, "assistant", "Found.")]
    live.session("ses_a_fork", *first, opencode(11, "user", "Now mend it."), created=10)
    live.session("ses_main", *first)
    live.session("ses_child", opencode(3, "user", "Look."), parent_id="ses_main")
    live.session("ses_below", opencode(4, "user", "Deeper."), parent_id="ses_child")
    memory.sync()

    assert [
        (r.session, r.agent, r.kind, r.text) for r in memory.records() if r.kind != "title"
    ] == [
        ("ses_main", None, None, "Find it."),
        ("ses_main", None, None, "Found."),
        ("ses_main", "ses_child", "task", "Look."),
        ("ses_main", "ses_below", "task", "Deeper."),
        ("ses_a_fork", None, None, "Now mend it."),
    ]


def test_what_was_undone_stays_as_abandoned(memory, live):
    live.session("ses_1", opencode(1, "user", "Keep."), opencode(2, "user", "Wrong."))
    memory.sync()
    live.session("ses_1", revert=json.dumps({"messageID": "msg_002ses_1"}))
    memory.sync()
    live.db.executescript("DELETE FROM message WHERE id > 'msg_002'")
    live.session("ses_1", opencode(3, "user", "Right."))
    memory.sync()

    asked = [(r.text, r.abandoned) for r in memory.records(actor="user")]
    assert asked == [("Keep.", False), ("Wrong.", True), ("Right.", False)]


@pytest.mark.parametrize("what", ["record", "text", "session"])
def test_what_is_forgotten_stays_so_when_its_rows_change(memory, live, what):
    secret = "The vault opens with marmalade"
    messages = [opencode(1, "user", secret, agent="build " * 50), opencode(2, "assistant", "Oh.")]
    live.session("ses_1", *messages)
    memory.sync()
    live.session("ses_1", title="Another title")
    memory.sync()
    (record,) = memory.records(actor="user")
    chosen = {"record": {"ids": [record.id]}, "text": {"text": "marmalade"}}
    memory.forget(**chosen.get(what, {"session": "ses_1"}))

    live.session("ses_1", opencode(3, "assistant", "More."), title="A third title")
    memory.sync()
    assert b"marmalade" not in stored_bytes(memory)
    assert memory.verify().problems == []


def test_an_excluded_project_stays_out(live, tmp_path):
    live.session("ses_1", opencode(1, "user", "Public."))
    live.session("ses_2", opencode(2, "user", "Private."), directory="/home/user/diary")
    w.write(tmp_path / "home/config.toml", b'[capture]\nexclude = ["diary"]\n')
    with Memory(tmp_path / "home") as memory:
        memory.sync()
        assert prompts(memory) == ["Public."]
        assert b"Private" not in stored_bytes(memory)


def test_only_the_human_speaks_for_the_human(memory, tmp_path):
    def made(text, **more):
        return {"type": "text", "text": text, "synthetic": True, **more}

    template = {"type": "text", "text": "Review all.", "metadata": {"everlogCommand": "/review"}}
    refused = opencode_call("write", {}, None, "error")
    refused["state"]["error"] = (
        "The user rejected permission to use this specific tool call "
        "with the following feedback: No"
    )
    question = {"questions": [{"question": "Which?"}]}
    data = w.lines(
        opencode_session(permission=[{"permission": "question", "action": "deny"}]),
        opencode(1, "user", '"Say \\"hi\\""', made("Ours.", metadata={"everlog": True})),
        opencode(2, "user", template),
        opencode(3, "assistant", refused),
        opencode(4, "assistant", opencode_call("question", question, "ok", answers=[["Blue"]])),
        opencode(5, "assistant", opencode_call("bash", {}, "Out\n\nA hint.", everlog="A hint.")),
        opencode(6, "user", {"type": "compaction"}),
        opencode(7, "assistant", "So far.", summary=True),
        opencode(8, "user", made("Continue if you have next steps.")),
        opencode(9, "assistant", opencode_call("everlog_recall", {}, "Old words.")),
    )
    assert memory.ingest(w.write(tmp_path / "a.json", data)).unparsed == 0

    assert prompts(memory) == ['Say "hi"', "/review", "No", "Blue"]
    others = {("injected", "Ours."), ("injected", "A hint."), ("result", "Out")}
    assert others | {("summary", "So far."), ("context", "Review all.")} <= set(said(memory))
    assert [r.text for r in memory.records(type="result") if r.echo] == ["Old words."]


def test_writes_patches_and_reads_feed_replay(memory, tmp_path):
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n one\n-two\n+three\n*** End Patch"
    shown = "<path>b.py</path>\n<content>\n1: first\n2: \n\n(End of file - total 2 lines)\n"
    calls = [
        opencode_call("write", {"filePath": "a.py", "content": "one\ntwo\n"}, "ok"),
        opencode_call("apply_patch", {"patchText": patch}, "ok"),
        opencode_call("read", {"filePath": "b.py"}, shown),
    ]
    messages = [opencode(n, "assistant", call) for n, call in enumerate(calls, 1)]
    memory.ingest(w.write(tmp_path / "a.json", w.lines(opencode_session(), *messages)))

    assert memory.replay(f"{w.SHOP}/a.py").content == "one\nthree\n"
    assert memory.replay(f"{w.SHOP}/b.py").content.startswith("first\n")


def test_archived_rows_become_an_export_of_the_same_records(memory, live, tmp_path):
    live.session("ses_1", *story.opencode_messages())
    memory.sync()
    (rows,) = memory.restore(tmp_path / "back").files
    exported = CLIENT.resume.export(Path(rows).read_bytes())

    assert json.loads(exported)["info"]["time"]["updated"] == w.milliseconds(9)
    assert CLIENT.resume.export(exported) == exported
    report = memory.ingest(w.write(tmp_path / "export.json", exported))
    assert (report.files, report.stored, report.revised) == (1, 0, 0)


def test_an_export_leaves_out_a_message_that_was_forgotten_whole(memory, live, tmp_path):
    live.session("ses_1", opencode(1, "user", "Tell me."), opencode(2, "assistant", "The secret."))
    memory.sync()
    memory.forget([r.id for r in memory.records() if r.role == "assistant" or r.kind == "title"])
    memory.restore(tmp_path / "back")
    rows = next((tmp_path / "back").rglob("ses_1.jsonl")).read_bytes()

    (message,) = json.loads(CLIENT.resume.export(rows))["messages"]
    assert message["parts"][0]["text"] == "Tell me."
    assert memory.reparse().revised == 0


def test_a_reply_to_a_forgotten_prompt_is_not_doubled_by_an_import(memory, live, tmp_path):
    live.session("ses_1", opencode(1, "user", "The secret."), opencode(2, "assistant", "I see."))
    memory.sync()
    memory.forget([r.id for r in memory.records() if r.role == "user"])
    memory.restore(tmp_path / "back")
    rows = next((tmp_path / "back").rglob("ses_1.jsonl")).read_bytes()

    memory.ingest(w.write(tmp_path / "export.json", CLIENT.resume.export(rows)))
    assert [hit.text for hit in memory.timeline().hits] == ["I see."]


def test_the_real_programs_rows_and_its_export_agree(memory, shared, tmp_path):
    unpack(shared / "more-clients.tar.xz", tmp_path, "/opencode/")
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as db:
        db.executescript(next(tmp_path.rglob("opencode.db.sql")).read_text("utf-8"))
    assert memory.ingest(tmp_path / "opencode.db").unparsed == 0
    assert prompts(memory) == [ASKED, "Why did we sign the raw body?"]
    assert sum(r.error for r in memory.records()) == 1

    report = memory.ingest(next(tmp_path.rglob("export.json")))
    assert (report.files, report.unparsed, report.stored, report.revised) == (1, 0, 0, 0)


def test_forgetting_a_session_takes_its_subagents_and_a_forks_copy(memory, live):
    first = opencode(1, "user", "The vault opens with marmalade")
    live.session("ses_main", first)
    live.session("ses_child", opencode(3, "user", "Try marmalade."), parent_id="ses_main")
    live.session("ses_fork", first, opencode(11, "user", "Go on."), created=10)
    memory.sync()
    memory.forget(session="ses_main")
    memory.reparse()

    assert prompts(memory) == ["Go on."]
    assert b"marmalade" not in stored_bytes(memory)


def test_a_forgotten_text_stays_out_of_a_later_summary(memory, live):
    live.session("ses_1", opencode(1, "user", "The vault opens with marmalade"))
    memory.sync()
    memory.forget(text="marmalade")
    later = int(time.time() - w.START.timestamp()) + 60
    live.session("ses_1", opencode(later, "assistant", "It takes marmalade.", summary=True))
    memory.sync()

    assert ("summary", "It takes *********.") in said(memory)
    assert b"marmalade" not in stored_bytes(memory)


def test_a_forgotten_session_loses_what_arrives_late(memory, live):
    live.session(ID, opencode(1, "user", "Open the vault."))
    memory.sync()
    memory.forget(session=ID)
    live.messages(ID, opencode(2, "user", "It takes marmalade."))
    memory.sync()

    assert prompts(memory) == []
    assert b"marmalade" not in stored_bytes(memory)
    with pytest.raises(NotFound, match="forgotten"):
        memory.resume(ID)


def test_an_unknown_id_does_not_resume_a_session_that_mentions_it(memory, live):
    live.session("ses_1", opencode(1, "user", f"What became of {ID}?"))
    memory.sync()
    with pytest.raises(NotFound, match="has the id"):
        memory.resume(ID)


def test_an_export_is_not_imported_over_the_session(memory, live, tmp_path, monkeypatch):
    first = opencode(1, "user", "Open the vault.")
    exported = json.dumps(opencode_session() | {"messages": [first]}).encode()
    memory.ingest(w.write(tmp_path / "export.json", exported))
    live.session("ses_1", first)
    monkeypatch.setenv("PATH", "")  # so that an import would fail
    assert memory.resume("ses_1").restored == []
