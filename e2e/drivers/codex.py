"""Codex.

It is told to run hooks that nobody has reviewed. That is a setting for these tests, where the only
hooks are Everlog's, and not for users.
"""

import json

from driver import Driver
from scripted_model import Step


class Codex(Driver):
    name = "codex"
    transcript = ".codex/sessions/**/rollout-*{session}.jsonl"
    hears_of_failures = True
    _CONFIG = """# The user's own comment
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.daemon_auto_start = false
features.daemon_updates = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
"""

    def configure(self):
        self.rig.env["SCRIPTED_API_KEY"] = "dummy"
        self.rig.save(".codex/config.toml", self._CONFIG.format(url=self.rig.model.url))

    def turn(self, prompt, session, flags):
        resume = ["resume", session] if session else []
        command = ["codex", "exec", "--json", "--dangerously-bypass-hook-trust"]
        output = self.rig.run(*command, *flags, *resume, prompt)
        return json.loads(output.splitlines()[0])["thread_id"]

    def call(self, tool, **arguments):
        """The default model calls tools from JavaScript."""
        code = f"text(await tools.mcp__everlog__{tool}({json.dumps(arguments)}));"
        return Step(tool="exec", args=code)

    def shell(self, command):
        code = f"text(await tools.exec_command({json.dumps({'cmd': command})}));"
        return Step(tool="exec", args=code)

    def headless(self, command, prompt):
        program, *arguments = command
        if "-C" in arguments:  # which `exec` takes only before its subcommand
            at = arguments.index("-C")
            arguments = [*arguments[at : at + 2], *arguments[:at], *arguments[at + 2 :]]
        return [program, "exec", "--dangerously-bypass-hook-trust", *arguments, prompt]

    def ask_after_compaction(self, prompt):
        return self.ask(prompt, resume=True, flags=["-c", "model_auto_compact_token_limit=1000"])
