"""Qwen Code."""

import json

from driver import Driver
from scripted_model import Step


class QwenCode(Driver):
    name = "qwen-code"
    transcript = ".qwen/projects/*/chats/{session}.jsonl"
    hears_of_failures = True
    pins_start_context = True

    def configure(self):
        self.rig.env |= {
            "OPENAI_BASE_URL": f"{self.rig.model.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": "demo",
        }
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "memory": {"enableManagedAutoMemory": False},
            "tools": {"approvalMode": "default"},
            "permissions": {"allow": ["run_shell_command", "edit", "write_file"]},
        }
        commented = f"// The user's own comment\n{json.dumps(settings, indent=2)}"
        self.rig.save(".qwen/settings.json", commented)

    def turn(self, prompt, session, flags):
        resume = ["--resume", session] if session else []
        printed = self.rig.run("qwen", "-o", "json", *resume, *flags, "-p", prompt)
        return json.loads(printed)[-1]["session_id"]

    def call(self, tool, **arguments):
        return Step(tool=f"mcp__everlog__{tool}", args=arguments)

    def shell(self, command):
        return Step(tool="run_shell_command", args={"command": command, "is_background": False})

    def headless(self, command, prompt):
        return [*command, "-p", prompt]

    def ask_after_compaction(self, prompt):
        self.turn("/compress", self.session, ())
        return self.ask(prompt, resume=True)
