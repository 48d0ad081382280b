"""Reading and rescue work on a disk that takes no writes, and writing says why it cannot."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import apsw
import pytest
from scripted_sessions import Claude
from trust import unwritable
from trust.homes import contents

from everlog import Memory, disk
from everlog.errors import StorageFailed
from everlog.home import temporary

SECRET = "zq7hunter2xk"
STATES = ("current", "missing", "behind", "older", "damaged", "journal", "tombstone")
# Root may write anywhere, so for `forbidden` it becomes an ordinary user.
LAUNCHERS = {
    "full": ["unshare", "--map-root-user", "--mount"],
    "read-only": ["unshare", "--map-root-user", "--mount"],
    "forbidden": ["unshare", "--map-user=1000", "--map-group=1000"],
}


def copied(home, target):
    """By another process: one that closes a database's file loses SQLite's locks on it."""
    subprocess.run(["cp", "-a", home, target], check=True)
    return target


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """A home in each state, and what it gives where it can be written."""
    folder = tmp_path_factory.mktemp("homes")
    home, session = folder / "current", Claude()
    session.line("user", f"Always deploy with make ship. The key is {SECRET}.")
    session.write("/work/shop/deploy.py", f"KEY = '{SECRET}'\n")
    with Memory(home, "UTC") as memory:
        memory.ingest(session.save(folder))
    copied(home / "index", folder / "earlier-index")
    with Memory(home, "UTC") as memory:
        memory.add("We deploy on Fridays.", session="two", ts="2025-05-13T18:00:00Z")
        copied(home, folder / "journal")
    assert (folder / "journal/index/index.db-wal").stat().st_size
    for state in ("missing", "behind", "older", "damaged", "tombstone"):
        copied(home, folder / state)
    for state in ("missing", "behind"):
        shutil.rmtree(folder / state / "index")
    copied(folder / "earlier-index", folder / "behind/index")
    older = apsw.Connection(str(folder / "older/index/index.db"))
    older.pragma("user_version", 1)
    older.close()
    (folder / "damaged/index/index.db").write_bytes(b"not a database" * 999)
    with Memory(copied(home, folder / "other"), "UTC") as other:
        other.forget(text=SECRET)
    for machine in (folder / "other/archive").glob("*/"):
        if not (home / "archive" / machine.name).exists():
            copied(machine, folder / "tombstone/archive")

    expected = {}
    for state in ("current", "tombstone"):
        (out := folder / f"{state}-out").mkdir()
        with Memory(copied(folder / state, out / "home"), "UTC") as memory:
            expected[state] = unwritable.readings(memory, out)
    return folder, expected


@pytest.mark.parametrize("kind", LAUNCHERS)
def test_all_can_be_read_and_rescued_and_writing_says_why_not(homes, tmp_path, kind):
    launcher = LAUNCHERS[kind]
    if not shutil.which("unshare") or subprocess.run([*launcher, "true"]).returncode:
        pytest.skip("this system gives no private namespace")
    folder, expected = homes
    assert all(value for name, value in expected["current"].items() if name != "problems")
    (spare := tmp_path / "spare").mkdir()
    variables = {"PYTHONPATH": str(Path(__file__).parents[1]), "TMPDIR": spare, "TEMP": spare}
    command = [*launcher, sys.executable, "-m", "trust.unwritable", kind, tmp_path]
    printed = subprocess.check_output(
        [*command, *(folder / state for state in STATES)], env=os.environ | variables
    )

    for state, line in zip(STATES, printed.splitlines(), strict=True):
        found, home = json.loads(line), str(tmp_path / state / "disk" / "home")
        assert found["readings"] == expected.get(state, expected["current"]), state
        assert (SECRET in line.decode()) == (state != "tombstone"), state
        assert found["unchanged"] and found["home"] == home, state
        assert len(found["refusals"]) == 4, state
        assert all(m.startswith(f"{home} cannot be written (") for m in found["refusals"]), state
        assert found["mcp"][0] == len(expected["current"]["search"]), state
    assert list(spare.iterdir()) == []


@pytest.fixture
def stuck(memory, tmp_path, monkeypatch):
    """A home whose index folder is out of reach, and the folder that gets its copies."""
    memory.add(f"The key is {SECRET}.")
    memory.close()
    (spare := tmp_path / "spare").mkdir()
    monkeypatch.setattr(temporary, "places", lambda: [spare])
    touch = Path.touch

    def refusing(path, *arguments):
        if path.is_relative_to(memory.home):
            raise OSError(errno.EROFS, "Read-only file system")
        touch(path, *arguments)

    monkeypatch.setattr(Path, "touch", refusing)
    with Memory(memory.home) as opened:
        yield opened, spare


def test_an_open_memory_obeys_a_tombstone_that_arrives_and_writes_again_later(
    stuck, tmp_path, monkeypatch
):
    memory, spare = stuck
    answer = memory.search(SECRET)
    assert answer.hits and "cannot be written (the disk is read-only)" in answer.notices[0]
    with Memory(copied(memory.home, tmp_path / "other")) as other:
        other.forget(text=SECRET)
        copied(other.home / "archive" / other._home.archive.machine, memory.home / "archive")
    assert [hit.text for hit in memory.search("The key").hits] == ["The key is ************."]

    monkeypatch.undo()
    memory.add("There is room again.")
    assert memory.search("room").hits and list(spare.iterdir()) == []


def test_verify_finds_damage_in_a_home_that_cannot_be_written(stuck):
    memory, _ = stuck
    memory.search(SECRET)
    [stream] = memory.home.glob("archive/*/originals/*/*.zst")
    stream.unlink()
    assert [problem.layer for problem in memory.verify().problems] == ["originals"]
    with pytest.raises(StorageFailed, match="cannot be written"):
        memory.verify(repair=True)


def test_a_file_that_a_sync_tool_has_set_back_is_read_in_its_newer_state(stuck, monkeypatch):
    memory, _ = stuck
    [day] = memory.home.glob("archive/*/log/*.jsonl")
    day.unlink()
    day.write_bytes(b"")
    assert memory.search(SECRET).hits
    assert any("back in time" in problem.reason for problem in memory.verify().problems)

    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(disk, "lock", refuse)
    backup = Path(memory.backup(memory.home.with_name("all.tar.zst")).file)
    assert day.read_bytes() == b"" and b'"crc32"' in contents(backup)


def test_with_no_room_anywhere_the_message_names_tmpdir_and_a_backup_still_works(stuck, tmp_path):
    memory, spare = stuck
    spare.rmdir()
    with pytest.raises(StorageFailed, match="set TMPDIR"):
        memory.search(SECRET)
    assert memory.backup(tmp_path / "all.tar.zst").bytes


def test_the_copy_of_a_killed_process_is_removed_and_one_in_use_is_not(stuck):
    memory, spare = stuck
    memory.search(SECRET)
    (abandoned := spare / "everlog-copy-killed").mkdir()
    [used] = set(spare.iterdir()) - {abandoned}
    for folder in (abandoned, used):
        os.utime(folder, (0, 0))
    with Memory(memory.home) as other:
        other.search(SECRET)
    assert list(spare.iterdir()) == [used]
