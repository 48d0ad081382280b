import subprocess
import sys
from datetime import datetime
from importlib import import_module
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from everlog import Memory

EXAMPLES = Path(__file__).parents[2] / "examples"
ANSWERS = {
    "webhook fix": ["rejects every real delivery", "signs the raw request body"],
    "SQLite and not Postgres": ["one writer is plenty"],
    "when do we deploy": ["on Fridays", "on Mondays now"],
    "yesterday morning": ["653 degrees", "read it as unsigned"],
    "database is locked": ["sqlite3.OperationalError"],
    "episodes": ["signature mismatch", "dead end"],
}


def test_the_demo_answers_its_questions_without_a_model(tmp_path, user_home):
    demo = [sys.executable, EXAMPLES / "demo.py", tmp_path / "demo"]
    _, ingested, *asked = subprocess.check_output(demo, text=True).split("\n$ everlog ")

    assert " 0 lines unparsed" in ingested
    for output, (question, answers) in zip(asked, ANSWERS.items(), strict=True):
        command, _, printed = output.partition("\n")
        assert question in command
        assert [answer for answer in answers if answer not in printed] == []
    assert not list(user_home.iterdir())


@pytest.mark.parametrize("day", range(2, 9))
@pytest.mark.parametrize(("hour", "zone"), [(0, "Asia/Tokyo"), (23, "America/Chicago")])
def test_last_tuesdays_fix_is_found_on_any_day_at_any_hour(tmp_path, monkeypatch, day, hour, zone):
    monkeypatch.syspath_prepend(EXAMPLES)
    now = datetime(2026, 3, day, hour, 5, tzinfo=ZoneInfo(zone))
    import_module("history").write(tmp_path / "transcripts", now)

    with Memory(tmp_path / "home", timezone=zone) as memory:
        memory.ingest(tmp_path / "transcripts")
        answer = memory.recall("that webhook fix from last Tuesday night", now=now, limit=4)
        fixes = [hit for hit in answer.hits if "signs the raw request body" in hit.text]
        assert fixes
        assert answer.window[0] <= fixes[0].ts < answer.window[1]
        assert max(record.ts for record in memory.records()) < now
