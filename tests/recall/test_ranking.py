import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from everlog.errors import BadInput

SMALL_TALK = [
    (f"2026-01-{day:02}T09:00", "user", f"Some news about {topic}, which took all morning.")
    for day, topic in enumerate("gardens trains bread chess rivers paint violins maps".split(), 1)
]


def best(answer):
    return max(answer.hits, key=lambda hit: hit.score)


def test_the_answer_to_a_matching_question_is_found_without_a_shared_word(remember, ask):
    memory = remember(
        *SMALL_TALK,
        ("2026-02-01T10:00", "assistant", "Which database do you prefer for the queue?"),
        ("2026-02-01T10:01", "user", "Postgres, always."),
    )
    answer = ask(memory, "which database do I prefer", order="rank", limit=2)
    assert "Postgres, always." in [hit.text for hit in answer.hits]


def test_a_named_speaker_comes_first(remember, ask):
    memory = remember(
        *SMALL_TALK,
        ("2026-02-01T10:00", "user", "I adopted a tabby cat.", {"actor": "North"}),
        ("2026-02-02T10:00", "user", "I adopted a noisy parrot.", {"actor": "South"}),
    )
    for name in ("North", "South"):
        assert best(ask(memory, f"What did {name} adopt?")).actor == name


def test_a_question_says_whose_words_it_wants(remember, ask):
    memory = remember(
        *SMALL_TALK,
        ("2026-02-01T10:00", "user", "The hotel in Lisbon was lovely."),
        ("2026-02-02T10:00", "assistant", "The hotel in Lisbon is central."),
    )
    assert best(ask(memory, "my hotel in Lisbon")).role == "user"
    assert best(ask(memory, "the hotel in Lisbon that you suggested")).role == "assistant"


def test_dialogue_outranks_tool_output_unless_the_question_is_an_identifier(remember, ask):
    memory = remember(
        *SMALL_TALK,
        ("2026-02-01T10:00", "user", "Drop the retry from the upload job, it hides failures."),
        ("2026-02-02T10:00", "tool", "upload job retry 1\nupload job retry 2\nE_RETRY_LIMIT"),
    )
    assert best(ask(memory, "upload job retry")).role == "user"
    assert best(ask(memory, "E_RETRY_LIMIT")).role == "tool"
    assert best(ask(memory, "where did we see E_RETRY_LIMIT")).role == "tool"


def test_near_duplicates_do_not_crowd_the_list(remember, ask):
    repeated = "Run the deploy script and check the staging health page before you finish."
    other = "The staging deploy needs the VPN, which took an hour to find out about."
    memory = remember(
        *SMALL_TALK,
        *((f"2026-02-{day:02}T10:00", "user", repeated) for day in range(1, 20)),
        ("2026-01-20T10:00", "user", other),
    )
    assert {hit.text for hit in ask(memory, "staging deploy", limit=2).hits} == {repeated, other}


def test_the_current_project_gets_a_nudge_and_no_wall(remember, ask, tmp_path):
    memory = remember(*SMALL_TALK)
    for name, port in (("shop", "Caddy"), ("blog", "Nginx")):
        (tmp_path / name).mkdir()
        memory.add(f"The proxy is {port}.", session=name, ts="2026-02-01", cwd=tmp_path / name)
    for name in ("shop", "blog"):
        answer = ask(memory, "proxy", cwd=tmp_path / name, order="rank")
        assert (answer.hits[0].session, len(answer.hits)) == (name, 2)
    assert [hit.session for hit in ask(memory, "proxy", project="blog").hits] == ["blog"]


def test_what_holds_now_comes_first_and_the_older_statement_is_marked(remember, ask):
    memory = remember(
        *SMALL_TALK,
        ("2026-01-20T10:00", "user", "The editor that I use is Vim."),
        ("2026-03-01T10:00", "user", "The editor I use is Helix, after a week of trying it."),
    )
    new, old = ask(memory, "what editor do I use now", order="rank").hits
    assert ("Helix" in new.text, new.earlier, old.earlier) == (True, False, True)


def test_another_phrasing_finds_what_the_question_misses(remember, ask):
    memory = remember(*SMALL_TALK, ("2026-02-01T10:00", "user", "I drive a red Volvo."))
    assert ask(memory, "which vehicle").hits == []
    assert "Volvo" in best(ask(memory, "which vehicle", also=["I drive a car"])).text


def test_a_topic_that_never_came_up_is_not_passed_off_as_found(remember, ask):
    memory = remember(*SMALL_TALK)
    assert ask(memory, "zebra migration").notices == ["Nothing found."]
    unrelated = ask(memory, "the zebra migration across Kenyan rivers")
    assert unrelated.weak
    assert "Weak match" in unrelated.notices[0]
    assert not ask(memory, "news about rivers").weak
    assert ask(memory, "news about rivers").notices == []
    assert ask(memory, "how many rivers").notices == []


def test_explain_adds_up_to_the_score(remember, ask):
    (hit,) = ask(remember(*SMALL_TALK), "violins", explain=True).hits
    assert "words" in hit.why
    assert sum(hit.why.values()) == pytest.approx(hit.score, abs=0.02)


def test_a_long_record_is_shown_by_its_matching_passage_and_kept_whole(remember, ask):
    text = "Filler sentence. " * 500 + "The turbine overheats at dawn. " + "More filler. " * 500
    (hit,) = ask(remember(("2026-02-01T10:00", "user", text)), "turbine overheating").hits
    assert hit.text == text
    assert "The turbine overheats at dawn." in hit.excerpt
    assert len(hit.excerpt) < 500
    assert hit.excerpt.strip("…") in text


def test_japanese_is_recalled_by_its_words(remember, ask):
    memory = remember(
        ("2026-03-05T10:00", "user", "明日は雨が降るらしいです。"),
        ("2026-03-06T10:00", "user", "京都で美味しいラーメンを食べました。"),
    )
    assert "京都" in best(ask(memory, "先週話したラーメンのこと")).text


def test_the_order_of_arrival_does_not_change_the_ranking(remember, ask):
    rows = [(f"2026-02-01T10:{i:02}", "user", f"tide table {'moon ' * i}") for i in range(9)]
    at_once, piecemeal = remember(*rows), remember(*rows[5:])
    for ts, role, text in reversed(rows[:5]):
        piecemeal.add(text, role, "2026-02-01", ts=ts)
    one, other = (ask(memory, "moon tide").hits for memory in (at_once, piecemeal))
    assert len(one) == 9
    assert [(hit.id, hit.score) for hit in one] == [(hit.id, hit.score) for hit in other]


def test_any_string_is_a_valid_query(remember, ask):
    memory = remember(*SMALL_TALK, ("2026-02-01T10:00", "tool", 'a/b "c" NEAR(d) 日本 *'))
    pieces = ['"', "'", "*", "(", "NEAR", " OR ", "a/b", "\0", "\ud800", "日", " ", "today", "`"]

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=5), max_size=6).map("".join))
    def answers(query):
        assert len(ask(memory, query, limit=3).hits) <= 3
        assert all(query.casefold() in hit.text.casefold() for hit in memory.search(query).hits)

    answers()


def test_a_query_past_the_limit_is_refused(remember, ask):
    with pytest.raises(BadInput, match="up to 100,000 characters"):
        ask(remember(*SMALL_TALK), "a " * 60_000)
