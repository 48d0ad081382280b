"""One conversation, as each client would have written it. A new client adds its telling here."""

import json
from typing import NamedTuple

from sources import copilot_lines, qwen_lines
from sources import writers as w
from sources.writers import SESSION, SHOP, codex, codex_says, lines

ASK, REPLY = 'Why are webhooks rejected? 署名 "{\\', "The body is re-serialised."
PROMPTS = [ASK, "yes", "yes"]
TEST, FAILURE = "pytest -q", "AssertionError: bad signature"
FILE, OLD, NEW = f"{SHOP}/webhook.py", "dumps(body)", "raw_body"
MACHINE = "a note that no human typed"


class Telling(NamedTuple):
    client: str
    name: str
    data: bytes
    dated: bool = True  # each message has its own time
    calls: bool = True  # it has a call and its result
    steps: bool = True  # the call is a failing command, and an edit follows


def _claude_code():
    edit = {"file_path": FILE, "old_string": OLD, "new_string": NEW}
    run = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": TEST}}
    failed = {"type": "tool_result", "tool_use_id": "t1", "content": FAILURE, "is_error": True}
    return lines(
        w.claude(1, "user", ASK),
        w.claude(2, "assistant", [run]),
        w.claude(3, "user", [failed]),
        w.claude(4, "assistant", [{"type": "tool_use", "id": "t2", "name": "Edit", "input": edit}]),
        w.claude(5, "user", [{"type": "tool_result", "tool_use_id": "t2", "content": "ok"}]),
        w.claude(6, "assistant", REPLY),
        w.claude(7, "user", "yes"),
        w.claude(8, "user", MACHINE, isMeta=True),
        w.claude(9, "user", "yes"),
    )


def _codex(*work):
    return lines(
        w.codex_meta(),
        codex_says(0, "user", f"<environment_context>{MACHINE}</environment_context>"),
        codex_says(1, "user", ASK),
        codex(1, "event_msg", type="user_message", message=ASK),
        *work,
        codex(6, "event_msg", type="agent_message", message=REPLY),
        codex_says(6, "assistant", REPLY),
        codex_says(7, "user", "yes"),
        codex_says(8, "developer", MACHINE),
        codex_says(9, "user", "yes"),
    )


def _codex_direct():
    patch = f"*** Begin Patch\n*** Update File: webhook.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
    failed = f"Process exited with code 1\nOutput:\n{FAILURE}"
    run = {"name": "exec_command", "arguments": json.dumps({"cmd": TEST})}
    edit = {"name": "apply_patch", "input": patch}
    return _codex(
        codex(2, "response_item", type="function_call", call_id="c1", **run),
        codex(3, "event_msg", type="exec_command_end", call_id="c1", aggregated_output=FAILURE),
        codex(3, "response_item", type="function_call_output", call_id="c1", output=failed),
        codex(4, "response_item", type="custom_tool_call", call_id="c2", **edit),
        codex(5, "response_item", type="custom_tool_call_output", call_id="c2", output="Success"),
    )


def _codex_script():
    ran = {"id": "exec-1", "command": ["sh", "-c", TEST], "aggregated_output": FAILURE}
    diff = {FILE: {"type": "update", "unified_diff": f"@@ -1 +1 @@\n-{OLD}\n+{NEW}\n"}}
    printed = [{"text": "Script completed"}, {"text": json.dumps({"chunk_id": 1, "out": FAILURE})}]
    return _codex(
        codex(2, "response_item", type="custom_tool_call", call_id="c1", name="exec", input="go()"),
        codex(3, "event_msg", type="item_completed", item=ran | {"exit_code": 1}),
        codex(4, "event_msg", type="item_completed", item={"id": "exec-2", "changes": diff}),
        codex(5, "response_item", type="custom_tool_call_output", call_id="c1", output=printed),
    )


def _gemini_messages():
    context = f"<session_context>\n- **Workspace Directories:**\n  - {SHOP}\n</session_context>"
    edit = {"file_path": "webhook.py", "old_string": OLD, "new_string": NEW}
    return [
        w.gemini(0, "user", [{"text": context}]),
        w.gemini(1, "user", [{"text": ASK}, {"text": f"<hook_context>{MACHINE}</hook_context>"}]),
        w.gemini_call(2, "run_shell_command", {"command": TEST}, f"{FAILURE}\nExit Code: 1"),
        w.gemini_call(4, "replace", edit, "ok"),
        w.gemini(6, "gemini", REPLY[:8]),
        w.gemini(6, "gemini", REPLY),
        w.gemini(7, "user", "yes"),
        w.gemini(9, "user", "yes"),
    ]


