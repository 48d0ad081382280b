import inspect
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scripted_sessions import CWD, Claude

import everlog
from everlog import Memory
from everlog.errors import BadInput
from everlog.home import users

METHODS = sorted(
    name for name, member in vars(Memory).items() if inspect.isfunction(member) and name[0] != "_"
)
# What only each of them has said. `None` is the app's own memory.
WORDS = {"alice": "quinoa", "bob": "tamarind", None: "fenugreek"}
ON_THIS_MACHINE = "galangal"


def texts(memory):
    return [record.text for record in memory.records()]


def stored_bytes(folder):
    found = b""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            if path.suffix == ".zst":
                file = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            found += file.read()
    return found


def coding_session(word, folder):
    """All have the same session id, project, file and record ids."""
    session = Claude("shared")
    session.user(f"Always cook with {word}.")
    session.write("menu.py", f"dish = '{word}'\n")
    session.run("pytest", f"FAILED test_menu.py::test_dish - AssertionError: no {word}", 1)
    session.edit("menu.py", "dish", "meal")
    session.run("pytest", "1 passed")
    session.run(f"git commit -m 'Add {word}'", f"[main 1a2b3c4] Add {word}")
    folder.mkdir(parents=True)
    return session.save(folder)


def populate(memory, word, folder):
    memory.ingest(coding_session(word, folder / word))
    said = memory.add(f"I am allergic to {word}.", session="chat")
    memory.add(f"Noted: allergic to {word}.", role="assistant", session="chat")
    memory.mark(f"allergic {word}")
    return [said.id, *(fact.id for fact in memory.facts().facts)]


def shown(result, path):
    """All that a call has given back, or written to `path`."""
    if isinstance(result, Memory):
        return ""  # another's memory, asked for by name
    text = repr(list(result) if isinstance(result, Iterator) else result)
    if path.is_file():
        with Memory.from_backup(path, path.with_suffix(".home")) as restored:
            return text + repr(texts(restored))
    return text + stored_bytes(path).decode(errors="replace")


@settings(max_examples=3, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(order=st.permutations(METHODS), random=st.randoms(use_true_random=False))
def test_nothing_crosses_through_any_public_method(tmp_path_factory, user_home, order, random):
    folder = tmp_path_factory.mktemp("apart")
    if not (clients := user_home / ".claude/projects/shop").exists():
        coding_session(ON_THIS_MACHINE, clients)
    with Memory(folder / "app", timezone="UTC") as app:
        people = {name: app.for_user(name) if name else app for name in WORDS}
        ids = [id for name, word in WORDS.items() for id in populate(people[name], word, folder)]
        before = {name: texts(people[name]) for name in ("bob", None)}
        alice, answered = people["alice"], set()
        for number, name in enumerate(order):
            target = folder / f"out{number}"
            values = dict.fromkeys(("text", "question", "prompt", "topic", "quote"), "allergic")
            values |= {"id": random.choice([*ids, "bob"]), "ids": ids, "to": target, "file": target}
            values |= {"statement": "Is allergic.", "kind": "personal", "since": "2025-01-01"}
            values |= {"path": f"{CWD}/menu.py", "session": "chat"}
            arguments = {
                parameter.name: values[parameter.name]
                for parameter in inspect.signature(getattr(alice, name)).parameters.values()
                if parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD
            }
            arguments |= {
                "ingest": {"path": random.choice([app.home, people["bob"].home])},
                "sync": {"with_": random.choice([None, app.home, people["bob"].home])},
                "forget": {"text": random.choice([WORDS["bob"], WORDS[None]])},
                "embed": {"model": str(folder / "no-model")},
            }.get(name, {})
            try:
                output = shown(getattr(alice, name)(**arguments), target)
                answered.add(name)
            except everlog.Error as error:
                output = str(error)
            if name != "forget":  # which may repeat its argument
                assert not {w for w in (*WORDS.values(), ON_THIS_MACHINE) if w in output} - {
                    WORDS["alice"]
                }, name
        assert len(answered) > 0.7 * len(METHODS)
        assert WORDS["alice"] in alice.brief().text
        assert {name: texts(people[name]) for name in before} == before
        held = stored_bytes(alice.home).decode(errors="replace")
        assert not any(word in held for word in (WORDS["bob"], WORDS[None], ON_THIS_MACHINE))


def test_any_string_is_a_safe_id_of_its_own(app):
    ids = ["alice", "Alice", "alice ", "", ".", "../bob", "a/b", "a\\b", "CON", "\0", "\ud800"]
    ids += ["\u00e9", "e\u0301", "x" * 100_000]
    for number, id in enumerate(ids):
        app.for_user(id).add(f"number {number}")
    for number, id in enumerate(ids):
        assert texts(app.for_user(id)) == [f"number {number}"]
        assert app.for_user(id).home.parent == app.home / "users"
    assert app.users() == sorted(ids)
    assert texts(app) == []


@pytest.mark.parametrize("id", [None, 7, b"alice"])
def test_an_id_that_is_no_string_is_refused(app, id):
    with pytest.raises(BadInput, match="must be a string"):
        app.for_user(id)


def test_a_user_cannot_reach_another(app):
    app.for_user("bob").add("mine")
    alice = app.for_user("alice")
    for call in (alice.for_user, alice.forget_user):
        with pytest.raises(BadInput, match="no users of its own"):
            call("bob")
    assert alice.users() == []


def test_a_users_model_cannot_read_the_repositories_of_the_apps_machine(app, tmp_path):
    file = tmp_path / "server" / "settings.txt"
    file.parent.mkdir()
    file.write_text("the operator's own\n")
    git = ["git", "-C", file.parent, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Add"], ["rev-parse", "HEAD"]):
        printed = subprocess.check_output([*git, *words], text=True)
    for asked in ({"path": str(file)}, {"path": str(file), "at": printed.strip()}):
        assert "operator" in app.tools().call("replay", asked)
        assert "operator" not in app.for_user("alice").tools().call("replay", asked)


def test_one_call_erases_a_user_wholly(app, tmp_path):
    alice = app.for_user("alice@example.org")
    populate(alice, "quinoa", tmp_path)
    alice.brief()
    app.for_user("bob").add("stays")

    assert app.forget_user("alice@example.org") is True

    assert not alice.home.exists()
    assert not alice.recall("allergic", mode="words").hits
    assert not alice.facts().facts
    assert b"quinoa" not in stored_bytes(app.home)
    assert b"alice" not in stored_bytes(app.home)
    assert app.users() == ["bob"]
    assert app.forget_user("alice@example.org") is False
    alice.add("back again")
    assert texts(app.for_user("alice@example.org")) == ["back again"]
    assert not alice.verify().problems


def test_an_erasure_reaches_a_process_that_has_the_user_open(app):
    alice = app.for_user("alice")
    alice.add("I am allergic to quinoa.")
    assert alice.search("quinoa").hits
    with Memory(app.home) as other:
        other.forget_user("alice")
    assert not alice.search("quinoa").hits
    alice.add("new")
    assert texts(alice) == ["new"]
    assert not alice.verify().problems


def test_closing_a_users_memory_leaves_it_usable_for_others_who_hold_it(app):
    held = app.for_user("alice")
    with app.for_user("alice") as brief:
        brief.add("one")
    held.add("two")
    assert texts(held) == ["one", "two"]


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="counts descriptors in /proc")
def test_many_users_in_many_threads_hold_few_descriptors(tmp_path, monkeypatch):
    def descriptors():
        found = 0
        for link in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                found += link.readlink().is_relative_to(tmp_path)
        return found

    def chat(number):
        user = app.for_user(str(number % 12))
        user.add(f"turn {next(turns)} of user{number % 12}", session="s")
        return {hit.text.split()[-1] for hit in user.recall("turn", mode="words").hits}

    monkeypatch.setattr(users, "MOST_OPEN", 2)
    turns = count()
    with Memory(tmp_path, timezone="UTC") as app:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(chat, range(48)))
        assert found == [{f"user{number % 12}"} for number in range(48)]
        assert [len(texts(app.for_user(id))) for id in app.users()] == [4] * 12
        assert descriptors() <= 3 * 6
    assert descriptors() == 0


