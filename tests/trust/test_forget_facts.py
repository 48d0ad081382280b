import shutil
import subprocess

import pytest
from scripted_sessions import Claude

from everlog import Memory

SAID = "The staging database is off limits for migrations."
RULE = "Staging gets zero migrations, whatever happens"
OTHER = "Also, invoices are always sent on Mondays."


def stored(home):
    """All that a home's files hold, unpacked."""
    return b"".join(
        subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
        if path.suffix == ".zst"
        else path.read_bytes()
        for path in home.rglob("*")
        if path.is_file()
    )


@pytest.fixture
def curated(remember):
    session = Claude()
    session.user(SAID)
    session.call("mcp__everlog__remember", {"statement": RULE, "quote": "off limits for"})
    session.user(OTHER)
    session.call("mcp__everlog__facts", {}, f"rule | shop\n  {RULE}")
    memory = remember(session)
    fact = memory.remember(RULE, kind="rule", quote=SAID).fact
    memory.remember("Invoices go out on Mondays", kind="rule", quote=OTHER)
    assert b"zero migrations" in stored(memory.home)
    return memory, fact


@pytest.mark.parametrize("by", ["id", "text"])
def test_a_fact_goes_with_its_quotation(curated, by):
    memory, fact = curated
    choice = {"ids": fact.quotation.record} if by == "id" else {"text": "staging database"}
    preview = memory.forget(**choice, preview=True)
    assert fact.record in preview.records
    memory.forget(**choice, previewed=preview)

    assert b"zero migrations" not in stored(memory.home)
    assert b"staging database" not in stored(memory.home)
    memory.reparse()
    assert [f.text for f in memory.facts().facts if f.quotation] == ["Invoices go out on Mondays"]
    assert memory.verify().problems == []


@pytest.mark.parametrize("by", ["id", "text"])
def test_a_fact_from_another_machine_syncs_and_goes_too(remember, tmp_path, by):
    session = Claude()
    session.user(SAID)
    here = remember(session)

    def send(source, target):
        shutil.copytree(source.home / "archive", target.home / "archive", dirs_exist_ok=True)

    with Memory(tmp_path / "there") as there, Memory(tmp_path / "third") as third:
        send(here, there)
        fact = there.remember(RULE, kind="rule", quote=SAID).fact
        send(there, third)
        assert third.facts().facts == [fact]

        # This machine has never seen the fact, so its tombstone cannot name it.
        choice = {"ids": fact.quotation.record} if by == "id" else {"text": "staging database"}
        here.forget(**choice)
        send(here, there)
        there.sync()
        assert not any(fact.quotation for fact in there.facts().facts)
        assert b"zero migrations" not in stored(there.home)
        assert there.verify().problems == []
