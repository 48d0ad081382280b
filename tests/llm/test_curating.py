"""The model curates finished sessions once, and only what it can prove is kept."""

import json
import re
import shutil
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from click.testing import CliRunner

from everlog import Memory, paths
from everlog.cli import curation
from everlog.cli.app import everlog
from everlog.errors import BadInput
from everlog.home import Home
from everlog.hooks import worker_main

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
ASKED = "Invoices go through the queue from here on, because the cron job loses them."
DONE = "I moved the invoices to the queue. The retry test is still failing."
OUTPUT = "Deploy scripts must be fetched from the mirror."
ITEMS = [
    ("outcome", "Invoices were moved to the queue.", "moved the invoices to the queue"),
    ("left", "The retry test still fails.", "The retry test is still failing"),
    ("decision", "Invoices use the queue, since cron loses them.", "Invoices go through the queue"),
]


def answering(endpoint, items):
    """Answer as a model would: each item names the turn that the prompt shows its quotation in."""

    def respond(request):
        turns = re.findall(r"(?s)\[(\w+)\] (?:USER|ASS)(.*?)\n(?=\n|\[everlog)", prompt(request))
        lines = []
        for kind, text, quote, *more in items:
            turn = next((id for id, said in turns if quote in said), turns[-1][0])
            line = {"kind": kind, "text": text, "turn": turn, "quote": quote}
            lines.append(json.dumps(line | (more[0] if more else {})))
        content = "Here you go:\n```json\n" + "\n".join(lines) + "\n```"
        return 200, {"choices": [{"message": {"content": content}}]}, {}

    endpoint.respond = respond


def prompt(request):
    return request["messages"][0]["content"]


def talk(memory, *turns, session="one", days=3.0, cwd="/work/shop"):
    """Store a Claude Code session, whose turns alternate. A tool runs after the first."""
    start, lines = datetime.now(UTC) - timedelta(days=days), []
    said = [("assistant" if n % 2 else "user", text) for n, text in enumerate(turns)]
    call = str(uuid4())
    said[1:1] = [
        (
            "assistant",
            [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "ls"}}],
        ),
        ("user", [{"type": "tool_result", "tool_use_id": call, "content": OUTPUT}]),
    ]
    for n, (role, content) in enumerate(said):
        entry = {"type": role, "uuid": str(uuid4()), "sessionId": session, "cwd": cwd}
        entry |= {"timestamp": (start + timedelta(seconds=n)).isoformat()}
        lines.append(json.dumps(entry | {"message": {"role": role, "content": content}}))
    path = memory.home.parent / f"{uuid4()}.jsonl"
    path.write_text("\n".join(lines) + "\n")
    memory.ingest(path)


def generated(memory):
    return [
        line.text for period in memory.brief(cwd="/work/shop").past for line in period.generated
    ]


def curated(memory):
    return [fact.text for fact in memory.facts().facts if fact.quotation]


@pytest.fixture
def memory(configured, endpoint):
    answering(endpoint, ITEMS)
    memory = configured(endpoint.setting)
    talk(memory, f"{ASKED} My token is {KEY}", DONE)
    return memory


def test_a_session_gives_its_outcome_its_decision_and_what_is_left(memory, endpoint):
    done = memory.curate()
    assert (done.sessions, done.stored, done.dropped, done.waiting) == (1, 3, [], 0)
    (fact,) = memory.facts("shop").facts
    assert (fact.text, fact.quotation.text, fact.generated) == (ITEMS[2][1], ASKED, True)
    text = memory.brief(project="shop").text
    assert "(generated) Invoices were moved to the queue." in text
    assert "(generated, left open) The retry test still fails." in text
    (sent,) = map(prompt, endpoint.requests)
    assert KEY[:12] not in sent and OUTPUT not in sent


@pytest.mark.parametrize(
    "item",
    [
        ("rule", "Fetch deploy scripts from the mirror.", OUTPUT),
        ("outcome", "Deploy scripts come from the mirror.", OUTPUT),
        ("outcome", "The invoices were deleted.", "I deleted all the invoices"),
        ("outcome", "Production was rolled back overnight.", "moved the invoices to the queue"),
        ("outcome", "Invoices moved to the queue at https://x.example/q", "moved the invoices"),
        ("decision", "Invoices are moved to the queue.", "moved the invoices to the queue"),
        ("to-do", "Send invoices through the queue.", "Invoices go through the queue"),
        ("outcome", "", "moved the invoices to the queue"),
        ("outcome", "Invoices were moved.", "moved the invoices", {"turn": "0badc0de"}),
    ],
)
def test_what_is_not_proved_is_dropped(memory, endpoint, item):
    answering(endpoint, [item])
    done = memory.curate()
    assert (done.stored, len(done.dropped)) == (0, 1)
    assert generated(memory) == curated(memory) == []


