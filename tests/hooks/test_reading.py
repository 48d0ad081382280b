import json
from datetime import UTC, datetime

import pytest

from everlog.hooks import cues, events
from everlog.sources import context_usage

NOW = datetime(2026, 3, 20, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    "prompt",
    [
        "Do you remember how the exporter pages?",
        "Set it up like last week.",
        "Use that webhook fix from last Tuesday",
        "what did we decide about retries",
        "The bug I hit three days ago is back.",
        "Reuse the query I pasted on March 3.",
        "What broke this morning?",
        "Let's do it like last week.",
        "Which tests failed today?",
        "Bring back the plan from two sessions ago.",
        "Redo the fix, e.g. the one from 2026-03-03.",
        "3月3日のエラーをもう一度見せて",
        "この前のバグをもう一度見て",
        "あの設定どうしたっけ？",
    ],
)
def test_a_prompt_may_point_at_the_past(prompt):
    assert cues.question(prompt, NOW) == prompt


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a retry to the sender.",
        "Remember to run the tests.",
        "Sum the sales for last month.",
        "Print the last line before the error.",
        "Fix this:\n```\n# do you remember yesterday\n```",
        "I'll send the tax table on Monday.",
        "Ship it tomorrow.",
        "How does the file look today?",
        "Keep the logs in this session.",
        "2026-03-03 09:00:01 worker started",
        "この設定を覚えておいて",
    ],
)
def test_most_prompts_do_not(prompt):
    assert cues.question(prompt, NOW) is None


def test_only_the_sentence_that_points_back_is_asked():
    asked = "Do you remember how we paged through the orders API?"
    assert cues.question(f"Write an exporter for invoices. {asked} Then add tests.", NOW) == asked


def test_context_that_gemini_prepends_is_not_the_user_s():
    prompt = "<hook_context>&lt;other&gt;a note</hook_context>\n\nFix the sender."
    data = json.dumps({"hook_event_name": "BeforeAgent", "prompt": prompt}).encode()
    assert events.parse("gemini-cli", data).prompt.strip() == "Fix the sender."


CODEX_COUNTS = {"last_token_usage": {"total_tokens": 1240}, "model_context_window": 258_400}
CLAUDE_REPLY = {
    "type": "assistant",
    "message": {
        "usage": {"input_tokens": 200, "cache_read_input_tokens": 1000, "output_tokens": 40}
    },
}


@pytest.mark.parametrize(
    ("client", "counted", "compacted", "window"),
    [
        ("claude-code", CLAUDE_REPLY, {"subtype": "compact_boundary"}, 200_000),
        ("codex", {"payload": {"info": CODEX_COUNTS}}, {"replacement_history": []}, 258_400),
        ("gemini-cli", {"tokens": {"total": 1240}}, {"$patch": {"removeIds": []}}, 1_048_576),
    ],
)
def test_context_use_is_the_last_count_since_a_compaction(
    tmp_path, client, counted, compacted, window
):
    path, line = tmp_path / "live.jsonl", json.dumps(counted)
    path.touch()
    assert context_usage.usage(client, str(path)) is None
    path.write_text(f"{line}\n{json.dumps({'text': line})}\n{line[:-3]}")
    assert context_usage.usage(client, str(path))[:2] == (1240, window)
    path.write_text(f"{line}\n{json.dumps(compacted)}\n")
    assert context_usage.usage(client, str(path)) is None
