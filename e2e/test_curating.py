"""Real Claude Code, without tools, as the language model that curates a finished session."""

import json
import re

from drivers.claude_code import ClaudeCode
from rig import text_of
from scripted_model import Step, counts_tokens

from everlog import Memory
from everlog.llm.agents import TOOLLESS_COMMAND

SAID = "Invoices go through the queue from here on, because the cron job loses them."
DECISION = "Invoices use the queue, since the cron job loses them."


def test_claude_code_without_tools_curates_a_session(rig):
    ClaudeCode(rig)
    rig.everlog("setup", "--yes")
    assert rig.leftovers() == []
    with Memory(rig.home) as memory:
        memory.add(SAID, session="old", ts="2025-03-01", cwd=rig.project)
    (rig.home / "config.toml").write_text(f"[llm]\ncommand = '{TOOLLESS_COMMAND}'\n")
    asked = []

    def reply_to(path, body):
        turn = re.search(r"\[(\w+)\] USER\n", text_of(body))
        if not turn or counts_tokens(path):
            return Step("A title")
        asked.append(body)
        item = {"kind": "decision", "text": DECISION, "turn": turn[1], "quote": SAID}
        return Step(json.dumps(item))

    rig.model.reply_to = reply_to
    done = rig.everlog("curate")
    assert (done["sessions"], done["stored"], done["waiting"]) == (1, 1, 0)
    assert [fact["text"] for fact in rig.everlog("facts")["facts"]] == [DECISION]
    assert rig.everlog("curate")["requests"] == 0
    assert [body.get("tools") or [] for body in asked] == [[]]
    assert list(rig.user.glob(".claude/projects/*/*.jsonl")) == []
