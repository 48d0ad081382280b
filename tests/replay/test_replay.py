import json
import os
import shutil
import subprocess
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_sessions import CWD, START, Claude, Codex, Gemini

from everlog import Memory
from everlog.errors import BadInput

APP = f"{CWD}/app.py"
TEXT = "".join(f"line {n}\n" for n in range(1, 11))
SECOND = timedelta(seconds=1)


def answer(state):
    return state.status, state.content


def test_a_write_is_exact_and_an_edit_chained_from_it_is_inferred(remember):
    session = Claude()
    written = session.write("app.py", TEXT)
    edited = session.edit("app.py", "line 3", "three")
    memory = remember(session)
    assert answer(memory.replay(APP, at=written)) == ("exact", TEXT)
    assert answer(memory.replay(APP, at=edited - SECOND)) == ("exact", TEXT)
    assert answer(memory.replay(APP, at=edited)) == ("inferred", session.files["app.py"])
    early = memory.replay(APP, at=written - SECOND)
    assert answer(early) == ("unknown", None)
    assert "created later" in early.reason


def test_a_stored_original_makes_both_sides_exact_without_being_in_the_log(remember):
    session = Claude(files={"app.py": TEXT}, originals=True)
    session.user("rename it")
    edited = session.edit("app.py", "line 3", "three")
    memory = remember(session)
    memory.rebuild()
    assert answer(memory.replay(APP, at=edited)) == ("exact", session.files["app.py"])
    assert answer(memory.replay(APP, at=edited - SECOND)) == ("exact", TEXT)
    assert all(b"line 9" not in day.read_bytes() for day in memory.home.glob("archive/*/log/*"))


def test_without_the_originals_the_fingerprint_still_proves_a_chain_or_refutes_it(remember):
    session = Claude(originals=True)
    session.write("app.py", TEXT)
    proved = session.edit("app.py", "line 3", "three")
    content = session.files["app.py"]
    session.files["app.py"] += "more\n"
    refuted = session.edit("app.py", "line 4", "four")
    memory = remember(session)
    shutil.rmtree(next(memory.home.glob("archive/*/originals")))
    assert answer(memory.replay(APP, at=proved)) == ("exact", content)
    assert memory.replay(APP, at=refuted).status == "unknown"


@pytest.mark.parametrize("patch", ["cut", [None], [{}], [{"oldStart": 10**12, "lines": ["+"]}]])
def test_odd_details_lose_no_record(remember, patch):
    session = Claude(files={"app.py": TEXT})
    session.read("app.py", 1, 2)
    session.edit("app.py", "line 7", "seven")
    session.lines[-1]["toolUseResult"]["structuredPatch"] = patch
    memory = remember(session)
    assert len(list(memory.records())) == 4
    assert memory.replay(APP).status == "unknown"


def test_a_failed_edit_changed_nothing(remember):
    session = Claude()
    session.write("app.py", TEXT)
    change = {"file_path": APP, "old_string": "line 3", "new_string": "three"}
    session.call("Edit", change, "The user doesn't want to proceed", error=True)
    assert answer(remember(session).replay(APP)) == ("exact", TEXT)


def test_a_call_without_a_result_is_not_exact(remember):
    session = Claude()
    session.write("app.py", TEXT)
    session.lines.pop()
    state = remember(session).replay(APP)
    assert state.status == "inferred"
    assert "whether the last call succeeded" in state.notices[0]


def test_what_the_user_made_of_an_edit_outranks_what_was_asked_for(remember):
    session = Claude(files={"app.py": TEXT}, originals=True)
    session.edit("app.py", "line 3", "three")
    session.lines[-1]["toolUseResult"] |= {
        "userModified": True,
        "oldString": "line 3",
        "newString": "drei",
    }
    assert answer(remember(session).replay(APP)) == ("exact", TEXT.replace("line 3", "drei"))


def test_edits_are_undone_backwards_from_a_later_read(remember):
    session = Claude(files={"app.py": TEXT})
    first = session.edit("app.py", "line 3", "three")
    expected = session.files["app.py"]
    session.edit("app.py", "line 5", "")
    session.edit("app.py", "line 7", "line 2")
    session.read("app.py")
    assert answer(remember(session).replay(APP, at=first)) == ("inferred", expected)


def test_parts_are_shown_with_their_gaps_and_follow_edits(remember):
    session = Claude(files={"app.py": TEXT})
    session.read("app.py", 6, 2)
    session.edit("app.py", "line 2", "two\nand a half")
    memory = remember(session)
    state = memory.replay(APP)
    assert (state.status, state.known) == ("partial", [(7, 8)])
    assert state.content == "[… lines 1-6 unknown …]\nline 6\nline 7\n[… lines 9-12 unknown …]\n"
    assert answer(memory.replay(APP, lines=(7, 8))) == ("inferred", "line 6\nline 7\n")
    assert answer(memory.replay(APP, lines=(1, 2))) == ("unknown", None)


