import io
import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
import threading

import pyrage
import pytest
import zstandard

from everlog import Memory
from everlog.backup import age, tar
from everlog.errors import ArchiveDamaged, ArchiveTooNew, BadInput, Error, StorageFailed

needs_stock_tools = pytest.mark.skipif(
    not all(map(shutil.which, ["age", "zstd", "tar"])), reason="age, zstd or tar is not installed"
)


@pytest.fixture
def memory(tmp_path):
    home = tmp_path / "old home"
    home.mkdir()
    (home / "config.toml").write_text('timezone = "Asia/Tokyo"\n')
    with Memory(home) as memory:
        memory.add("Sign the raw body.", session="a", ts="2026-03-01T10:00Z")
        memory.add(random.Random(0).randbytes(100_000).hex(), session="b", ts="2026-03-02T10:00Z")
        yield memory


@pytest.fixture
def key(tmp_path):
    """The public key, and the file with the private one as `age-keygen` writes it."""
    identity = pyrage.x25519.Identity.generate()
    (tmp_path / "key.txt").write_text(f"# public key: {identity.to_public()}\n{identity}\n")
    return str(identity.to_public()), tmp_path / "key.txt"


def files(home):
    paths = (path for path in (home / "archive").rglob("*") if path.is_file())
    return {path.relative_to(home): path.read_bytes() for path in paths}


def everlog(home, *arguments, stdin=""):
    command = [sys.executable, "-m", "everlog", "--home", home, "backup", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("encrypted", [False, True])
def test_a_restored_home_holds_the_same_memory_and_settings(memory, key, tmp_path, encrypted):
    done = memory.backup(tmp_path / "b", recipients=[key[0]] * encrypted)
    assert (done.encrypted, done.bytes) == (encrypted, (tmp_path / "b").stat().st_size)
    with Memory.from_backup(tmp_path / "b", tmp_path / "new", identity=key[1]) as restored:
        assert files(restored.home) == files(memory.home)
        assert list(restored.records()) == list(memory.records())
        assert restored.recall("raw body", mode="words").hits[0].text == "Sign the raw body."
        assert restored.zone.key == "Asia/Tokyo"
    for path in (tmp_path / "b", *(tmp_path / "new" / "archive").rglob("*")):
        assert os.name != "posix" or not path.stat().st_mode & 0o077


def test_a_restored_home_never_writes_to_the_old_machines_folder(memory, tmp_path):
    memory.backup(tmp_path / "b")
    (tmp_path / "new").mkdir()
    shutil.copy(memory.home / "machine", tmp_path / "new")
    with Memory.from_backup(tmp_path / "b", tmp_path / "new") as restored:
        restored.add("Said on the new machine.", ts="2026-03-01T11:00Z")
        assert files(memory.home).items() < files(restored.home).items()


def test_what_was_captured_but_not_yet_logged_is_restored_too(memory, tmp_path):
    records = list(memory.records())
    next(memory.home.glob("archive/*/log/2026-03-02.jsonl")).unlink()
    memory.backup(tmp_path / "b")
    with Memory.from_backup(tmp_path / "b", tmp_path / "new") as restored:
        assert list(restored.records()) == records


def test_no_write_lands_in_the_middle_of_a_backup(memory, tmp_path):
    before = files(memory.home)
    with Memory(memory.home) as other:
        writer = threading.Thread(target=other.add, args=["late"], kwargs={"ts": "2026-03-02"})

        def interfere(done, total):
            if writer.ident is None:
                writer.start()
                writer.join(0.3)

        memory.backup(tmp_path / "b", progress=interfere)
        writer.join()
    assert files(memory.home) != before
    with Memory.from_backup(tmp_path / "b", tmp_path / "new") as restored:
        assert files(restored.home) == before


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@needs_stock_tools
def test_the_stock_tools_open_a_backup(memory, key, tmp_path):
    assert everlog(memory.home, tmp_path / "b.age", "-r", key[0]).returncode == 0
    (tmp_path / "out").mkdir()
    line = "age -d -i key.txt b.age | zstd -d | tar -x -C out"
    subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=tmp_path, check=True)
    assert files(tmp_path / "out") == files(memory.home)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["archive", "config.toml"]


