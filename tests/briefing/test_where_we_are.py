import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from everlog import secrets
from everlog.briefing import headline
from everlog.errors import NotFound


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Hi! Thanks for that. The invoice export drops rows with umlauts. Can you look?",
            "The invoice export drops rows with umlauts.",
        ),
        (
            "```\nTraceback with many distinct telling words inside\n```\nwhy does checkout crash?",
            "why does checkout crash?",
        ),
        (
            "<command-name>/review</command-name>\n<command-args>the tax module</command-args>",
            "/review the tax module",
        ),
        ("<command-name>/model</command-name>\n<command-args>opus</command-args>", ""),
        (
            "Implement the following plan:\n\n# Split billing module\n\nMany words explain each "
            "reason behind every single separate step taken today.",
            "Split billing module",
        ),
        (
            "ありがとう。請求書の出力で文字化けが起きています。",
            "請求書の出力で文字化けが起きています。",
        ),
    ],
)
def test_the_headline_is_the_clause_that_says_most(message, expected):
    assert headline.of(message)[0].text == expected


@given(
    st.lists(
        st.sampled_from(["can you ", "fix ", "a, ", "invoices. ", "\n", "- ", "請求。"])
        | st.text(),
        max_size=60,
    )
)
def test_a_headline_is_never_reworded(parts):
    message = "".join(parts)
    for found in headline.every(message):
        assert len(found.text) <= headline.LENGTH
        if "```" not in message:
            assert found.text.strip("…") in " ".join(secrets.mask(message).split())


def test_a_topic_starts_after_a_pause_and_has_one_headline(story):
    story.say("The invoice export drops rows with umlauts.", minutes=200)
    story.say("yes, do it", minutes=198)
    story.say("also the header row", minutes=196)
    story.say("Now the coupon codes expire a day early.", minutes=130)
    story.say("ok thanks", minutes=125)
    found = story.where()
    assert found.text.splitlines() == [
        "Now Fri 2026-03-20 18:00 UTC. The user was away for 2 h 5 min.",
        "The user's words in shop:",
        "- 14:40 The invoice export drops rows with umlauts.",
        "- 15:50 Now the coupon codes expire a day early.",
    ]
    assert story.memory.show(found.topics[0].id).record.text == found.topics[0].headline


def test_a_long_stretch_is_split_too(story):
    for n in range(18):
        story.say(story.subject(n), minutes=90 - 5 * n)
    assert [topic.headline for topic in story.where().topics] == [
        story.subject(n) for n in (0, 6, 12, 17)
    ]


def test_thinning_spares_what_binds_and_counts_the_rest(story):
    binding = {
        "decision": "We decided to keep invoices in Postgres.",
        "promise": "I'll send the tax table on Monday.",
        "correction": "No, the limit applies per customer.",
    }
    for n, text in enumerate(binding.values()):
        story.say(text, hours=30 - n)
    for n in range(60):
        story.say(story.subject(n), minutes=20 * (60 - n))
    found = story.where()
    assert {t.kind: t.headline for t in found.topics if t.kind} == binding
    assert [t.headline for t in found.topics[-2:]] == [story.subject(58), story.subject(59)]
    assert found.omitted == 63 - len(found.topics) > 40
    assert f"({found.omitted} earlier omitted)" in found.text and len(found.text) <= 1100


def test_sessions_merge_and_other_projects_get_one_line(story):
    story.say("Speed up the invoice export.", session="a", minutes=50)
    story.say("Translate the checkout page.", session="b", minutes=49)
    for n in range(5):
        story.say("Draft the spring newsletter.", session=f"c{n}", cwd=f"/w/blog{n}", minutes=n + 1)
    *lines, last = story.where().text.splitlines()
    assert lines[-2:] == [
        "- 17:10 Speed up the invoice export.",
        "- 17:11 Translate the checkout page.",
    ]
    assert last == "Also active: blog0 (17:59), blog1 (17:58), blog2 (17:57) and 2 more."
    assert "newsletter" in story.memory.now(now=story.now).text


def test_an_empty_memory_tells_only_the_time(story):
    assert story.memory.now(now=story.now).text == "Now Fri 2026-03-20 18:00 UTC."


def test_a_rewound_prompt_drops_out(story):
    def said(id, minute, text):
        stamp = f"2026-03-20T{minute}:00Z"
        return {"id": id, "timestamp": stamp, "type": "user", "content": [{"text": text}]}

    path = story.folder / "session-2026-03-20T15-00-aaaa.jsonl"
    lines = [
        {"sessionId": "aaaa", "projectHash": "0", "startTime": "2026-03-20T15:00:00Z"},
        said("1", "15:00", "Speed up the invoice export."),
        said("2", "16:00", "Delete the whole coupon table."),
    ]
    for more, expected in (([], True), ([{"$rewindTo": "2"}], False)):
        path.write_text("".join(f"{json.dumps(line)}\n" for line in lines + more))
        story.memory.ingest(path)
        for text in (story.memory.now(now=story.now).text, story.memory.brief(now=story.now).text):
            assert ("coupon table" in text) == expected
    assert "invoice export" in text


def test_projects_of_one_name_are_told_apart_and_so_is_where_the_user_last_wrote(story):
    story.say("The invoice export drops rows with umlauts.", hours=2)
    story.say("The coupon codes expire early.", session="t", cwd="/work/old/shop", minutes=42)
    clock, heading, _, others = story.where().text.splitlines()
    assert clock.endswith("away for 42 min, after a prompt in another project.")
    assert heading == f"The user's words in {story.folder.name}/shop:"
    assert others == "Also active: old/shop (17:18)."


def test_a_chat_held_in_tmp_does_not_claim_the_folders_below_it(story):
    story.say("The invoice export drops rows with umlauts.", cwd="/tmp", hours=2)
    assert story.told().now(cwd="/tmp/elsewhere", now=story.now).project is None
    with pytest.raises(NotFound):
        story.memory.status(cwd="/tmp/elsewhere")


def test_undated_imports_do_not_pass_for_the_latest(story):
    story.say("The invoice export drops rows with umlauts.", hours=2)
    story.told()
    loose = story.folder / "loose.md"
    loose.write_text("#### make a pong game with pygame\n\nSure.\n\n> Applied edit to pong.py\n")
    story.memory.ingest(loose)
    for text in (story.memory.now().text, story.memory.brief().text):
        assert "umlauts" in text
        assert "pong" not in text
    assert [one.undated for one in story.memory.sessions()] == [False, True]


def test_of_projects_with_one_name_the_latest_is_meant_as_in_status(story):
    story.say("The invoice export drops rows with umlauts.", hours=1)
    story.say("The coupon codes expire early.", session="t", cwd="/work/old/shop", hours=5)
    found = story.told().now(project="shop")
    assert found.project == story.memory.status("shop").root == story.shop.as_posix()
    assert "/work/old/shop" in found.notices[0]


def test_words_of_no_project_are_not_credited_to_this_one(story):
    story.say("The invoice export drops rows with umlauts.", hours=2)
    story.memory.add("Book the hotel in Kyoto for April.", ts=story.now)
    assert "words in shop and in no project:" in story.where().text