def test_a_line_that_the_client_cut_is_a_gap(remember):
    session = Claude(files={"app.py": f"a\n{'x' * 2000}\nb\n"})
    session.read("app.py")
    assert remember(session).replay(APP).known == [(1, 1), (3, 3)]


def test_a_change_through_the_shell_is_reported_and_placed_in_time(remember):
    session = Claude()
    written = session.write("app.py", TEXT)
    ran = session.run("sed -i s/line/row/ app.py")
    session.files["app.py"] = TEXT.replace("line", "row")
    session.say("Done.")
    session.read("app.py")
    memory = remember(session)
    assert answer(memory.replay(APP, at=written + SECOND)) == ("exact", TEXT)
    after = memory.replay(APP, at=ran)
    assert after.content == session.files["app.py"]
    assert "changed outside the record" in after.notices[0]
    assert memory.search("sed -i").hits[0].id[:12] in after.notices[0]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("ruff format .", "inferred"),
        ("git checkout other", "inferred"),
        ("echo x >> app.py", "inferred"),
        ("echo x >> other.py", "exact"),
        ("pytest && git commit -am 'format app.py'", "exact"),
    ],
)
def test_a_state_stops_being_exact_once_a_command_may_have_changed_it(remember, command, status):
    session = Claude()
    session.write("app.py", TEXT)
    ran = session.run(command)
    memory = remember(session)
    state, last_seen = memory.replay(APP, at=ran), memory.replay(APP)
    assert (state.status, last_seen.status) == (status, "exact")
    assert bool(state.notices) == bool(last_seen.notices) == (status == "inferred")


def test_an_edit_that_falls_on_another_line_refutes_the_chain(remember):
    session = Claude()
    session.write("app.py", TEXT)
    session.files["app.py"] = f"import os\n{TEXT}"
    session.edit("app.py", "line 3", "three")
    state = remember(session).replay(APP)
    assert state.status == "unknown"
    assert "changed outside the record" in state.notices[0]


def test_evidence_spans_sessions_and_clients_and_a_session_can_be_chosen(remember):
    first, second = Claude("first"), Codex("second", START + timedelta(days=1))
    first.write("app.py", TEXT)
    second.patch("*** Update File: app.py\n@@\n line 2\n-line 3\n+three")
    memory = remember(second, first)
    assert answer(memory.replay(APP)) == ("inferred", TEXT.replace("line 3", "three"))
    assert answer(memory.replay(APP, session="fir")) == ("exact", TEXT)


def test_a_moment_may_be_a_phrase_a_day_or_a_record(remember):
    session = Claude()
    session.write("app.py", "early\n")
    session.now += timedelta(hours=1)
    session.write("app.py", "late\n")
    memory = remember(session)
    call = memory.search("early").hits[0]
    for at in ("3:17pm on 13 May 2025", call.id[:12], call.ts):
        assert memory.replay(APP, at=at).content == "early\n"
    assert memory.replay(APP, at="2025-05-13").content == "late\n"
    assert memory.diff(APP, call.id).diff.endswith("@@ -1,1 +1,1 @@\n-early\n+late\n")


def test_equal_times_go_in_source_order(remember):
    session = Claude()
    session.tick = START.isoformat
    for number in range(5):
        session.write("app.py", f"{number}\n")
    assert remember(session).replay(APP, at=START).content == "4\n"


def test_the_end_of_a_path_names_a_file_unless_it_is_ambiguous(remember):
    shop, blog = Claude("shop"), Claude("blog", cwd="C:\\work\\blog")
    shop.write("src/app.py", "shop\n")
    blog.write("src\\app.py", "blog\n")
    memory = remember(shop, blog)
    assert memory.replay("blog/src/app.py").content == "blog\n"
    assert memory.replay("c:\\work\\blog\\src\\app.py").content == "blog\n"
    assert memory.replay("app.py", cwd=CWD).content == "shop\n"
    assert memory.replay("pp.py").status == "unknown"
    with pytest.raises(BadInput, match="2 files end in"):
        memory.replay("src/app.py")


def test_a_backup_is_evidence_and_keeps_its_line_ends(remember, tmp_path):
    name, windows = "11111111-1111-4111-8111-111111111111", TEXT.replace("\n", "\r\n")
    session = Claude(name, files={"app.py": TEXT}, originals=True)
    session.user("go")
    backup = {"app.py": {"backupFileName": "abc@v1", "backupTime": session.tick()}}
    session.lines.append(
        {"type": "file-history-snapshot", "snapshot": {"trackedFileBackups": backup}}
    )
    session.edit("app.py", "line 3\nline 4", "three\nfour")
    root = tmp_path / "claude"
    (root / "projects/shop").mkdir(parents=True)
    (root / "file-history" / name).mkdir(parents=True)
    (root / "file-history" / name / "abc@v1").write_bytes(windows.encode())
    session.save(root / "projects/shop")
    memory = remember()
    memory.ingest(root)
    assert answer(memory.replay(APP)) == ("exact", session.files["app.py"].replace("\n", "\r\n"))


