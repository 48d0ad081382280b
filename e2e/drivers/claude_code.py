"""Claude Code."""

import json

from driver import Driver
from scripted_model import Step


class ClaudeCode(Driver):
    name = "claude-code"
    transcript = ".claude/projects/*/{session}.jsonl"
    hears_of_failures = True

    def configure(self):
        self.rig.env |= {
            "ANTHROPIC_BASE_URL": self.rig.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.rig.env["TMPDIR"],
        }
        permissions = {"defaultMode": "acceptEdits", "allow": ["Bash"]}
        self.rig.save(".claude/settings.json", {"permissions": permissions})

    def turn(self, prompt, session, flags):
        resume = ["--resume", session] if session else []
        output = self.rig.run("claude", "--output-format", "json", *resume, "-p", prompt)
        return json.loads(output)["session_id"]

    def call(self, tool, **arguments):
        return Step(tool=f"mcp__everlog__{tool}", args=arguments)

    def shell(self, command):
        return Step(tool="Bash", args={"command": command})

    def headless(self, command, prompt):
        return [*command, "-p", prompt]

    def ask_after_compaction(self, prompt):
        self.ask("/compact", resume=True)
        return self.ask(prompt, resume=True)
