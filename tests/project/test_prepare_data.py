"""Preparing the outside data from copies that are already in the downloads folder."""

import json
import lzma
import runpy
import shutil
import subprocess
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

script = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "scripts/prepare_data.py"))
SESSION = "0a93878f-0000-4000-8000-3cd81cd3d499"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def unpacked(path):
    with tarfile.open(path) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


@pytest.fixture
def prepare(tmp_path):
    def prepare(name, *rows):
        save(tmp_path / f"{name}.txt", "\n".join(" ".join(map(str, r)) for r in rows).encode())
        script.prepare(name, tmp_path, tmp_path / "data", subsets=tmp_path)
        return tmp_path / "data" / script.SETS[name][1]

    return prepare


def test_the_listed_parts_are_kept_in_order_and_differences_are_named(prepare, tmp_path, capsys):
    a, b, c = ({"sample_id": name, "qa": []} for name in "abc")
    save(tmp_path / "locomo10.json", [a, b, c])
    path = prepare("locomo", ("c", script.digest(c)), ("a", "0"), ("z", "0"))
    assert json.loads(lzma.decompress(path.read_bytes())) == [c, a]
    assert "1 of 3 parts are as measured\n  different: a\n  missing: z" in capsys.readouterr().out
    with pytest.raises(ValueError, match="no part"):
        prepare("locomo", ("z", "0"))


def test_questions_about_other_conversations_are_left_out(prepare, tmp_path):
    talk, questions = "ConversationData/1.json", "TestData/time_qs/test_month.json"
    save(tmp_path / "Zyphra+TemporalMemoryDataset" / talk, {})
    save(tmp_path / "Zyphra+TemporalMemoryDataset" / questions, {"file_1": [1], "file_2": [2]})
    files = unpacked(prepare("temporal", (talk, 0), (questions, 0)))
    assert files == {f"temporal/{talk}": b"{}", f"temporal/{questions}": b'{"file_1": [1]}'}


def test_a_sentence_is_found_by_its_digest(prepare, tmp_path):
    case = {"Input": "on 3 May", "Context": {"ReferenceDateTime": "2020-06-01T00:00:00"}}
    case["Results"] = [{"Resolution": {"values": [{"value": f"{y}-05-03"} for y in (2020, 2021)]}}]
    save(tmp_path / "microsoft+Recognizers-Text/Specs/DateTime/English/DateTimeModel.json", [case])
    row = {"language": "English", "text": "on 3 May", "now": "2020-06-01T12:00:00+00:00"}
    row["day"] = "2020-05-03"
    assert json.loads(prepare("past-dates", (1, script.digest(row))).read_bytes()) == row


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_transcript_is_taken_from_history_at_the_length_that_was_measured(prepare, tmp_path):
    line = f'{{"sessionId": "{SESSION}", "cwd": "/Users/%s/shop", "to": "%s"}}\n'.encode()
    git = ["git", "-C", tmp_path / "a+b", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for lines in (1, 2, 3):
        save(tmp_path / "a+b/0a/0/full.jsonl", line % (b"me", b"me@example.org") * lines)
        save(tmp_path / "a+b/tests/chat.md", b"#### hello\n" * lines)
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "More"]):
            subprocess.run([*git, *command], check=True)
    session, chat = f"codex/a+b/{SESSION}.jsonl", "aider/a+b/tests__chat.md"
    assert unpacked(prepare("transcripts", (session, 0, 2), (chat, 0, 1))) == {
        f"transcripts/{session}": line % (b"dev", b"dev@example.com") * 2,
        f"transcripts/{chat}": b"#### hello\n",
    }
