"""An ordinary turn costs one capture of one transcript. The rest is done when it is needed."""

import shutil
import subprocess
import sys

import pytest

from everlog.home import Home
from everlog.hooks import events, worker
from everlog.hooks.turn import Turn
from everlog.index.scope import Scope
from everlog.views import files

fcntl = pytest.importorskip("fcntl", reason="holds the worker with a POSIX lock")

NEXT = "Move the invoices to the new queue."


@pytest.fixture
def live(used):
    """A session whose first turn is over."""
    used.say("Look at the invoices.", session="live")
    used.hook("Stop")
    used.work(thoroughly=False)
    return used


def turn(machine, text=NEXT):
    machine.say(text, session="live")
    machine.hook("Stop")
    machine.work(thoroughly=False)


def stored(machine):
    with Home(machine.home) as home, home.reading() as index:
        return [record.text for record in Scope().prompts().first(index)]


def test_a_prompt_wants_the_worker_only_if_the_last_turn_has_not_ended(used):
    used.prompt("Add a retry.")
    assert not worker.wanted(used.home).exists()
    used.prompt("No, stop.")
    assert worker.wanted(used.home).exists()


def test_other_transcripts_wait_for_the_hourly_look(live):
    live.say("A session without hooks.", session="other")
    turn(live)
    assert NEXT in stored(live) and "A session without hooks." not in stored(live)
    last = files.read(live.home / files.LAST_LOOK)
    files.write(live.home / files.LAST_LOOK, last | {"at": last["at"] - 3601})
    turn(live, "And the refunds.")
    assert "A session without hooks." in live.prompt("Go on.")


def test_the_next_session_is_briefed_on_the_last_turn_and_sees_its_prompt_once(live):
    live.prompt(NEXT)
    turn(live)
    context = []  # in this process, which has no deadline
    start = events.parse("claude-code", live.payload("SessionStart", "next"))
    Turn(live.home, start, context).answer()
    assert NEXT in "".join(context).partition("# Briefing")[2]
    assert live.prompt("Go on.", session="third").count(NEXT) == 1


def test_a_stale_copy_of_the_live_stream_is_noticed_before_it_is_appended_to(live):
    stream = max(live.home.glob("archive/*/originals/*/*.zst"), key=lambda p: p.stat().st_mtime)
    older = shutil.copy(stream, live.user / "older")
    turn(live)
    whole = stream.read_bytes()
    shutil.move(older, stream)
    turn(live, "And the refunds.")
    assert stream.read_bytes().startswith(whole) and stored(live)[-2:] == [NEXT, "And the refunds."]


def test_the_worker_of_a_turn_loads_no_rules_for_facts_briefings_or_episodes(live):
    live.say(NEXT, session="live")
    live.hook("Stop")
    live.free_worker()
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "everlog.hooks.worker_main",
        live.home,
        "0",
    ]
    with worker.lock(live.home).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        log = subprocess.run(command, stdin=lock, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert not loaded & {"everlog.facts", "everlog.briefing.brief", "everlog.episodes", "numpy"}
    assert NEXT in stored(live)


def test_a_session_s_end_prepares_the_briefing_of_its_own_project_only(live):
    with Home(live.home) as home:
        home.add("text", "Draft the newsletter.", role="user", cwd=live.user / "blog")
    live.say(NEXT, session="live")
    live.hook("SessionEnd")
    live.work(thoroughly=False)
    [view] = live.home.glob("views/projects/shop*/brief.json")
    assert NEXT in view.read_text() and not list(live.home.glob("views/projects/blog*/brief.json"))
