import pytest
from sources import writers as w
from sources.story import PROMPTS, TELLINGS
from sources.test_real_files import ASKED, unpack
from sources.writers import grow, lines, pi, pi_call, pi_entry, pi_head, prompts, write

from everlog.episodes.episodes import gist

NAME = f"2026-03-04T10-00-00-000Z_{w.SESSION}.jsonl"


@pytest.mark.parametrize(
    ("variable", "place"),
    [
        (None, ".pi/agent/sessions/--home-user-shop--"),
        ("PI_CODING_AGENT_DIR", "other/sessions/--home-user-shop--"),
        ("PI_CODING_AGENT_SESSION_DIR", "other"),
    ],
)
def test_sync_finds_the_sessions(memory, user_home, monkeypatch, variable, place):
    if variable:
        monkeypatch.setenv(variable, "~/other")
    write(user_home / place / NAME, TELLINGS["pi"].data)
    memory.sync()
    assert prompts(memory) == PROMPTS


@pytest.mark.parametrize("at_once", [True, False])
def test_a_branch_is_abandoned_until_the_user_returns_to_it(memory, tmp_path, at_once):
    path = write(tmp_path / NAME, lines(pi_head(), pi(1, "user", "1"), pi(2, "user", "2")))
    for n, parent, live in [(3, 1, "13"), (4, 2, "124"), (5, 0, "5"), (6, 3, "136")]:
        grow(path, lines(pi(n, "user", str(n), parent)))
        if not at_once or n == 6:
            memory.ingest(path)
            assert "".join(r.text for r in memory.records() if not r.abandoned) == live
    assert prompts(memory) == list("123456")
    assert memory.reparse().revised == 0


def test_a_lost_line_abandons_nothing(memory, tmp_path):
    memory.ingest(write(tmp_path / NAME, lines(pi_head(), pi(1, "user", "1"), pi(3, "user", "3"))))
    assert [r.abandoned for r in memory.records()] == [False, False]


def test_a_fork_adds_only_what_is_its_own(memory, tmp_path):
    first = pi(1, "user", "Find it.")
    fork = lines(pi_head("fork", 5, parentSession=NAME), first, pi(6, "user", "Mend it.", 1))
    memory.ingest(write(tmp_path / "fork.jsonl", fork))
    memory.ingest(write(tmp_path / NAME, lines(pi_head(), first)))

    found = [(r.session, r.text) for r in memory.records()]
    assert found == [(w.SESSION, "Find it."), ("fork", "Mend it.")]


def test_only_the_human_speaks_for_the_human(memory, tmp_path):
    skill = '<skill name="review" location="/s/SKILL.md">\nRead all.\n</skill>'
    data = lines(
        pi_head(),
        pi(1, "user", '<file name="/a.md">\nI live in Oslo.\n</file>\nSum it up.'),
        pi(2, "user", f"{skill}\n\nthe diff"),
        *pi_call(3, "bash", {"command": "make"}, "No rule.", "A hint.", failed=True),
        pi(5, "bashExecution", None, command="ls", output="a.md", exitCode=0),
        pi_entry(6, "compaction", summary="So far."),
        pi_entry(7, "session_info", name="The review"),
    )
    assert memory.ingest(write(tmp_path / NAME, data)).unparsed == 0

    assert prompts(memory) == ["Sum it up.", "/skill:review the diff"]
    said = {(r.kind or r.type, r.text) for r in memory.records()}
    assert {("injected", "A hint."), ("result", "No rule."), ("summary", "So far.")} <= said
    assert [r.role for r in memory.records(type="action")] == ["assistant", "user"]
    assert [session.title for session in memory.sessions()] == ["The review"]


def test_reads_and_edits_feed_replay(memory, tmp_path):
    edits = [{"oldText": "one", "newText": "1"}, {"oldText": "three", "newText": "3"}]
    more = "one\ntwo\n\n[2 more lines in file. Use offset=3 to continue.]"
    data = lines(
        pi_head(),
        *pi_call(1, "read", {"path": "a.py", "limit": 2}, more),
        *pi_call(3, "read", {"path": "a.py", "offset": 3}, "three\n"),
        *pi_call(5, "edit", {"path": "a.py", "edits": edits}, "ok"),
    )
    memory.ingest(write(tmp_path / NAME, data))
    assert memory.replay(f"{w.SHOP}/a.py").content == "1\ntwo\n3\n"


def test_an_episode_ends_with_the_commands_own_words(memory, tmp_path):
    failed = "the signature is off\n\n\nCommand exited with code 1"
    data = lines(
        pi_head(),
        *pi_call(1, "bash", {"command": "make test"}, failed, failed=True),
        *pi_call(3, "write", {"path": "a.py", "content": "fixed"}, "ok"),
        *pi_call(5, "bash", {"command": "make test"}, "(no output)"),
    )
    memory.ingest(write(tmp_path / NAME, data))
    (episode,) = memory.episodes()
    assert (episode.status, episode.error) == ("resolved", "the signature is off")
    assert gist(episode.fix.outcome, passed=True) == ""


def test_the_real_programs_session(memory, shared, tmp_path):
    unpack(shared / "more-clients.tar.xz", tmp_path / "in", "/pi/home/")
    assert memory.ingest(tmp_path / "in").unparsed == 0
    assert prompts(memory) == [ASKED, "Why did we sign the raw body?"]
    assert "    payload = body\n" in memory.replay(f"{w.SHOP}/webhook.py").content
