import pytest
from scripted_sessions import CWD, Claude

from everlog.errors import BadInput
from everlog.replay.timeline import Timeline

APP = f"{CWD}/app.py"


@pytest.fixture
def memory(remember):
    session = Claude(files={"app.py": "a\nreturn\nb\n"}, originals=True)
    session.user("guard the top")
    session.say("An early return does it.")
    session.edit("app.py", "a\n", "a\nif x:\n    return\n")
    session.run("sed -i 1i#header app.py")
    session.files["app.py"] = "#header\n" + session.files["app.py"]
    session.user("and the bottom")
    session.edit("app.py", "b\n", "b\nif y:\n    return\n")
    return remember(session)


def test_each_change_comes_with_its_diff_and_prompt(memory):
    last, outside, first = memory.history(APP).changes
    assert (first.prompt.text, first.reasoning.text) == (
        "guard the top",
        "An early return does it.",
    )
    assert first.diff == "@@ -1,3 +1,5 @@\n a\n+if x:\n+    return\n return\n b\n"
    assert (last.prompt.text, last.reasoning) == ("and the bottom", None)
    assert (outside.op, outside.prompt) == ("outside", None)
    assert "+#header\n" in outside.diff
    assert "sed -i" in memory.show(outside.suspects[0]).record.text


def test_history_is_paged(memory):
    page = memory.history(APP, limit=2)
    rest = memory.history(APP, offset=page.next_offset)
    assert (len(page.changes), len(rest.changes), rest.next_offset) == (2, 1, None)


def test_a_line_is_traced_to_its_own_change_and_not_a_look_alike(memory):
    assert memory.history(APP, line=4).changes[0].prompt.text == "guard the top"
    assert memory.history(APP, line=8).changes[0].prompt.text == "and the bottom"
    assert memory.history(APP, line=1).changes[0].op == "outside"
    old = memory.history(APP, line=5)
    assert (old.line, old.changes) == ("return", [])
    assert "No recorded change" in old.notices[-1]
    with pytest.raises(BadInput, match="only 8 lines"):
        memory.history(APP, line=9)


def test_an_edit_to_an_unknown_file_still_has_a_diff(remember):
    session = Claude(files={"app.py": "x\none\ntwo\n"})
    session.edit("app.py", "one\ntwo", "one\nzwei")
    session.read("app.py", 3, 1)
    memory = remember(session)
    assert memory.history(APP).changes[0].diff == "@@\n one\n-two\n+zwei\n"
    traced = memory.history(APP, line=3)
    assert traced.changes
    assert "by its text" in traced.notices[0]


def test_a_long_history_meets_each_event_only_a_few_times(remember, monkeypatch):
    session = Claude()
    session.write("app.py", "v0\n")
    for n in range(100):
        session.edit("app.py", f"v{n}\n", f"v{n + 1}\n")
    memory, steps, step = remember(session), [], Timeline.step
    monkeypatch.setattr(Timeline, "step", lambda *a, **k: steps.append(a[2]) or step(*a, **k))
    changes = memory.history(APP, limit=200).changes
    assert [change.diff.split()[-1] for change in changes] == [f"+v{n}" for n in range(100, -1, -1)]
    assert len(steps) < 300


def test_a_file_whose_transcript_names_no_folder_is_found_by_its_name(remember, tmp_path):
    session = Claude(cwd=None)
    session.call("Write", {"file_path": "pong.py", "content": "ball\n"})
    memory = remember(session)
    (tmp_path / "pong.py").write_text("today's")
    state = memory.replay("./pong.py", cwd=tmp_path)
    assert (state.path, state.content) == ("pong.py", "ball\n")
    assert "which folder" in state.notices[0]
    assert len(memory.history("pong.py").changes) == 1


def test_with_equal_times_each_change_keeps_its_own_prompt(remember):
    session = Claude()
    session.tick = session.now.isoformat
    for word in ("one", "two"):
        session.user(word)
        session.write("app.py", word)
        session.run(f"git commit -m {word}", f"[main abc123{len(session.lines)}] {word}")
    memory = remember(session)
    for found in (memory.history(APP).changes, memory.commits()):
        assert [one.prompt.text for one in found] == ["two", "one"]


@pytest.mark.parametrize(
    ("command", "code", "gone"),
    [
        ("rm -f app.py", 0, True),
        ("git mv app.py main.py", 0, True),
        ("rm app.py", 1, False),
        ("git rm --cached app.py", 0, False),
        ("cd old && rm app.py", 0, False),
        ("mv main.py app.py", 0, False),
    ],
)
def test_a_file_that_the_shell_removed_is_gone_but_can_be_had_back(remember, command, code, gone):
    session = Claude()
    session.write("app.py", "a\n")
    after = session.run(command, code=code)
    memory = remember(session)
    assert (memory.replay(APP, after).status == "unknown") == gone
    assert memory.replay(APP).content == "a\n"
