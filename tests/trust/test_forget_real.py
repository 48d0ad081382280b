"""`forget` on what real clients wrote."""

import shutil

import pytest
from sources.test_real_files import ASKED, unpack
from sources.writers import grow
from trust.homes import from_originals, said, traces

CLIENTS = ["claude-code", "codex", "gemini-cli"]
WHY, OUTPUT = "Why did we sign the raw body?", "delivery 00250 accepted"


@pytest.fixture(scope="session")
def samples(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return unpack(shared / "client-samples.tar.xz", folder, "/session/home/") / "samples"


@pytest.fixture(params=CLIENTS)
def client(request, samples, memory, user_home):
    shutil.copytree(samples / request.param / "session/home", user_home, dirs_exist_ok=True)
    memory.sync()
    memory.brief()
    memory.facts()
    return user_home


def stays_away(memory, client, tmp_path, *texts):
    """Neither from the archive, nor from the client's files as they grow, move or are rewritten."""
    assert not traces(memory.home, *texts)
    assert memory.verify().problems == []
    kept = said(memory)
    assert [r[0] for r in from_originals(memory, tmp_path / "other")] == [r[0] for r in kept]

    transcripts = sorted(client.rglob("*.jsonl"))
    for path in transcripts:
        grow(path, b"\n")
    streams = sorted(memory.home.rglob("*.zst"))
    memory.sync()
    assert sorted(memory.home.rglob("*.zst")) == streams
    assert not traces(memory.home, *texts)

    memory.ingest(shutil.copytree(client, tmp_path / "moved"))
    for path in transcripts:
        path.write_bytes(b"\n" + path.read_bytes())
    memory.sync()
    memory.reparse()
    memory.rebuild()
    assert not traces(memory.home, *texts)
    assert said(memory) == kept
    assert memory.verify().problems == []


@pytest.mark.parametrize("text", ["rejected in production", OUTPUT])
def test_a_text_leaves_no_trace_and_the_rest_stays(memory, client, tmp_path, text):
    before = said(memory)
    assert traces(memory.home, text)
    assert memory.forget(text=text).records

    blank = "*" * len(text)
    assert said(memory) == [(*rest, words.replace(text, blank)) for *rest, words in before]
    stays_away(memory, client, tmp_path, text)


def test_records_leave_no_trace_in_bookkeeping_or_sidecars(memory, client, tmp_path):
    before = said(memory)
    ids = [id for id, *_, text in before if any(words in text for words in (ASKED, WHY, OUTPUT))]
    memory.forget(ids)

    assert said(memory) == [record for record in before if record[0] not in ids]
    stays_away(memory, client, tmp_path, ASKED, WHY, OUTPUT)


def test_a_project_goes_with_all_that_was_said_in_it(memory, client, tmp_path):
    lines = {line for *_, text in said(memory) for line in text.splitlines()}
    memory.forget(project="shop")

    assert said(memory) == []
    stays_away(memory, client, tmp_path, *[line for line in lines if line.count(" ") > 3][:60])


def test_a_text_leaves_a_published_export(memory, shared, tmp_path):
    folder = unpack(shared / "transcripts.tar.xz", tmp_path / "in", "/(chatgpt|claude-ai)/")
    memory.ingest(folder)
    for client in ("chatgpt", "claude-ai"):
        records = memory.records(client=client, type="text")
        text = max((record.text for record in records), key=len)[40:400]
        memory.forget(text=text)
        memory.ingest(folder)
        assert not traces(memory.home, text)
    assert memory.verify().problems == []
