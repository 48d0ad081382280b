import pytest

from everlog.text import cues


@pytest.mark.parametrize(
    "sentence",
    [
        "We decided to keep invoices in Postgres.",
        "We switched to pnpm.",
        "We went with Stripe for payments.",
        "We've finally standardized on tabs.",
        "We're sticking with REST.",
        "We ruled out GraphQL.",
        "Decision: invoices stay in Postgres.",
        "Settled on Redis for the queue.",
        "I'll go with Redis for the queue.",
        "Lets just use SQLite.",
        "データベースはPostgresに移行しました。",
        "Redisを採用します。",
    ],
)
def test_a_decision_is_recognised(sentence):
    assert cues.kind(sentence)[0] == "decision"


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("No, the limit applies per customer.", "correction"),
        ("Actually, we decided on Redis.", "correction"),
        ("The correction is in the second row.", "correction"),
        ("I’ll send the tax table on Monday.", "promise"),
        ("Going forward, squash every merge.", "decision"),
        ("Have we decided on Redis?", None),
        ('Rename the heading "We decided to stay".', None),
        ("Add a retry to the sender.", None),
    ],
)
def test_a_sentence_has_the_kind_of_its_own_cue(sentence, kind):
    assert cues.kind(sentence)[0] == kind
