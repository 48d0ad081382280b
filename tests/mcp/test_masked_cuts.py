"""No way of asking for a part of a file or a record shows what the whole would hide."""

import random
import string

import pytest

ARMOUR = "-----{} PRIVATE" + " KEY-----"
BODY = [
    "".join(random.Random(n).choices(string.ascii_letters + "0123456789", k=64)) for n in range(13)
]
*KEY, NEW_LINE = BODY
FILE = "\n".join([ARMOUR.format("BEGIN"), *KEY, ARMOUR.format("END"), "line fifteen", ""])


def leaks(text):
    return [line for line in BODY if line[:12] in text or line[-12:] in text]


@pytest.fixture
def edited(claude, project):
    """A key is written, and then one line in its middle is changed."""
    path = str(project / "deploy.pem")
    claude.use("Write", "ok", file_path=path, content=FILE)
    claude.use("Edit", "ok", file_path=path, old_string=KEY[6], new_string=NEW_LINE)


def test_replayed_lines_are_masked_and_keep_their_numbers(call, edited):
    body = call("replay", path="deploy.pem", lines="2-13")
    assert not leaks(body)
    assert body.count("[masked]\n") == 12
    assert "line fifteen" in call("replay", path="deploy.pem", lines="15")
    assert call("replay", path="deploy.pem").splitlines()[-3] == "line fifteen"


def test_diffs_show_that_a_key_changed_but_none_of_it(call, edited):
    for text in (
        call("history", path="deploy.pem"),
        call("history", path="deploy.pem", line=8),
        call("replay", path="deploy.pem", since="2026-03-01T10:02:30Z"),
    ):
        assert not leaks(text)
        assert "@@ -5,7 +5,7 @@" in text
        assert "-[masked]" in text and "+[masked]" in text


def test_the_library_masks_only_when_asked(call, edited, memory):
    memory.sync()
    assert memory.replay("deploy.pem", lines="2").content == f"{KEY[0]}\n"
    assert memory.history("deploy.pem", line=8).line == NEW_LINE
    assert memory.history("deploy.pem", line=8, masked=True).line == "[masked]"


def test_an_error_that_is_cut_inside_a_key_shows_none_of_it(call, claude):
    error = f"\x1b[31mValueError\x1b[0m: {'bad ' * 67}ghp_{KEY[0]}\nnoise\nTypeError: worse"
    claude.say("user", "Run the tests")
    claude.use("Bash", f"Exit code 1\n{error}", failed=True, command="pytest")
    found = call("episodes")
    assert "ValueError" in found
    assert not leaks(found)


def test_the_end_of_a_very_long_key_is_masked(call, memory):
    record = memory.add("\n".join([ARMOUR.format("BEGIN"), *KEY * 80, ARMOUR.format("END")]))
    assert not leaks(call("read", id=record.id, offset=30_000))
