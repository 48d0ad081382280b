import json

import pytest
from click.testing import CliRunner
from scripted_sessions import Claude

from everlog.cli import everlog
from everlog.errors import BadInput, NotFound

TEXT = "one\r\n\x1b[31mtwo\nthree"


@pytest.fixture
def run(remember):
    session = Claude()
    session.user("fix \x1b[2J it")
    session.run("pytest", "FAILED test_app.py::test_two", 1)
    session.write("app.py", "one\n")
    session.write("app.py", TEXT)
    session.run("pytest", "1 passed")
    session.run("git commit -am Fix", "[main abc1234] Fix\n 1 file changed")
    home = str(remember(session).home)
    return lambda *words: CliRunner().invoke(
        everlog, ["--home", home, *words], catch_exceptions=False
    )


def test_replay_prints_the_very_bytes_and_says_the_status_apart(run):
    result = run("replay", "app.py")
    assert result.stdout_bytes == TEXT.encode()
    assert result.stderr.startswith("exact  /work/shop/app.py")
    assert run("replay", "app.py", "--lines", "3").stdout == "three"
    assert "+three\n" in run("replay", "app.py", "--diff", "2025-05-13 15:00:55").stdout
    with pytest.raises(NotFound):
        run("replay", "nothing.py")


def test_out_writes_a_new_file_and_never_replaces_one(run, tmp_path):
    out = tmp_path / "copy.py"
    assert run("replay", "app.py", "--out", str(out)).stdout == ""
    with pytest.raises(BadInput, match="exists"):
        run("replay", "app.py", "--lines", "1", "--out", str(out))
    assert out.read_bytes() == TEXT.encode()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["history", "app.py"], "+three"),
        (["history", "app.py", "--line", "3"], "asked: fix"),
        (["commits", "abc1"], "abc1234 Fix"),
        (["commands", "tests"], "$ pytest\n  → succeeded: 1 passed"),
        (["recall", "pytest", "--type", "action", "--mode", "words"], "→ failed: FAILED test_app"),
        (["episodes"], "fix: app.py"),
        (["status", "shop"], "app.py (2 changes)"),
    ],
)
def test_each_report_is_harmless_text_or_json(run, words, said):
    text = run(*words).stdout
    assert said in text
    assert "\x1b" not in text
    assert json.loads(run(*words, "--json").stdout)
