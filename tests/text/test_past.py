import pytest

from everlog.text import past


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a retry with backoff around the push, and cover it with a test.",
        "Now put the first 20 rows back in the table.",
        "送信処理にリトライを追加して",
    ],
)
def test_an_ordinary_prompt_does_not_get_as_far_as_the_grammar(prompt):
    assert not past.may_name_a_time(prompt)