def _qwen_code():
    line, called = qwen_lines.line, qwen_lines.called
    context = f"<qwen:user-prompt-submit-context>{MACHINE}</qwen:user-prompt-submit-context>"
    edit = {"file_path": FILE, "old_string": OLD, "new_string": NEW}
    return lines(
        line(1, "user", ASK, context, systemPayload={"displayText": ASK, "hookContext": MACHINE}),
        *called(2, "run_shell_command", {"command": TEST}, FAILURE, "error"),
        *called(4, "edit", edit, "ok"),
        qwen_lines.system(5.5, "ui_telemetry", uiEvent={"response_text": REPLY}),
        line(6, "assistant", REPLY),
        line(7, "user", "yes"),
        line(8, "user", MACHINE, subtype="notification", provenance="system"),
        line(9, "user", "yes"),
    )


def _copilot_cli():
    asks, called = copilot_lines.asks, copilot_lines.called
    return lines(
        copilot_lines.start(),
        asks(1, ASK),
        *called(2, "bash", {"command": TEST}, FAILURE, shellExecution={"exitCode": 1}),
        *called(4, "edit", {"path": FILE, "old_str": OLD, "new_str": NEW}, "ok"),
        copilot_lines.event(6, "assistant.message", content=REPLY),
        asks(7, "yes"),
        asks(8, MACHINE, isAutopilotContinuation=True),
        asks(9, "yes"),
    )


def _cursor_transcript():
    edit = {"path": FILE, "old_string": OLD, "new_string": NEW}
    return lines(
        w.cursor("user", f"<user_info>{MACHINE}</user_info>\n<user_query>\n{ASK}\n</user_query>"),
        w.cursor("assistant", {"type": "tool_use", "name": "Shell", "input": {"command": TEST}}),
        w.cursor("assistant", {"type": "tool_use", "name": "StrReplace", "input": edit}),
        w.cursor("assistant", f"{REPLY}\n\n[REDACTED]"),
        {"type": "turn_ended"},
        *[w.cursor("user", "<user_query>\nyes\n</user_query>")] * 2,
    )


def cursor_bubbles():
    def call(name, arguments, result):
        texts = {"rawArgs": json.dumps(arguments), "result": json.dumps(result)}
        return {"type": 2, "toolFormerData": {"name": name, "toolCallId": name, **texts}}

    edit = {"file_path": "webhook.py", "old_string": OLD, "new_string": NEW}
    return [
        {"type": 1, "text": ASK},
        call("run_terminal_cmd", {"command": TEST}, {"output": FAILURE, "exitCode": 1}),
        {"type": 2, "thinking": {"text": "Hm."}},
        call("search_replace", edit, {"success": True}),
        {"type": 2, "text": ""},
        {"type": 2, "text": REPLY},
        {"type": 1, "text": "yes"},
        {"type": 2, "text": ""},
        {"type": 1, "text": "yes"},
    ]


def opencode_messages():
    edit = {"filePath": FILE, "oldString": OLD, "newString": NEW}
    return [
        w.opencode(1, "user", ASK, {"type": "text", "synthetic": True, "text": MACHINE}),
        w.opencode(2, "assistant", w.opencode_call("bash", {"command": TEST}, FAILURE, exit=1)),
        w.opencode(4, "assistant", {"type": "step-start"}, w.opencode_call("edit", edit, "ok")),
        w.opencode(6, "assistant", REPLY),
        w.opencode(7, "user", "yes"),
        w.opencode(9, "user", "yes"),
    ]


def _pi():
    edit = {"path": "webhook.py", "edits": [{"oldText": OLD, "newText": NEW}]}
    return lines(
        w.pi_head(),
        w.pi(1, "user", [{"type": "text", "text": ASK}]),
        *w.pi_call(2, "bash", {"command": TEST}, FAILURE, failed=True),
        *w.pi_call(4, "edit", edit, "ok"),
        w.pi(6, "assistant", [{"type": "text", "text": REPLY}]),
        w.pi(7, "user", "yes"),
        w.pi_entry(8, "custom_message", customType="note", content=MACHINE),
        w.pi(9, "user", "yes"),
    )