def test_a_notebook_comes_from_what_the_client_stored(remember):
    session, (before, after) = Claude(), (json.dumps({"cells": [cell]}) for cell in "ab")
    details = {"original_file": before, "updated_file": after}
    session.call(
        "NotebookEdit", {"notebook_path": f"{CWD}/n.ipynb", "new_source": "b"}, "ok", details
    )
    assert answer(remember(session).replay("n.ipynb")) == ("exact", after)


def test_codex_reads_through_the_shell_and_moves_and_deletes(remember):
    session = Codex()
    part = session.run("nl -ba app.py | sed -n '2,3p'", "     2\tline 2\n     3\tline 3\n")
    whole = session.run("sed -n '1,200p' app.py", TEXT)
    moved = session.patch("*** Update File: app.py\n*** Move to: new.py\n@@ line 8\n-line 9\n+nine")
    session.patch("*** Delete File: new.py")
    memory = remember(session)
    assert answer(memory.replay(APP, at=part)) == ("inferred", TEXT)
    assert answer(memory.replay(APP, at=whole)) == ("exact", TEXT)
    assert answer(memory.replay("new.py", at=moved)) == ("inferred", TEXT.replace("line 9", "nine"))
    assert f"moved to {CWD}/new.py" in memory.replay(APP).reason
    assert "deleted" in memory.replay("new.py").reason


def test_gemini_shows_files_plainly(remember):
    session, table = Gemini(), "1\ta\n2\tb\n"
    read = session.call("read_file", {"file_path": APP}, table)
    change = {"file_path": APP, "old_string": "b", "new_string": "c"}
    session.call(
        "replace", change, display={"originalContent": table, "newContent": "1\ta\n2\tc\n"}
    )
    memory = remember(session)
    assert answer(memory.replay(APP, at=read)) == ("exact", table)
    assert answer(memory.replay(APP)) == ("exact", "1\ta\n2\tc\n")


def test_git_supplies_what_the_record_lacks_and_is_left_untouched(remember, tmp_path):
    repo = tmp_path / "repo"
    repo.mkdir()
    for name in ("app.py", "-other.py"):
        (repo / name).write_text(TEXT)
    git = ["git", "-C", repo, "-c", "user.name=A", "-c", "user.email=a@example.com"]
    dated = os.environ | {"GIT_COMMITTER_DATE": (START - timedelta(days=1)).isoformat()}
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], env=dated, check=True)
    session = Claude(cwd=str(repo), files={"app.py": TEXT})
    session.edit("app.py", "line 3", "three")
    memory = remember(session)
    stamps = {path: path.stat().st_mtime_ns for path in repo.rglob("*")}

    state = memory.replay(repo / "app.py")
    assert answer(state) == ("inferred", session.files["app.py"])
    assert "git commit" in state.notices[0]
    assert answer(memory.replay("-other.py", cwd=repo)) == ("inferred", TEXT)
    assert memory.replay(repo / "app.py", at=START - timedelta(days=2)).status == "unknown"
    assert stamps == {path: path.stat().st_mtime_ns for path in repo.rglob("*")}


_MOVES = st.tuples(st.sampled_from("read part edit add cut".split()), st.integers(0, 50))


@settings(max_examples=25)
@given(st.lists(_MOVES, min_size=1, max_size=12), st.booleans())
def test_no_known_line_is_ever_wrong_if_nothing_changed_outside(tmp_path_factory, moves, originals):
    session, truths = Claude(files={"app.py": TEXT}, originals=originals), []
    for count, (move, number) in enumerate(moves):
        lines = session.files["app.py"].splitlines(True)
        line = lines[number % len(lines)]
        if move in ("read", "part"):
            at = session.read("app.py", *((number % len(lines) + 1, 3) if move == "part" else ()))
        else:
            added = f"new {count}\n"
            new = {"edit": added, "add": line + added, "cut": "" if lines[1:] else added}[move]
            at = session.edit("app.py", line, new)
        truths.append((at, session.files["app.py"].splitlines(True)))
    folder = tmp_path_factory.mktemp("property")
    with Memory(folder / "home") as memory:
        memory.ingest(session.save(folder))
        for at, lines in truths:
            state = memory.replay(APP, at=at)
            assert not state.notices
            assert state.status in ("partial", "unknown") or state.content == "".join(lines)
            for first, last in state.known:
                part = memory.replay(APP, at=at, lines=(first, last))
                assert part.content == "".join(lines[first - 1 : last])
