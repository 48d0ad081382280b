import pytest
from scripted_sessions import Claude, Codex


def test_a_session_counts_its_tool_calls_and_the_edits_that_succeeded(remember):
    session = Claude()
    session.user("add refunds")
    session.write("pay.py", "a\n")
    session.edit("pay.py")
    session.call("Edit", session._on("pay.py", old_string="x", new_string="y"), "no", error=True)
    session.run("pytest")

    [found] = remember(session).sessions()
    assert (found.tool_calls, found.edits, found.tokens) == (4, 2, None)
    assert found.figures == ["1 turn", "4 tool calls", "2 edits"]


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (
            ["Hi!", "/model opus", "add refunds\nto the shop", "and tests"],
            "add refunds to the shop",
        ),
        (["# Refunds\n\nFirst the webhook."], "Refunds"),
        (["hello"], "hello"),
        (["1", "add refunds"], "add refunds"),
    ],
)
def test_a_session_is_titled_by_its_first_request(remember, prompts, title):
    session = Claude()
    for prompt in prompts:
        session.user(prompt)

    assert remember(session).sessions()[0].title == title


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ({"type": "summary", "summary": "Shop refunds", "leafUuid": "a"}, "Shop refunds"),
        ({"type": "summary", "summary": "Flaky login test", "leafUuid": "b"}, "add shop refunds"),
        ({"type": "custom-title", "customTitle": "Tuesday"}, "Tuesday"),
    ],
)
def test_another_sessions_summary_is_no_title(remember, line, title):
    session = Claude()
    session.user("add shop refunds")
    session.lines.append(line)

    assert remember(session).sessions()[0].title == title


def test_a_session_that_an_agent_started_is_titled_by_its_task(remember):
    session = Codex()
    session.lines[0]["payload"]["source"] = {"subagent": "review"}
    content = [{"type": "input_text", "text": "Review the changes against main."}]
    session.line("response_item", type="message", role="user", content=content)

    [found] = remember(session).sessions()
    assert (found.title, found.titled_by) == ("Review the changes against main.", "task")
