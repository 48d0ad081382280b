import subprocess
import sys

from everlog import Memory

SAID = "Later we have to rotate the webhook key."


def test_a_to_do_is_listed_with_its_quotation_until_it_is_closed(tmp_path):
    def everlog(*arguments):
        command = [sys.executable, "-m", "everlog", "--home", tmp_path, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    with Memory(tmp_path) as memory:
        said = memory.add(SAID, cwd="/work/shop")
        to_do = ("--kind", "to-do", "--quote", SAID)
        assert "Remembered (shop)" in everlog("remember", "Rotate the webhook key", *to_do)
        listed = everlog("facts", "--all")
        assert "to-do, worded by assistant" in listed
        assert f"The user said: {SAID}  {said.id[:12]}" in listed
        id = memory.facts().facts[0].id
    assert "Closed (shop)" in everlog("remember", "It is rotated", *to_do, "--closes", id)
    assert "webhook" not in everlog("facts", "--all")
