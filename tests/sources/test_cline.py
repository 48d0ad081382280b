"""Cline, which rewrites a session's files at every turn."""

import json
import random
from pathlib import Path

import pytest
from sources import writers as w
from sources.test_real_files import ASKED, unpack
from sources.writers import CLINE, SHOP, cline, cline_call, cline_prompt, prompts, write
from trust.homes import SECRET, from_originals, said, traces

from everlog import install
from everlog.archive import originals
from everlog.hooks import events
from everlog.ingest import reuse
from everlog.origin import Origin, origin_of
from everlog.sources.registry import ADAPTERS


@pytest.fixture
def save(user_home):
    def save(*messages, session=CLINE, prompt="Why?", title=None, cwd=SHOP):
        root, _, agent = session.partition("__")
        folder = user_home / ".cline/data/sessions" / root
        about = {"version": 1, "session_id": root, "started_at": w.at(0), "cwd": cwd}
        about |= {
            "pid": len(messages),
            "workspace_root": cwd,
            "enable_spawn": True,
            "prompt": prompt,
        }
        about |= {"metadata": {"title": title or prompt[:30]}, "messages_path": "x"}
        write(folder / f"{root}.json", json.dumps(about, indent=2).encode())
        data = w.cline_file(*messages, session=session)
        return write(folder / f"{agent or root}.messages.json", data)

    return save


def outcome(result, success=True):
    return {"query": "", "result": result, "success": success}


def test_a_rewritten_file_stores_each_message_once(memory, save, tmp_path, monkeypatch):
    chance, messages, versions = random.Random(1), [], set()

    def talk(turns):
        for _ in range(turns):
            n = len(messages)
            messages.append(cline_prompt(n, f"Question {n}"))
            messages.append(cline(n + 1, "assistant", chance.randbytes(5000).hex()))
            versions.add(save(*messages).read_bytes())
            assert memory.sync().revised == 0
        return list(memory.home.glob("archive/*/originals/cline/*"))

    assert sum(path.stat().st_size for path in talk(12)) < 12 * 7500
    monkeypatch.setattr(reuse, "_MOST_SPANS", 4)
    last = max(talk(8), key=lambda path: originals.read_origin(path).generation)
    assert len(originals.first_note(last).reused) <= 4

    assert prompts(memory) == [f"Question {n}" for n in range(0, 40, 2)]
    restored = [Path(name) for name in memory.restore(tmp_path / "back").files]
    assert {path.read_bytes() for path in restored if ".messages" in path.name} == versions
    assert memory.verify().problems == []


def test_a_file_that_is_rewritten_during_capture_is_stored_as_it_was(memory, save, monkeypatch):
    messages, pack = [cline_prompt(1, "Why?"), cline(2, "assistant", "Because.")], originals.pack
    path = save(messages[0])
    path.with_name(f"{CLINE}.json").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(originals, "pack", lambda *piece: save(*messages) and pack(*piece))
        assert memory.sync().unparsed == 0
    memory.sync()

    assert [r.text for r in memory.records()] == ["Why?", "Because."]


@pytest.mark.parametrize("whole", [False, True])
def test_what_is_forgotten_leaves_every_generation_and_stays_away(memory, save, tmp_path, whole):
    first = f"My key is {SECRET}, so please keep it somewhere safe."
    messages = [cline_prompt(1, first), cline(2, "assistant", "Noted.")]

    def turn(n):
        messages.append(cline_prompt(n, f"Question {n}"))
        save(*messages, prompt=first)
        memory.sync()

    turn(3)
    turn(4)
    if whole:
        memory.forget([r.id for r in memory.records(type="text") if r.text == first])
    else:
        memory.forget(text=SECRET)
    assert not traces(memory.home, SECRET)
    turn(5)
    turn(6)

    assert not traces(memory.home, SECRET)
    assert prompts(memory)[not whole :] == [f"Question {n}" for n in (3, 4, 5, 6)]
    assert from_originals(memory, tmp_path / "other") == said(memory)
    assert memory.verify().problems == []


