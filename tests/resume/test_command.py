"""Which session `everlog resume` takes, and what it starts."""

import os
import subprocess
import sys
from datetime import UTC, timedelta

import pytest
from scripted_sessions import START, Claude

from everlog.cli import render
from everlog.errors import BadInput, NotFound


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "Zoë's shop"
    (folder / "docs").mkdir(parents=True)
    return folder


@pytest.fixture
def memory(remember, shop):
    talks = [
        ("kettle-1", shop, "Why does the kettle trip the fuse?", "The kettle draws 16 A."),
        ("toaster-2", shop, "Order a new toaster.", "Ordered."),
        ("garden-3", "/work/garden", "Prune the roses.", "Pruned."),
    ]
    sessions = []
    for day, (name, folder, prompt, reply) in enumerate(talks):
        sessions.append(Claude(name, START + timedelta(day), str(folder)))
        sessions[-1].user(prompt)
        sessions[-1].say(reply)
    return remember(*sessions)


def test_a_session_is_chosen_by_project_id_record_or_question(memory, shop):
    record = memory.search("16 A").hits[0].id
    wanted = {"": "toaster-2", "garden-3": "garden-3", record[:8]: "kettle-1"}
    wanted["why did the kettle trip the fuse"] = "kettle-1"
    assert {one: memory.resume(one, cwd=shop).session.id for one in wanted} == wanted


def test_nothing_is_started_on_a_guess(memory, tmp_path):
    for wanted in ("", "0123456789abcdef", "quantum chromodynamics"):
        with pytest.raises(NotFound):
            memory.resume(wanted, cwd=tmp_path)
    with pytest.raises(BadInput, match="`--in` takes claude-code, "):
        memory.resume("kettle-1", client="emacs")


def test_sessions_say_how_to_resume_them(memory):
    memory.add("Hello.", session="tea time")
    first, second, *_ = memory.sessions()
    assert first.resume == "everlog resume --in CLIENT 'tea time'"
    assert f"To continue a session: {second.resume}" in list(render.sessions([second], UTC))[-1]
    assert second.resume == "everlog resume garden-3"
    with pytest.raises(BadInput, match="--in CLIENT"):
        memory.resume("tea time")
    assert "Hello." in memory.handoff("tea time")


@pytest.mark.skipif(os.name == "nt", reason="the client is a shell script")
def test_the_client_is_started_in_the_folder_as_the_printed_line_does(memory, shop, tmp_path):
    client = tmp_path / "bin/claude"
    client.parent.mkdir()
    client.write_text('#!/bin/sh\necho "$PWD" "$@"\nexit 7\n')
    client.chmod(0o755)
    env = os.environ | {"PATH": str(client.parent)}

    def run(*command):
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", cwd=tmp_path)

    resume = [sys.executable, "-m", "everlog", "--home", memory.home, "resume", "kettle-1"]
    for done in (run("/bin/sh", "-c", run(*resume, "--print").stdout), run(*resume)):
        assert (done.returncode, done.stdout) == (7, f"{shop} --resume kettle-1\n")
