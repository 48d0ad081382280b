"""OpenCode."""

import json

from driver import Driver
from scripted_model import Step


class OpenCode(Driver):
    name = "opencode"
    hears_of_failures = True

    def configure(self):
        self.rig.env |= {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        self.rig.env |= {"npm_config_fetch_retries": "0"}  # it tries to fetch the plugins' types
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.rig.model.url}/v1", "apiKey": "dummy"},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 1000}}},
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "model": "local/scripted",
            "provider": {"local": provider},
            "compaction": {"tail_turns": 0},
        }
        commented = f"// The user's own comment\n{json.dumps(settings, indent=2)}"
        self.rig.save(".config/opencode/opencode.jsonc", commented)

    def turn(self, prompt, session, flags):
        resume = ["--session", session] if session else []
        events = self.rig.run("opencode", "run", "--format", "json", *flags, *resume, prompt)
        return json.loads(events.partition("\n")[0])["sessionID"]

    def call(self, tool, **arguments):
        return Step(tool=f"everlog_{tool}", args=arguments)

    def shell(self, command):
        return Step(tool="bash", args={"command": command, "description": "Run it"})

    def headless(self, command, prompt):
        return [command[0], "run", *command[1:], prompt]

    def ask_after_compaction(self, prompt):
        self.ask(
            "Look around the project.", Step("It is small.", input_tokens=900_000), resume=True
        )
        return self.ask(prompt, resume=True)

    def delete(self):
        self.rig.run("opencode", "session", "delete", self.session)
