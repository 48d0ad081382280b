"""OpenCode, whose subagents and forks are further sessions in its database."""

from drivers.opencode import OpenCode
from rig import quoted
from scripted_model import Step

from everlog import Memory

FIRST, TASK, NEXT = "Find the verifier.", "Look for verify.py.", "Now mend it."


def test_a_subagent_and_a_fork_add_no_prompts_and_come_back_with_the_session(rig):
    client = OpenCode(rig)
    rig.everlog("setup", "--yes")
    task = Step(
        tool="task", args={"description": "Look", "prompt": TASK, "subagent_type": "explore"}
    )
    main, subagent, _ = client.ask(FIRST, task, Step("It is in src."), Step("Found."))
    assert quoted(main)
    assert not quoted(subagent)
    session = client.session
    client.ask(NEXT, Step("Mended."), resume=True, flags=["--fork"])
    fork, client.session = client.session, session
    assert rig.leftovers() == []

    def said():
        with Memory(rig.home) as memory:
            assert memory.sync().unparsed == 0
            kept = (r for r in memory.records() if r.type == "text" or r.kind == "task")
            return [(r.session, bool(r.agent), r.text) for r in kept]

    expected = [(session, False, FIRST), (session, True, TASK), (session, True, "It is in src.")]
    expected += [(session, False, "Found."), (fork, False, NEXT), (fork, False, "Mended.")]
    assert said() == expected

    client.delete()
    assert len(rig.everlog("resume", session)["restored"]) == 2
    assert said() == expected