def test_without_the_adapter_a_record_still_leaves_every_generation(memory, save, monkeypatch):
    messages = [cline_prompt(1, f"My key is {SECRET}."), cline(2, "assistant", "Noted.")]
    for n in (3, 4):
        messages.append(cline_prompt(n, f"Question {n}"))
        save(*messages, prompt="A key")
        memory.sync()
    with monkeypatch.context() as patch:
        patch.setitem(ADAPTERS.loaded, "cline", None)
        memory.forget([r.id for r in memory.records(type="text") if SECRET in r.text])
        assert not traces(memory.home, SECRET)

    assert prompts(memory) == ["Question 3", "Question 4"]
    assert memory.verify().problems == []


def test_only_the_user_speaks_for_the_user(memory, save):
    added = {"metadata": {"userRunSpan": 0, "displayRole": "system"}}
    save(
        cline_prompt(1, "Mend @a.py", {"type": "file", "path": "a.py", "content": "x = 1"}),
        cline(2, "user", '<hook_context source="RunStart">\nEarlier\n</hook_context>', **added),
        *cline_call(3, "ask_question", {"question": "Which port?"}, "8080"),
        {"role": "user", "content": "Detected repeated tool calls."},
        cline_prompt(6, "System-delivered teammate async run updates: none"),
        cline_prompt(7, "<mode_notice>The user switched.</mode_notice>\nGo on"),
        cline_prompt(8, '<user_command slash="ship">Tag, then push.</user_command> today'),
        *cline_call(9, "everlog__recall", {"query": "x"}, '{"content": [{"text": "Earlier"}]}'),
    )
    save(cline(11, "user", "Read the logs"), session=f"{CLINE}__agent_1")
    assert memory.sync().unparsed == 0
    records = list(memory.records())

    human = [r.text for r in records if origin_of(r) is Origin.HUMAN]
    assert human == ["Mend @a.py", "8080", "Go on", "/ship today"]
    assert [(r.kind, r.echo) for r in records if "Earlier" in r.text] == [
        ("injected", False),
        (None, True),
    ]
    assert [(r.kind, r.text) for r in records if r.agent] == [("task", "Read the logs")]
    assert {(r.session, r.cwd) for r in records} == {(CLINE, SHOP)}


def test_each_command_and_file_of_a_call_has_its_own_outcome(memory, save):
    file, ran = f"{SHOP}/a.py", [outcome("fine"), outcome("boom", False)]
    save(
        *cline_call(1, "run_commands", {"commands": ["ls", "make"]}, ran),
        *cline_call(3, "editor", {"path": "a.py", "new_text": "a\nc\n"}, outcome("")),
        *cline_call(5, "editor", {"path": file, "new_text": "b", "insert_line": 2}, outcome("")),
        *cline_call(7, "editor", {"path": file, "new_text": "no"}, outcome("", False)),
        *cline_call(
            9, "read_files", {"files": ["b.py", "c.py"]}, [outcome("1 | b"), outcome("1 | c")]
        ),
    )
    memory.sync()

    failed = {r.call for r in memory.records(type="result") if r.error}
    commands = [r for r in memory.records(type="action") if r.tool == "run_commands"]
    assert [(r.value(r.steps[0].text), r.call in failed) for r in commands] == [
        ("ls", False),
        ("make", True),
    ]
    assert memory.replay(file).content == "a\nb\nc\n"
    assert memory.replay(f"{SHOP}/c.py").content.startswith("c")


