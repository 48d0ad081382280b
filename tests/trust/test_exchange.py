"""`sync --with`: another home, a shared folder, and another host through real rsync."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner
from sources.writers import SESSION, at, prompts, write
from trust.homes import SECRET, flip, from_originals, said, traces

from everlog import Memory
from everlog.cli import everlog
from everlog.errors import ArchiveTooNew, BadInput, Error, NotFound


@pytest.fixture
def host(tmp_path, monkeypatch):
    """The folder in which a stand-in for ssh runs its commands, through a shell as ssh does."""
    if os.name == "nt" or not shutil.which("rsync"):
        pytest.skip("needs rsync and a POSIX shell")
    steps = ["#!/bin/sh", "shift", f'cd "{tmp_path}"', '[ -f before ] && sh before "$*"']
    script = write(tmp_path / "rsh", "\n".join([*steps, 'exec sh -c "$*"']).encode())
    script.chmod(0o700)
    monkeypatch.setenv("RSYNC_RSH", str(script))
    return tmp_path


@pytest.fixture(params=["local", "remote"])
def reach(request, tmp_path):
    """Turns a folder's name into a PLACE."""
    if request.param == "local":
        return lambda name: tmp_path / name
    request.getfixturevalue("host")
    return lambda name: f"desk:{name}"


@pytest.fixture
def desk(tmp_path):
    with Memory(tmp_path / "desk") as memory:
        memory.add("At the desk.", ts=at(5))
        yield memory


def sound(*memories):
    found = [memory.verify() for memory in memories]
    return not any(one.problems or one.notices for one in found)


@pytest.mark.parametrize("name", ["desk", "desk/archive/"])
def test_one_run_converges_and_the_next_has_nothing_to_do(laptop, desk, reach, name):
    for turn in range(2):
        laptop.mark(f"topic {turn}")
        desk.add(f"Turn {turn}.", ts=at(6 + turn))
        done = laptop.sync(with_=reach(name))
        desk.sync()
        assert done.received and done.sent
        assert list(laptop.records()) == list(desk.records())
    again = laptop.sync(reach(name))

    assert (again.received, again.sent) == (0, 0)
    assert len(prompts(laptop)) == 4
    assert sound(laptop, desk)
    assert not (laptop.home / "exchange").exists()


@pytest.mark.parametrize("what", [{"text": SECRET}, {"session": SESSION}])
def test_a_shared_folder_carries_all_and_keeps_nothing_forgotten(
    laptop, desk, reach, tmp_path, what
):
    laptop.sync(reach("shared"))
    desk.sync(reach("shared"))
    (day,) = [p for p in tmp_path.glob("shared/*/log/*") if SECRET in p.read_text()]
    shutil.copy(day, day.with_name(f"{day.stem} (conflicted copy).jsonl"))
    laptop.add("Newer than the copy that the desk has.", ts=at(9))
    laptop.sync(reach("shared"))
    desk.forget(**what)
    desk.sync(reach("shared"))
    assert not traces(tmp_path / "shared", SECRET) + traces(desk.home, SECRET)
    laptop.sync(reach("shared"))

    assert said(laptop) == said(desk)
    assert prompts(desk)[-1] == "Newer than the copy that the desk has."
    assert not traces(tmp_path / "shared", SECRET) + traces(laptop.home, SECRET)
    assert sound(laptop, desk)
    if os.name == "posix":
        assert not [p for p in tmp_path.glob("shared/**/*") if p.stat().st_mode & 0o077]


def test_a_tombstone_reaches_the_other_home_in_the_same_run(laptop, desk):
    laptop.sync(desk.home)
    laptop.forget(text=SECRET)
    laptop.sync(desk.home)

    assert not traces(desk.home, SECRET)
    assert said(laptop) == said(desk)


def test_a_text_that_only_the_other_machine_recorded_needs_another_forget(laptop, desk):
    desk.add(f"The desk has {SECRET} too.", ts=at(6))
    laptop.forget(text=SECRET)
    laptop.sync(desk.home)
    assert [hit.text for hit in laptop.search(SECRET).hits] == [f"The desk has {SECRET} too."]

    laptop.forget(text=SECRET)
    laptop.sync(desk.home)
    assert not traces(desk.home, SECRET) + traces(laptop.home, SECRET)


def test_a_seeded_laptop_takes_nothing_from_the_desk(desk, reach, tmp_path):
    desk.add(f"My key is {SECRET}.", ts=at(6))
    desk.backup(tmp_path / "seed")
    desk.add("Newer.", ts=at(7))
    desk.forget(text=SECRET)
    before = said(desk)
    with Memory.from_backup(tmp_path / "seed", tmp_path / "new") as new:
        new.sync(reach("desk"))
        assert said(new) == said(desk) == before
    assert not traces(new.home, SECRET) + traces(desk.home, SECRET)


