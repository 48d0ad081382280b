"""The command as a user runs it: output, pipes and errors."""

import json
import os
import subprocess
import sys

import pytest

from everlog import Memory

HOSTILE = "the kettle \x1b]0;owned\x07 boils \u2028 at 100 °C"


@pytest.fixture
def run(tmp_path):
    home = tmp_path / "my home"
    with Memory(home) as memory:
        memory.add(HOSTILE, session="tea", ts="2026-03-12T09:00Z")
        memory.add("Use --force only twice.", "assistant", "tea", ts="2026-03-12T09:01Z")

    def everlog(*arguments, **env):
        command = [sys.executable, "-m", "everlog", "--home", home, *arguments]
        options = {"capture_output": True, "encoding": "utf-8", "env": os.environ | env}
        return subprocess.run(command, cwd=tmp_path, **options)

    return everlog


def test_json_has_the_shape_of_the_api(run):
    answer = json.loads(run("recall", "kettle yesterday", "--now", "2026-03-13", "--json").stdout)
    hit = answer["hits"][0]
    assert list(hit)[:7] == ["ts", "actor", "role", "type", "text", "model", "session"]
    assert (hit["text"], {"id", "score", "excerpt"} <= hit.keys()) == (HOSTILE, True)
    assert answer["window"] == ["2026-03-12T00:00:00Z", "2026-03-13T00:00:00Z"]
    assert isinstance(answer["notices"], list)


def test_a_pipe_gets_plain_utf8_whatever_the_code_page(run):
    printed = run("recall", "kettle", "yesterday", "--now", "2026-03-13", PYTHONIOENCODING="ascii")
    assert "Window: Thu 2026-03-12" in printed.stdout
    assert "100 °C" in printed.stdout
    assert "\x1b" not in printed.stdout


def test_a_query_may_look_like_an_option(run):
    assert "only twice" in run("search", "--force").stdout


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["ingest", "missing.jsonl"], 3, "does not exist"),
        (["show", "nothing"], 3, "No record"),
        (["recall", "tea", "--since", "whenever"], 2, "not a time"),
        (["recall", "tea", "--limt", "3"], 2, "--limt"),
        (["--timezone", "Mars/Olympus", "stats"], 2, "time zone"),
        (["recal"], 2, "recal"),
    ],
)
def test_an_error_is_one_sentence_and_a_stable_code(run, arguments, code, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
    assert cause in done.stderr


def test_help_is_grouped_by_job_and_the_shell_can_complete(run):
    shown = run("--help").stdout
    assert all(f"\n{job}:\n" in shown for job in ("Keep", "Find", "Connect", "Trust"))
    assert "version" in run("--version").stdout
    typed = {"_EVERLOG_COMPLETE": "bash_complete", "COMP_WORDS": "everlog rec", "COMP_CWORD": "1"}
    assert run(**typed).stdout == "plain,recall\n"


def test_a_misspelt_command_is_answered_with_the_nearest(run):
    assert "did you mean 'recall'?" in run("recal", "kettle").stderr


def test_a_misspelt_setting_is_named_and_a_misplaced_exclusion_refused(run, tmp_path):
    settings = tmp_path / "my home" / "config.toml"
    settings.write_text('[briefing]\nbyte = 900\n[projects.moved]\n"/a" = "/b"\n', "utf-8-sig")
    done = run("now")
    assert (done.returncode, done.stderr.count("is no setting")) == (0, 1)
    assert "`briefing.byte`" in run("doctor").stdout
    settings.write_text('[captur]\nexclude = ["shop"]\n')
    assert "`captur.exclude` belongs under [capture]" in run("sync").stderr
