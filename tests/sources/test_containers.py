"""Linked folders, compressed files, tar archives and standard input."""

import gzip
import io
import os
import tarfile
from pathlib import Path

import pytest
from sources.writers import lines, write

from everlog.ingest import zips


def chat(text):
    return lines({"ts": "2026-03-14T10:00:00Z", "role": "user", "text": text})


def tar(kind="", **members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{kind}") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_linked_folders_are_read_once(memory, tmp_path):
    top, shared = tmp_path / "in/top", tmp_path / "shared"
    for path in (top / "z/a.jsonl", shared / "b.jsonl", tmp_path / "in/beside.jsonl"):
        write(path, chat(path.name))
    links = {"a": top / "z", "b": shared, "c": shared, "up": "..", "f": top / "z/a.jsonl"}
    for name, target in links.items():
        (top / name).symlink_to(target)
    (shared / "back").symlink_to(top)

    report = memory.ingest(top)
    assert (report.files, report.duplicate) == (2, 0)
    assert sorted(r.text for r in memory.records()) == ["a.jsonl", "b.jsonl"]


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", chat("heron glaze")),
        ("a.jsonl.gz", gzip.compress(chat("heron glaze"))),
        *((f"a.tar{k and '.'}{k}", tar(k, a=chat("heron glaze"))) for k in ("", "gz", "bz2", "xz")),
        ("a.tgz", tar("gz", **{"b.tar": tar(**{"a.gz": gzip.compress(chat("heron glaze"))})})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_packed_input_is_stored_once_restored_and_forgotten(memory, tmp_path, name, data, piped):
    path = write(tmp_path / name, data)
    first, second = (memory.ingest(io.BytesIO(data) if piped else path) for _ in range(2))
    assert (first.stored, second.files, second.unchanged) == (1, 0, 1)
    (back,) = memory.restore(tmp_path / "back").files
    assert Path(back).read_bytes() == chat("heron glaze")

    memory.forget(text="heron")
    memory.ingest(io.BytesIO(data) if piped else path)
    memory.reparse()
    assert [r.text for r in memory.records(type="text")] == ["***** glaze"]
    assert memory.verify().problems == []


def test_piped_texts_of_one_length_stay_apart(memory):
    reports = [memory.ingest(io.BytesIO(chat(text))) for text in ("one", "two", "one")]
    assert [report.files for report in reports] == [1, 1, 0]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.tgz", tar("gz", a=chat("a"), b=chat("b" * 30_000)), "unpacks to more"),
        ("a.gz", gzip.compress(chat("b" * 30_000)), "unpacks to more"),
        ("b.tgz", tar("gz", a=chat("a"))[:-20], "could not be read"),
    ],
    ids=["large tar", "large file", "cut"],
)
def test_what_is_too_large_or_cut_is_refused(memory, tmp_path, monkeypatch, name, data, cause):
    monkeypatch.setattr(zips, "LARGEST", 20_000)
    report = memory.ingest(write(tmp_path / name, data))
    assert (report.files, [(s.failed, cause in s.reason) for s in report.skipped]) == (
        0,
        [(True, True)],
    )
