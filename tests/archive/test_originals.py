import io
import os
import shutil
from pathlib import Path

import pytest
import zstandard
from sources.writers import claude, claude_path, grow, lines, prompts, write

from everlog import Memory
from everlog.errors import ArchiveTooNew
from everlog.ingest import capture


def said(*texts, first=1):
    return lines(*(claude(n, "user", text) for n, text in enumerate(texts, first)))


def streams(memory):
    return sorted(memory.home.glob("archive/*/originals/*/*.zst"))


def test_a_growing_file_adds_its_new_bytes_to_one_plain_zstd_file(memory, user_home):
    path = write(claude_path(user_home), said("one"))
    memory.sync()
    (stream,) = streams(memory)
    before = stream.read_bytes()
    grow(path, said("two", first=2))

    assert memory.sync().stored == 1
    assert stream.read_bytes().startswith(before)
    packed = io.BytesIO(stream.read_bytes())
    reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    assert reader.read() == path.read_bytes()


def test_a_rewritten_or_deleted_file_loses_nothing(memory, user_home, tmp_path):
    for text in ("one", "two"):  # of one length
        path = write(claude_path(user_home), said(text))
        memory.sync()
    path.unlink()
    memory.sync()

    assert prompts(memory) == ["one", "two"]
    restored = {
        Path(file).read_bytes(): Path(file) for file in memory.restore(tmp_path / "b").files
    }
    assert restored[said("two")] == tmp_path / "b" / path.relative_to(path.anchor)
    assert restored[said("one")].name == path.name


def test_sync_opens_no_file_that_has_not_changed(memory, user_home, monkeypatch):
    path = write(claude_path(user_home), said("one"))
    write(path.with_suffix("") / "tool-results/empty.txt", b"")
    write(path.with_name("out.jsonl"), lines(claude(1, "user", "x", cwd="/secret")))
    (memory.home / "config.toml").write_text("[capture]\nexclude = ['/secret']")
    memory.sync()
    opened, real = [], Path.open
    monkeypatch.setattr(Path, "open", lambda p, *a, **k: opened.append(p) or real(p, *a, **k))

    assert memory.sync().unchanged == 2
    assert not [p for p in opened if p.is_relative_to(user_home) or p.suffix == ".zst"]


def test_a_large_file_is_known_by_its_ends(memory, user_home, monkeypatch):
    monkeypatch.setattr(capture, "_PIECE_BYTES", 600)
    monkeypatch.setattr(capture, "_END_BYTES", 300)
    texts = [f"word{n}" for n in range(12)]
    path = write(claude_path(user_home), said(*texts[:9]))
    memory.sync()
    grow(path, said(texts[9], first=10))
    memory.sync()
    assert len(streams(memory)) == 1

    write(path, said("other", *texts[1:]))
    memory.sync()
    assert len(streams(memory)) == 2
    assert sorted(prompts(memory)) == sorted(["other", *texts])


def test_batches_and_pieces_may_end_within_a_line(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "_PIECE_BYTES", 70)
    monkeypatch.setattr(capture, "_END_BYTES", 10)
    monkeypatch.setattr("everlog.home.writer.BATCH_BYTES", 200)
    texts = [f"word{n} " * n for n in range(1, 12)]
    report = memory.ingest(write(tmp_path / "a", said(*texts)))

    assert (prompts(memory), report.duplicate, report.unparsed) == (texts, 0, 0)


def test_restore_keeps_odd_names_and_overwrites_nothing(memory, tmp_path):
    memory.ingest(write(tmp_path / os.fsdecode(b"a \xff.jsonl"), said("one")))
    (file,) = memory.restore(tmp_path / "back").files
    assert os.fsencode(file).endswith(b"/a \xff.jsonl")
    Path(file).write_text("mine")

    assert len(memory.restore(tmp_path / "back").problems) == 1
    assert Path(file).read_text() == "mine"


def test_a_lost_index_folder_stores_nothing_twice(user_home, tmp_path):
    path = write(claude_path(user_home), said("one"))
    with Memory(tmp_path / "home") as memory:
        memory.sync()
    shutil.rmtree(tmp_path / "home/index")
    grow(path, said("two", first=2))

    with Memory(tmp_path / "home") as memory:
        assert memory.sync().stored == 1
        assert (prompts(memory), len(streams(memory))) == (["one", "two"], 1)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_the_home_is_owner_only(memory, tmp_path):
    memory.ingest(write(tmp_path / "a", said("one")))
    assert not [p for p in (memory.home, *memory.home.rglob("*")) if p.stat().st_mode & 0o077]


def test_a_newer_format_is_refused_untouched(tmp_path):
    marker = write(tmp_path / "archive/format.json", b'{"format": 2}')
    with pytest.raises(ArchiveTooNew):
        Memory(tmp_path)
    assert list(tmp_path.rglob("*")) == [marker.parent, marker]
