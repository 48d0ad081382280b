"""A tool that knows nothing of Everlog copies an old state of a machine's files back over them."""

import shutil
import subprocess

import pytest
from trust.homes import said, traces

from everlog import Memory

SECRET = "zq7hunter2xk"
pytestmark = pytest.mark.skipif(not shutil.which("rsync"), reason="rsync is not installed")


def rsync(source, target, *options):
    (target / "archive").mkdir(parents=True, exist_ok=True)
    folders = (f"{home / 'archive'}/" for home in (source, target))
    subprocess.run(["rsync", "-a", *options, *folders], check=True)


@pytest.fixture(params=["backup", "rsync"])
def homes(request, tmp_path):
    """A laptop that was seeded from a desk, which has worked on and seen no other machine."""
    desk, laptop = tmp_path / "desk", tmp_path / "laptop"
    with Memory(desk) as memory:
        memory.add(f"My key is {SECRET}.")
        if request.param == "backup":
            memory.backup(tmp_path / "seed")
            Memory.from_backup(tmp_path / "seed", laptop).close()
        else:
            rsync(desk, laptop)
        memory.note("A newer note.")
        memory.mark("webhooks")
        memory.add("On another day.", ts="2026-01-02T10:00Z")
        memory.forget(text=SECRET)
        return desk, laptop, said(memory)


@pytest.mark.parametrize("written_by_release", [False, True])
def test_rsync_there_and_back_loses_nothing_and_undoes_no_forget(homes, written_by_release):
    desk, laptop, before = homes
    if written_by_release:  # which kept no anchors, so the upgrade's first command has to
        shutil.rmtree(desk / "anchors", ignore_errors=True)
        Memory(desk).close()
    rsync(laptop, desk)
    rsync(desk, laptop)

    with Memory(desk) as memory:
        assert "older copy" in " ".join(memory.search("note").notices)
        assert said(memory) == before
        assert memory.verify().problems == []
    assert not traces(desk, SECRET)


def test_what_a_mirror_deletes_is_put_back(homes):
    desk, laptop, before = homes
    with Memory(laptop) as memory:
        memory.add("On the laptop.")
    rsync(laptop, desk, "--delete")

    with Memory(desk) as memory:
        assert set(said(memory)) > set(before)


def test_verify_names_a_replaced_file_even_without_an_index(homes):
    desk, laptop, before = homes
    rsync(laptop, desk)
    shutil.rmtree(desk / "index")

    with Memory(desk) as memory:
        assert any("back in time" in problem.reason for problem in memory.verify().problems)
        assert memory.verify(repair=True).problems == []
        assert said(memory) == before


@pytest.mark.parametrize("command", ["rebuild", "restore", "backup"])
def test_no_command_takes_the_older_copy_for_the_truth(homes, tmp_path, command):
    desk, laptop, _ = homes
    rsync(laptop, desk)

    with Memory(desk) as memory:
        getattr(memory, command)(*([] if command == "rebuild" else [tmp_path / "out"]))
    assert traces(desk / "archive", "A newer note.")


@pytest.mark.parametrize("anchored", [True, False])
def test_verify_reports_a_loss_until_it_is_accepted(homes, anchored):
    desk, laptop, _ = homes
    if not anchored:
        shutil.rmtree(desk / "anchors", ignore_errors=True)
    rsync(laptop, desk, *(["--inplace"] if anchored else []))

    with Memory(desk) as memory:
        memory.sync()
        for _ in range(8):
            memory.add("The file grows past its old size, and the index knows no better.")
        reasons = [problem.reason for problem in memory.verify().problems]
        assert "has gone back in time, and has lost records: 3" in reasons
        assert "back in time" in " ".join(memory.verify(repair=True).repaired)
        assert memory.verify().problems == []