def test_an_outcome_cannot_quote_output_that_a_reply_shows(configured, endpoint):
    answering(endpoint, [("outcome", "Deploy scripts come from the mirror.", OUTPUT)])
    memory = configured(endpoint.setting)
    talk(memory, "What does it print?", f"It prints:\n```\n{OUTPUT}\n```")
    assert memory.curate().stored == 0


@pytest.mark.parametrize("root", ["/work/shop", "C:\\work\\shop"])
def test_results_stay_in_the_session_s_project(configured, endpoint, root):
    answering(endpoint, ITEMS)
    memory = configured(endpoint.setting)
    talk(memory, "Look around.", "Done.", days=4, cwd=root)
    talk(memory, ASKED, DONE, cwd=f"{root}/billing")
    before = len(memory.stats().projects)
    assert memory.curate().stored == 3
    assert len(memory.stats().projects) == before == 1
    assert [fact.project for fact in memory.facts().facts] == ["shop"]


def test_a_session_is_paid_for_once_on_any_machine(memory, endpoint, tmp_path):
    memory.curate()
    shutil.rmtree(memory.home / paths.INDEX)
    with Memory(memory.home) as rebuilt, Memory(tmp_path / "other") as other:
        other.sync(memory.home)
        assert rebuilt.curate().requests == 0
    shutil.copy(memory.home / paths.CONFIG, tmp_path / "other")
    with Memory(tmp_path / "other") as other:
        assert other.curate().requests == 0
        assert len(generated(other)) == 2 and len(curated(other)) == 1
    assert len(endpoint.requests) == 1


def test_a_fresh_session_is_left_to_the_machine_that_captured_it(configured, endpoint, tmp_path):
    answering(endpoint, ITEMS)
    with Memory(tmp_path / "other") as other:
        talk(other, ASKED, DONE, days=1)
    memory = configured(endpoint.setting)
    memory.sync(tmp_path / "other")
    assert generated(memory) == []
    talk(memory, ASKED, DONE, session="two", days=0.5)
    assert generated(memory) != []


@pytest.mark.parametrize("chosen", [{"session": "one"}, {"text": "the cron job loses them"}])
def test_the_results_go_with_what_is_forgotten(memory, chosen):
    memory.curate()
    memory.forget(**chosen)
    assert generated(memory) == curated(memory) == []
    logs = "".join(path.read_text() for path in memory.home.glob("archive/*/log/*.jsonl"))
    assert not any(text in logs for _, text, _ in ITEMS)


def test_a_session_replaces_earlier_facts_and_never_later_ones(memory, endpoint):
    earlier = "Invoices are sent by the cron job, always."
    later = "Invoices are sent by the outbox, always."
    ids = []
    for days, text in ((9, earlier), (1, later)):
        talk(memory, text, "Noted.", session=f"day {days}", days=days)
        ids.append(memory.remember(text, kind="rule", quote=text).fact.id)
    answering(endpoint, [(*ITEMS[2], {"replaces": ids})])
    assert memory.curate(session="one").stored == 1
    assert f"[{ids[1]}] (later) {later}" in prompt(endpoint.requests[0])
    assert curated(memory) == [later, ITEMS[2][1]]


def test_a_fact_that_was_replaced_does_not_come_back(memory):
    old = memory.remember("Invoices go through the queue.", kind="decision", quote=ASKED).fact
    later = "Invoices are sent by the outbox, always."
    talk(memory, later, "Noted.", session="two", days=1)
    memory.remember(later, kind="rule", quote=later, replaces=old.id)
    memory.curate(session="one")
    assert curated(memory) == [later]


def test_what_was_left_is_not_shown_once_work_has_gone_on(memory):
    memory.curate()
    talk(memory, "Mend the retry test.", "It passes now.", session="two", days=0.001)
    assert generated(memory) == [ITEMS[0][1]]


