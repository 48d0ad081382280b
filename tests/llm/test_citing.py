"""Generated text counts only with a quotation from the record that it cites."""

import pytest

from everlog import llm

ONE, OTHER = "1a2b3c4d5e6f7a8b9c0d", "ffeeddccbbaa99887766"
TEXTS = {ONE: "So we retry the webhook\nthree times.", OTHER: "The cache is cold on Mondays."}
PLAIN = "Nobody here touches the billing cron without asking Kim."


def test_a_claim_gets_the_whole_id_and_the_words_as_they_stand():
    reply = "Here you go:\n- Webhooks are retried. [1a2b3c4d] “retry the webhook three times”."
    assert llm.supported(reply, TEXTS) == [
        llm.Claim("Webhooks are retried.", ONE, "retry the webhook\nthree times", (6, 35))
    ]


@pytest.mark.parametrize(
    "line",
    [
        "Webhooks are retried.",
        'Webhooks are retried. [1a2b3c4d] "retry the webhook five times"',
        'Webhooks are retried. [ffeeddcc] "retry the webhook"',
        'Webhooks are retried. [0badc0de] "retry the webhook"',
        'Webhooks are never retried. [1a2b3c4d] "the"',
    ],
)
def test_any_other_line_is_dropped(line):
    assert llm.supported(line, TEXTS) == []


def test_the_model_picks_whole_sentences_that_the_cues_missed(configured, model):
    memory = configured(model.setting)
    text = f"Run the tests. {PLAIN}\n```\nthe log says that all is well\n```"
    id = memory.add(text, cwd="/work/shop", ts="2024-03-01").id[:8]
    model.answers(
        f'Anyone may. [{id}] "touches the billing cron"\n'
        f'Made up. [{id}] "we deploy on Fridays"\n'
        f'Pasted. [{id}] "the log says that all is well"'
    )
    (fact,) = memory.facts().facts
    assert (fact.text, fact.generated, fact.project) == (PLAIN, True, "shop")
    assert configured(model.setting).facts().facts[0].id == fact.id
    assert len(model.calls) == 1


def test_when_the_model_fails_the_cues_answer_and_it_is_asked_again_later(configured, model):
    memory = configured(model.setting)
    id = memory.add(f"We deploy on Fridays. {PLAIN}", ts="2024-03-01", cwd="/work/shop").id[:8]
    model.answers("", fails=True)
    found = memory.facts()
    assert [fact.text for fact in found.facts] == ["We deploy on Fridays."]
    assert "language model was not used" in found.notices[0]
    model.answers(f'Ask Kim. [{id}] "without asking Kim"')
    assert len(configured(model.setting).facts().facts) == 2


def test_one_short_prompt_is_not_worth_a_request(configured, model):
    memory = configured(model.setting)
    memory.add(PLAIN)
    memory.facts()
    assert model.calls == []