def test_an_apps_backup_brings_its_users_back(app, tmp_path):
    for name in ("alice", "bob"):
        app.for_user(name).add(f"of {name}")
    app.backup(tmp_path / "all.tar.zst")
    with Memory.from_backup(tmp_path / "all.tar.zst", tmp_path / "new") as restored:
        assert restored.users() == ["alice", "bob"]
        restored.for_user("bob").add("more")
        assert texts(restored.for_user("bob")) == ["of bob", "more"]
        assert not restored.for_user("bob").verify().problems
    with pytest.raises(BadInput, match="already holds a memory"):
        Memory.from_backup(tmp_path / "all.tar.zst", tmp_path / "new")


def test_users_share_the_apps_settings_and_models(tmp_path, monkeypatch, model_cache):
    monkeypatch.setenv("EVERLOG_MODELS", str(model_cache))
    (tmp_path / "config.toml").write_text('timezone = "Asia/Tokyo"\n')
    with Memory(tmp_path) as app:
        alice = app.for_user("alice")
        alice.add("My cat is called Miso.")
        alice.add("The rent is due on Friday.")
        alice.embed()
        assert alice.zone.key == "Asia/Tokyo"
        assert "Miso" in alice.recall("pet", order="rank").hits[0].text
        assert not app.for_user("bob").recall("pet").hits
        assert alice._home.encoders is app._home.encoders


def test_a_new_user_gets_the_embedder_that_the_app_chose(app, monkeypatch, model_cache):
    monkeypatch.setenv("EVERLOG_MODELS", str(model_cache))
    chosen = app.embed("multilingual").model
    alice = app.for_user("alice")
    alice.add("猫の名前はタマです。")
    alice.context("What is my pet called?")
    caught_up = alice.embed(limit=0)
    assert (caught_up.model, caught_up.waiting) == (chosen, 0)


def test_the_command_line_reads_one_user(app):
    app.for_user("alice").add("I am allergic to quinoa.")
    app.for_user("bob").add("I am allergic to tamarind.")
    command = [sys.executable, "-m", "everlog", "--home", app.home, "--user", "bob"]
    output = subprocess.check_output([*command, "search", "allergic"], text=True, env=os.environ)
    assert "tamarind" in output
    assert "quinoa" not in output