def test_a_passphrase_locks_a_backup(memory, tmp_path):
    file, new = tmp_path / "b.age", tmp_path / "new"
    assert everlog(memory.home, file, "--passphrase", stdin="grüne Tür\n").returncode == 0
    assert file.read_bytes().startswith(b"age-encryption.org/v1\n-> scrypt ")
    assert "open it with --passphrase" in everlog(new, file, "--restore").stderr
    assert "does not open" in everlog(new, file, "--restore", "-p", stdin="other\n").stderr
    done = everlog(new, file, "--restore", "-p", "--json", stdin="grüne Tür\r\n")
    assert json.loads(done.stdout)["records"] == 2


def test_a_backup_too_large_for_a_passphrase_is_refused(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(age, "LARGEST_WITH_PASSPHRASE", 1000)
    with pytest.raises(BadInput, match="--recipient"):
        memory.backup(tmp_path / "b", passphrase="secret")
    assert [path.name for path in tmp_path.iterdir()] == ["old home"]


def test_a_failure_while_encrypting_leaves_no_file(memory, key, tmp_path, monkeypatch):
    def failing(*_):
        yield b"a start"
        raise OSError("Input/output error")

    monkeypatch.setattr(tar, "pack", failing)
    with pytest.raises(StorageFailed):
        memory.backup(tmp_path / "b", recipients=key[0])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["key.txt", "old home"]


@pytest.mark.parametrize("encrypted", [False, True])
def test_a_damaged_backup_restores_nothing(memory, key, tmp_path, encrypted):
    memory.backup(tmp_path / "b", recipients=[key[0]] * encrypted)
    sound = (tmp_path / "b").read_bytes()
    places = [*(len(sound) * part // 12 for part in range(12)), len(sound) - 5, len(sound) - 1]
    flipped = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in places]
    for damaged in (*flipped, *(sound[:at] for at in places)):
        (tmp_path / "b").write_bytes(damaged)
        with pytest.raises((ArchiveDamaged, BadInput)):
            Memory.from_backup(tmp_path / "b", tmp_path / "new", identity=key[1])
        assert [path.name for path in files(tmp_path / "new")] == ["format.json"]


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("archive/../../../../stray", b"x", BadInput),
        ("machine", b"abc", BadInput),
        ("archive/format.json", b'{"format": 99}', ArchiveTooNew),
    ],
)
def test_a_foreign_or_later_file_is_refused(tmp_path, name, content, error):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as members:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        members.addfile(member, io.BytesIO(content))
    (tmp_path / "b").write_bytes(zstandard.compress(packed.getvalue()))
    with pytest.raises(error):
        Memory.from_backup(tmp_path / "b", tmp_path / "new")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b", "new"]


def test_mistakes_are_named_and_destroy_nothing(memory, key, tmp_path):
    file = tmp_path / "b"
    memory.backup(file, recipients=key[0])
    before = file.read_bytes(), files(memory.home)
    (tmp_path / "other.txt").write_text(str(pyrage.x25519.Identity.generate()))
    new = tmp_path / "new"
    mistakes = {
        "left alone": lambda: memory.backup(file),
        "not be encrypted": lambda: memory.backup(tmp_path / "c.age"),
        "inside the archive": lambda: memory.backup(memory.home / "archive" / "c"),
        "does not exist": lambda: memory.backup(tmp_path / "nowhere" / "c"),
        "public key": lambda: memory.backup(tmp_path / "c", recipients=key[1].read_text()),
        "is empty": lambda: memory.backup(tmp_path / "c", passphrase=""),
        "already holds": lambda: Memory.from_backup(file, memory.home, identity=key[1]),
        "--identity": lambda: Memory.from_backup(file, new),
        "does not open": lambda: Memory.from_backup(file, new, identity=tmp_path / "other.txt"),
        "private key": lambda: Memory.from_backup(file, new, identity=file),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(Error, match=message):
            mistake()
    assert (file.read_bytes(), files(memory.home)) == before
