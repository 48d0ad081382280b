import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from sources.writers import START, chatgpt, claude_ai, prompts, uid, write

from everlog.ingest import capture, zips

EDITED = [(1, 0, "user", "a"), (2, 1, "assistant", "b"), (3, 0, "user", "A")]


def export(*conversations):
    return json.dumps(conversations).encode()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def chat(n, turns=1):
    words = [" ".join(uid((n, turn, k)) for k in range(99)) for turn in range(turns)]
    return chatgpt(f"c{n}", *((t + 1, t, "user", text) for t, text in enumerate(words)))


def abandoned(memory):
    return [r.text for r in memory.records() if r.abandoned]


def test_the_live_branch_follows_the_newest_export_in_any_order(memory, tmp_path):
    states = [EDITED[:2], EDITED, [*EDITED, (4, 2, "user", "c")]]
    for number, expected in ((0, []), (1, ["a", "b"]), (2, ["A"]), (1, ["A"])):
        memory.ingest(write(tmp_path / "c.json", export(chatgpt("c", *states[number]))))
        assert abandoned(memory) == expected


def test_the_branch_on_screen_is_live_even_if_it_is_older(memory, tmp_path):
    memory.ingest(write(tmp_path / "c.json", export(chatgpt("c", *EDITED, leaf=2))))
    assert abandoned(memory) == ["A"]


def test_claude_ai_keeps_regenerated_replies_and_attachments(memory, tmp_path):
    said = claude_ai("c", (1, 0, "human", "a"), (2, 1, "assistant", "b"), (3, 1, "assistant", "B"))
    said["chat_messages"][0]["attachments"] = [{"file_name": "f", "extracted_content": "pasted"}]
    memory.ingest(write(tmp_path / "c.json", json.dumps(said).encode()))

    assert abandoned(memory) == ["b"]
    assert [(hit.role, hit.text) for hit in memory.search("pasted").hits] == [("system", "pasted")]


def test_a_broken_conversation_costs_only_itself(memory, tmp_path):
    nulls = chatgpt("n", (1, 0, "user", "null", {"create_time": None}), title=None)
    loop = chatgpt("l", (1, 2, "user", "loop"), (2, 1, "assistant", "pool"))
    data = export({"mapping": 7}, None, nulls, {"bad": "HERE"}, loop, chat(1), chat(2))
    report = memory.ingest(write(tmp_path / "c.json", data.replace(b'"HERE"', b"nope")[:-99]))

    assert [problem.line for problem in report.problems] == [1, 2, 3, 6]
    assert prompts(memory)[:2] == ["null", "loop"]
    assert len(prompts(memory)) == 3
    assert [(r.ts, r.ts_inferred) for r in memory.records(session="n")] == [(START, True)]


@pytest.mark.parametrize("piece_bytes", [1000, 30_000, 4 << 20])
def test_a_newer_export_stores_only_what_is_new(memory, tmp_path, monkeypatch, piece_bytes):
    monkeypatch.setattr(capture, "_PIECE_BYTES", piece_bytes)
    monkeypatch.setattr(capture, "_END_BYTES", 100)
    old = [chat(n) for n in range(60)]
    exports = [export(*old), export(chat(60), chat(9, turns=2), *old[:9], *old[10:])]
    exports.append(export(chat(61), chat(9, turns=2), *old[30:], *old[:9]))
    sizes, stored = [], []
    for number, data in enumerate(exports):
        path = write(tmp_path / f"{number}.zip", zipped({"conversations.json": data}))
        stored.append(memory.ingest(path).stored)
        sizes.append(sum(f.stat().st_size for f in memory.home.glob("archive/*/originals/*/*")))
        memory._home.writer.ledger.db.execute("DELETE FROM held; UPDATE streams SET listed = 0")

    assert stored == [120, 3, 2]
    assert sizes[2] < sizes[0] * 1.4
    assert [Path(f).read_bytes() for f in memory.restore(tmp_path / "back").files] == exports
    assert memory.ingest(path).unchanged == 1


def test_a_lost_older_export_is_named_when_a_newer_one_needs_it(memory, tmp_path):
    memory.ingest(write(tmp_path / "old.json", export(chat(1), chat(2))))
    (older,) = memory.home.glob("archive/*/originals/*/*")
    memory.ingest(write(tmp_path / "new.json", export(chat(3), chat(2))))
    older.unlink()

    (problem,) = memory.restore(tmp_path / "back").problems
    assert older.name in problem


def test_split_and_nested_zips_equal_their_unpacked_folder(memory, tmp_path):
    parts = {f"conversations-00{n}.json": export(chat(n)) for n in range(2)}
    inner = zipped(parts | {"file-1.dat": b"\x89PNG\0", "user.json": b'{"email": "a@b.example"}'})
    report = memory.ingest(write(tmp_path / "all.zip", zipped({"Conversations/part.zip": inner})))
    assert (report.files, report.stored, len(report.skipped)) == (2, 4, 2)

    shutil.unpack_archive(write(tmp_path / "part.zip", inner), tmp_path / "folder")
    assert memory.ingest(tmp_path / "folder").stored == 0


def test_a_members_name_leads_nowhere(memory, tmp_path):
    names = ["../" * 20 + f"{tmp_path}/up.json", f"{tmp_path}/rooted.json"]
    memory.ingest(write(tmp_path / "a.zip", zipped(dict.fromkeys(names, export(chat(1))))))

    assert len(memory.restore(tmp_path / "back").files) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"a.zip", "back", "home"}


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("DEEPEST", 2, "nested"),
        ("LARGEST", 10**6, "unpacks"),
        ("MOST_MEMBERS", 3, "members"),
        ("DENSE_FROM", 10**6, "times its size"),
    ],
)
def test_a_zip_past_a_limit_is_refused_whole(memory, tmp_path, monkeypatch, limit, value, reason):
    monkeypatch.setattr(zips, limit, value)
    inner = zipped({"b.zip": zipped({"zeros": bytes(5 * 10**6)})})
    data = zipped({"conversations.json": export(chat(1)), "a.zip": inner})
    report = memory.ingest(write(tmp_path / "a.zip", data))

    (skipped,) = report.skipped
    assert (report.files, skipped.failed) == (0, True)
    assert reason in skipped.reason


def test_a_zip_that_was_cut_short_is_named(memory, tmp_path):
    data = zipped({"conversations.json": export(chat(1))})
    (skipped,) = memory.ingest(write(tmp_path / "a.zip", data[:-30])).skipped
    assert (skipped.reason, skipped.failed) == ("not a whole zip file", True)