def test_a_fork_and_a_compaction_copy_no_record(memory, save):
    usage = {"metrics": {"inputTokens": 9, "outputTokens": 2}, "modelInfo": {"id": "demo"}}
    thought = {"type": "thinking", "thinking": "Hm."}
    messages = [cline_prompt(1, "Why?"), cline(2, "assistant", thought, "Because.", **usage)]
    fork = f"{w.START.timestamp() + 5:.0f}000_fork1"
    save(*messages, cline_prompt(6, "And?"), session=fork)
    memory.sync()
    path = save(*messages, title="Signing")
    summary = {"kind": "compaction_summary", "summary": "So far", "generatedAt": messages[1]["ts"]}
    left = [{"role": "user", "content": "Context summary: So far", "metadata": summary}]
    left.append(cline(2, "assistant", "Because."))
    compaction = {"version": 1, "updated_at": "", "source_message_count": 2, "messages": left}
    write(path.with_name(f"{CLINE}.compaction.json"), json.dumps(compaction).encode())
    assert memory.sync().unparsed == 0

    found = [(r.text, r.session) for r in memory.records()]
    own = [(text, CLINE) for text in ("Why?", "Hm.", "Because.", "", "So far", "Signing")]
    assert sorted(found) == sorted([*own, ("And?", fork)])
    assert [(r.model, r.tokens) for r in memory.records() if r.tokens] == [("demo", (9, 2, 0))]


def test_a_session_resumed_in_another_home_names_its_files_there(
    memory, save, tmp_path, monkeypatch
):
    data = save(cline_prompt(1, "Why?"), cwd=str(tmp_path)).read_bytes()
    memory.sync()
    monkeypatch.setenv("CLINE_DIR", str(tmp_path / "Zoë"))
    memory.resume(CLINE)

    folder = tmp_path / "Zoë/data/sessions" / CLINE
    named = Path(json.loads((folder / f"{CLINE}.json").read_bytes())["messages_path"])
    assert (named.parent, named.read_bytes()) == (folder, data)
    assert memory.sync().stored == 0


def test_a_copy_from_a_backup_goes_into_its_sessions_folder(memory, save, tmp_path):
    folder = save(cline_prompt(1, "Why?")).parent
    names = {path.name for path in folder.iterdir()}
    memory.ingest(folder.rename(tmp_path / "backup"))
    memory.resume(CLINE)
    assert {path.name for path in folder.iterdir()} == names


def test_a_forgotten_session_loses_what_arrives_late(memory, save):
    first = cline_prompt(1, "Why?")
    save(first)
    memory.sync()
    memory.forget(session=CLINE)
    save(first, cline_prompt(2, f"My key is {SECRET}."))
    memory.sync()
    assert (prompts(memory), bool(traces(memory.home, SECRET))) == ([], False)


def test_an_excluded_projects_session_leaves_no_file(memory, save):
    (memory.home / "config.toml").write_text('[capture]\nexclude = ["diary"]\n')
    save(cline_prompt(1, "Dear diary"), cwd="/home/user/diary")

    assert memory.sync().files == 0
    assert not list(memory.home.glob("archive/*/originals/cline/*"))


def test_setup_keeps_the_users_servers_and_uninstall_gives_back_every_byte(tmp_path, user_home):
    theirs = b'{\n  "mcpServers": {\n    "other": {"command": "x"}\n  }\n}\n'
    settings = write(user_home / ".cline/data/settings/cline_mcp_settings.json", theirs)
    plugin = user_home / ".cline/plugins/everlog.js"

    install.connect(tmp_path / "home", ["cline"], write=True)
    assert set(json.loads(settings.read_bytes())["mcpServers"]) == {"other", "everlog"}
    assert '"hook", "cline"]' in plugin.read_text("utf-8")

    install.disconnect(tmp_path / "home", ["cline"], write=True)
    assert (settings.read_bytes(), plugin.exists()) == (theirs, False)


@pytest.mark.parametrize(
    ("sent", "kind", "prompt"),
    [("Why?", "prompt", "Why?"), ("System-delivered teammate updates", "other", "")],
)
def test_a_hook_sees_only_what_the_user_typed(sent, kind, prompt):
    wrapped = f'<user_input mode="plan">{sent}</user_input>'
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": wrapped})
    event = events.parse("cline", payload.encode())

    assert (event.kind, event.prompt) == (kind, prompt)


def test_sync_reads_the_real_clients_home(memory, shared, tmp_path, monkeypatch):
    unpack(shared / "more-clients.tar.xz", tmp_path, "/cline/home/")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "samples/cline/home"))

    assert memory.sync().unparsed == 0
    assert prompts(memory) == [ASKED]
    assert "    payload = body\n" in memory.replay(f"{SHOP}/webhook.py").content
