"""A command fails with an error that an earlier session solved, in each real client."""

import pytest
from driver import each_client
from rig import quoted
from scripted_model import Step

CHECK = """#!/bin/sh
[ -n "$SHOP_DB" ] && echo "All good." && exit
echo "fatal: the shop's database has not been named" >&2
exit 1
"""
FAILS, WORKS = "./check.sh", "SHOP_DB=test ./check.sh"


def hints(request):
    return [block for block in quoted(request) if "This error was solved before" in block]


@each_client
def test_the_fix_of_an_earlier_session_arrives_once(rig, driver):
    if not driver.hears_of_failures:
        pytest.skip("no hook of this client can speak after a command")
    (rig.project / FAILS).write_text(CHECK)
    (rig.project / FAILS).chmod(0o755)
    client = driver(rig)
    rig.everlog("setup", "--yes")
    requests = client.ask("Run the check.", *map(client.shell, (FAILS, WORKS)), Step("It passes."))
    assert hints(requests[-1]) == []
    assert rig.leftovers() == []

    steps = map(client.shell, (FAILS, f"{FAILS} --again", WORKS))
    before, told, *_, last = client.ask("Check it once more.", *steps, Step("It passes."))
    assert hints(before) == []
    [hint] = hints(told)
    assert f"This worked: `{WORKS}`" in hint
    assert hints(last) == [hint]
    assert rig.leftovers() == []
    hits = rig.everlog("recall", "error solved before, this worked", "--limit", "100")["hits"]
    assert [hit["text"] for hit in hits if hints(hit["text"])] == []

    if client.ask_after_compaction:
        *_, request = client.ask_after_compaction("What is left to do?")
        blocks = quoted(client.since_compaction(request))
        assert any("Commands that worked" in block and WORKS in block for block in blocks)