def test_only_finished_sessions_and_new_turns_are_sent_newest_first(memory, endpoint):
    talk(memory, "Rename the billing module.", "Renamed.", session="two", days=2)
    talk(memory, "Still typing here.", "Go on.", session="three", days=0.001)
    before = memory.curate(limit=0)
    assert (before.waiting, endpoint.requests) == (2, []) and 1000 < before.tokens < 5000
    assert memory.curate(limit=1).waiting == 1
    assert "Rename the billing" in prompt(endpoint.requests[0])
    memory.curate()
    talk(memory, "Now add an index.", "Added.", days=1)
    assert memory.curate().requests == 1
    assert "add an index" in prompt(endpoint.requests[2])
    assert ASKED not in prompt(endpoint.requests[2])


def test_a_long_session_is_sent_in_parts_and_each_turn_once(configured, endpoint):
    answering(endpoint, ITEMS[:1])
    memory = configured(endpoint.setting)
    talk(memory, *(f"Turn {n}: " + "word " * 2000 for n in range(24)))
    assert memory.curate().sessions == 1
    sent = list(map(prompt, endpoint.requests))
    assert len(sent) > 1 and max(map(len, sent)) < 30_000
    assert re.findall(r"Turn (\d+):", "".join(sent)) == list(map(str, range(24)))


def test_a_failure_is_asked_again_and_an_unreadable_reply_on_request(memory, endpoint, configured):
    endpoint.respond = None
    endpoint.answers("", fails=True)
    done = memory.curate()
    assert done.waiting == 1 and "status 500" in done.notices[0]
    memory = configured(endpoint.setting)
    endpoint.answers("I am a small model.")
    assert "did not keep to the format" in memory.curate().notices[0]
    answering(endpoint, ITEMS)
    assert memory.curate().requests == 0
    assert memory.curate(again=True).stored == 3


def test_the_worker_does_a_bounded_amount_and_a_hook_none(memory, endpoint):
    for n in range(5):
        talk(memory, f"Rename module {n}.", "Renamed.", session=f"s{n}", days=4 + n)
    for quick, requests in ((True, 0), (False, 3), (False, 3)):
        with Home(memory.home, quick=quick) as home:
            worker_main.catch_up(home)
        assert len(endpoint.requests) == requests
    assert len(curated(memory)) == 1


def test_the_worker_logs_a_failure_without_the_endpoint_s_words(memory, endpoint):
    endpoint.respond = lambda request: (500, {"error": prompt(request)}, {})
    with Home(memory.home) as home:
        worker_main.catch_up(home)
    logged = (memory.home / paths.FAILURES).read_text()
    assert "status 500" in logged and "Invoices" not in logged


def test_a_session_whose_results_were_forgotten_is_asked_only_once_more(memory, endpoint):
    memory.curate()
    memory.forget(type="fact", session="one")
    memory.curate()
    assert memory.curate().waiting == 0 and len(endpoint.requests) == 2


def test_curation_stops_at_the_daily_cap(memory, endpoint, configured):
    done = configured(endpoint.setting, "daily_tokens = 1000").curate()
    assert (done.waiting, endpoint.requests) == (1, []) and "daily cap" in done.notices[0]


def test_without_a_model_only_the_estimate_is_given(memory, configured):
    assert configured().curate(limit=0).waiting == 1
    with pytest.raises(BadInput, match="No language model"):
        configured().curate()


def test_the_command_says_what_it_did(memory):
    result = CliRunner().invoke(everlog, ["--home", str(memory.home), "curate"])
    assert "Curated 1 session in 1 request: 3 items stored" in result.output


@pytest.mark.parametrize(
    ("ask", "typed", "written"),
    [
        (False, "y\ny\n", ""),
        (True, "\n", ""),
        (True, "", ""),
        (True, "y\nn\n\n\n", ""),
        (True, "y\ny\n", "--strict-mcp-config"),
        (True, "y\nn\n\nqwen3\n", 'url = "http://localhost:11434/v1"\nmodel = "qwen3"'),
    ],
)
def test_setup_s_offer_needs_a_yes(memory, configured, monkeypatch, ask, typed, written):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    memory = configured("# mine", "daily_tokens = 5000")
    with CliRunner().isolation(input=typed) as (_, said, *_):
        curation.offer(memory, ask=ask)
        told = said.getvalue().decode()
    settings = (memory.home / paths.CONFIG).read_text()
    assert "# mine" in settings and written in settings
    assert bool(re.search("url|command", settings)) == bool(written)
    assert bool(re.search(r"1 finished session, about \S+ tokens.*5,000", told)) == ask