@pytest.mark.parametrize("wrote_on", [False, True])
def test_a_machine_that_went_back_in_time_gets_all_back(desk, tmp_path, wrote_on):
    old = {path: path.read_bytes() for path in desk.home.glob("archive/*/**/*.*")}
    desk.add(f"Lost, with {SECRET}.", ts=at(6))
    desk.sync(shared := tmp_path / "shared")
    for path, data in old.items():
        path.write_bytes(data)
    desk.sync()
    later = [desk.add("Written after the rollback.", ts=at(7)).text] if wrote_on else []
    assert desk.verify().problems

    desk.sync(shared)
    with Memory(tmp_path / "new") as new:
        assert new.sync(shared).notices == []
        assert prompts(new) == prompts(desk) == ["At the desk.", f"Lost, with {SECRET}.", *later]
        assert from_originals(new, tmp_path / "parsed") == said(new)
        assert sound(desk, new)
        new.forget(text=SECRET)
        new.sync(shared)
    assert not traces(shared, SECRET)
    desk.add("And on.", ts=at(8))
    desk.sync(shared)
    assert not traces(desk.home, SECRET)
    assert sound(desk)


def test_another_computers_home_keeps_its_name_and_its_index(laptop, desk):
    (desk.home / "machine.proof").write_text("made elsewhere")
    name = (desk.home / "machine").read_text()
    laptop.sync(desk.home)

    assert (desk.home / "machine").read_text() == name
    assert len(prompts(laptop)) == 2
    assert traces(desk.home / "archive", SECRET)


@pytest.mark.parametrize("pattern", ["*/log/*", "*/originals/*/*"])
def test_damage_is_named_and_does_not_spread(laptop, desk, tmp_path, pattern):
    laptop.sync(shared := tmp_path / "shared")
    flip(path := next(shared.glob(pattern)), 40)
    for memory in (laptop, desk):
        (skipped,) = memory.sync(shared).skipped
        assert skipped.failed and path.name in skipped.reason
        assert memory.verify().problems == []

    path.unlink()
    laptop.sync(shared)
    desk.sync(shared)
    assert len(prompts(desk)) == 2 and sound(desk)


def test_a_file_that_changes_on_the_host_meanwhile_is_left_alone(laptop, host):
    laptop.sync("desk:shared")
    laptop.add("More.", ts=at(3))
    (day,) = host.glob("shared/*/log/*")
    later = f"echo >> {day}; touch -t 209901010000 {day}"
    write(host / "before", f'case "$1" in *--sender*) ;; *) {later};; esac'.encode())
    laptop.sync("desk:shared")

    assert b"More." not in day.read_bytes() and day.read_bytes().endswith(b"\n\n")


@pytest.mark.parametrize("name", ["my memory", "a;touch oops", "$(touch oops)", "--delete", "é'\""])
def test_a_remote_path_is_only_a_name(laptop, desk, host, name):
    laptop.sync(f"desk:{name}")
    desk.sync(f"desk:{name}")

    assert (host / name / "format.json").exists() and not (host / "oops").exists()
    assert len(prompts(desk)) == 2


@pytest.mark.parametrize(
    "place",
    [
        "",
        " ",
        "-e sh:x",
        "-oX=y:x",
        "a b:x",
        "a;b:x",
        ":x",
        "desk:",
        "desk::x",
        "rsync://desk/x",
        "desk:x*",
    ],
)
def test_what_is_no_place_is_refused(laptop, host, place):
    write(host / "before", b"touch called")
    with pytest.raises(BadInput):
        laptop.sync(place)
    assert not (host / "called").exists()


def test_a_wrong_folder_is_left_as_it_is(laptop, reach, tmp_path):
    write(tmp_path / "photos/2026/cat.jpg", b"")
    write(tmp_path / "later/format.json", b'{"format": 2}\n')
    for name, error in (("photos", BadInput), ("later", ArchiveTooNew), ("no/such", Error)):
        with pytest.raises(error):
            laptop.sync(reach(name))
    assert [len(list(tmp_path.glob(f"{name}/*"))) for name in ("photos", "later")] == [1, 1]
    assert not (tmp_path / "no").exists()


def test_a_home_is_no_place_for_itself(laptop, tmp_path):
    for place in (laptop.home, laptop.home / "archive", laptop.home / "archive" / "in"):
        with pytest.raises(BadInput):
            laptop.sync(place)
    with pytest.raises(NotFound):
        laptop.sync(tmp_path / "unmounted" / "everlog")


def test_a_host_that_does_not_answer_is_reported(laptop, host):
    write(host / "rsh", b"#!/bin/sh\necho 'No route to host' >&2; exit 255")
    with pytest.raises(Error, match="No route to host"):
        laptop.sync("desk:shared")


def test_the_command_says_what_went_each_way(laptop, desk):
    def run(*words):
        words = ["--home", str(laptop.home), "sync", "--with", str(desk.home), *words]
        return CliRunner().invoke(everlog, words).stdout

    assert "2 archive files received, 2 sent." in run()
    assert json.loads(run("--json"))["sent"] == 0