def _cline():
    failed = [{"query": TEST, "result": FAILURE, "error": "Exited with code 1", "success": False}]
    edit = {"path": FILE, "old_text": OLD, "new_text": NEW}
    return w.cline_file(
        w.cline_prompt(1, ASK),
        *w.cline_call(2, "run_commands", {"commands": [TEST]}, failed),
        *w.cline_call(4, "editor", edit, '{"query": "edit", "result": "Edited", "success": true}'),
        w.cline(6, "assistant", REPLY),
        w.cline_prompt(7, "yes"),
        w.cline(8, "user", MACHINE),
        w.cline_prompt(9, "yes"),
    )


def _aider():
    block = f"webhook.py\n```\n<<<<<<< SEARCH\n{OLD}\n=======\n{NEW}\n>>>>>>> REPLACE\n```"
    return (
        f"\n# aider chat started at 2026-03-04 10:00:00\n\n> {MACHINE}  \n\n#### {ASK}  \n\n"
        f"{REPLY}\n\n#### yes  \n\n#### A heading\n{block}\n\n> Applied edit to webhook.py  \n"
        "\n#### yes  \n"
    ).encode()


def _chatgpt():
    hidden = {"metadata": {"is_visually_hidden_from_conversation": True}}
    return w.chatgpt(
        SESSION,
        (1, 0, "user", ASK),
        (2, 1, "assistant", TEST, {"recipient": "python"}),
        (3, 2, "tool", FAILURE),
        (6, 3, "assistant", REPLY),
        (7, 6, "user", "yes"),
        (8, 7, "user", MACHINE, hidden),
        (9, 8, "user", "yes"),
    )


def _claude_ai():
    work = [
        {"type": "tool_use", "name": "repl", "input": {"code": TEST}},
        {"type": "tool_result", "content": [{"type": "text", "text": FAILURE}]},
        {"type": "text", "text": REPLY},
    ]
    said = [(1, 0, "human", ASK), (6, 1, "assistant", work)]
    return w.claude_ai(SESSION, *said, (7, 6, "human", "yes"), (9, 7, "human", "yes"))


def _openai():
    call = {"id": "c1", "function": {"name": "run", "arguments": json.dumps({"code": TEST})}}
    return [
        {"role": "system", "content": MACHINE},
        {"role": "user", "content": [{"type": "text", "text": ASK}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": FAILURE},
        {"role": "assistant", "content": REPLY},
        *[{"role": "user", "content": "yes"}] * 2,
    ]


def seven_fields():
    said = [(1, "user", ASK), (6, "ai", REPLY), (7, "user", "yes"), (9, "user", "yes")]
    return [{"ts": w.at(n), "role": role, "text": text, "session": "s"} for n, role, text in said]


def _document(value):
    return json.dumps(value, indent=2).encode()


_ROWS = [{"key": key, "value": row} for key, row in w.cursor_rows(*cursor_bubbles()).items()]
_OLD_GEMINI = w.gemini_head() | {"messages": _gemini_messages()}
_OPENCODE_EXPORT = w.opencode_session() | {"messages": opencode_messages()}
TELLINGS = {
    "claude-code": Telling("claude-code", "a.jsonl", _claude_code()),
    "codex-direct": Telling("codex", "a.jsonl", _codex_direct()),
    "codex-script": Telling("codex", "a.jsonl", _codex_script()),
    "gemini-log": Telling("gemini-cli", "a.jsonl", lines(w.gemini_head(), *_gemini_messages())),
    "gemini-json": Telling("gemini-cli", "a.json", _document(_OLD_GEMINI)),
    "qwen-code": Telling("qwen-code", "a.jsonl", _qwen_code()),
    "copilot-cli": Telling("copilot-cli", "events.jsonl", _copilot_cli()),
    "cursor-agent": Telling("cursor", f"{SESSION}.jsonl", _cursor_transcript(), *[False] * 3),
    "cursor-rows": Telling("cursor", "a.json", lines(*_ROWS)),
    "opencode-rows": Telling(
        "opencode", "a.jsonl", lines(w.opencode_session(), *opencode_messages())
    ),
    "opencode-export": Telling("opencode", "a.json", _document(_OPENCODE_EXPORT)),
    "pi": Telling("pi", "a.jsonl", _pi()),
    "cline": Telling("cline", "a.json", _cline()),
    "aider": Telling("aider", ".aider.chat.history.md", _aider(), dated=False, steps=False),
    "chatgpt": Telling("chatgpt", "a.json", json.dumps([_chatgpt()]).encode(), steps=False),
    "claude-ai": Telling("claude-ai", "a.json", _document([_claude_ai()]), steps=False),
    "openai": Telling("generic", "a.json", _document({"messages": _openai()}), False, steps=False),
    "generic": Telling("generic", "a.jsonl", lines(*seven_fields()), calls=False, steps=False),
}
