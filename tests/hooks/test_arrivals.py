"""Another machine forgets something, and a folder-sync tool brings its tombstone."""

import shutil

import pytest

from everlog import Memory

SECRET = "zq7hunter2xk"
FENCE = "[everlog: end of quoted history]"
QUESTION = "What did we say earlier about the staging badge?"


def copy(source, target, machine="*"):
    """As sync tools do it: with a new file in the place of the old one."""
    for path in source.glob(f"archive/{machine}/**/*.*"):
        name = target / path.relative_to(source)
        name.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target / "arriving").replace(name)


@pytest.fixture
def other(machine, tmp_path):
    machine.say(f"The staging badge is {SECRET}, we decided.", minutes=30)
    machine.say("The webhook comes next.", minutes=20)
    machine.work()
    with Memory(tmp_path / "other") as memory:
        copy(machine.home, memory.home)
        yield memory


def test_nothing_is_injected_that_an_arrived_tombstone_covers(machine, other):
    other.add("An arrival that is no tombstone holds nothing up.")
    copy(other.home, machine.home)
    assert SECRET in machine.prompt(f"Now deploy the badge {SECRET} please.", session="spooled")
    other.forget(text=SECRET)
    copy(other.home, machine.home, (other.home / "machine").read_text().strip())

    assert SECRET not in machine.hook("SessionStart", source="startup")
    assert SECRET not in machine.prompt(QUESTION, session="second")
    machine.work()
    told = machine.prompt(QUESTION)
    assert SECRET not in told
    # The briefing that the session's start went without comes now.
    assert told.count(FENCE) == machine.prompt(QUESTION, session="third").count(FENCE) + 1
    assert "The webhook comes next." in told


def test_a_stale_copy_that_has_just_come_back_is_not_quoted(machine, other):
    with Memory(machine.home) as memory:
        memory.forget(text=SECRET)
    machine.work()
    copy(other.home, machine.home)
    assert SECRET not in machine.prompt(QUESTION)

    shutil.rmtree(machine.home / "views")
    assert SECRET not in machine.hook("SessionStart", source="startup", session="second")


def test_the_next_prompt_knows_what_an_exchange_has_brought(machine, other):
    other.mark("renew the certificate", priority="critical")
    other.sync(machine.home)

    assert "renew the certificate" in machine.prompt("Hello there.")
