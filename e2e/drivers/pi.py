"""pi."""

import json

from driver import Driver
from scripted_model import Step


class Pi(Driver):
    name = "pi"
    hears_of_failures = True
    transcript = ".pi/agent/sessions/*/*_{session}.jsonl"
    passes_instructions = False

    def configure(self):
        self.rig.env |= {"PI_OFFLINE": "1"}
        provider = {
            "baseUrl": f"{self.rig.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": "scripted"}],
        }
        self.rig.save(".pi/agent/models.json", {"providers": {"local": provider}})
        settings = {"defaultProvider": "local", "defaultModel": "scripted"}
        settings["compaction"] = {"keepRecentTokens": 1}
        self.rig.save(".pi/agent/settings.json", settings)

    def turn(self, prompt, session, flags):
        resume = ["--session", session] if session else []
        events = self.rig.run("pi", "--mode", "json", *flags, *resume, "-p", prompt)
        return json.loads(events.partition("\n")[0])["id"]

    def call(self, tool, **arguments):
        return Step(tool=f"mcp__everlog__{tool}", args=arguments)

    def shell(self, command):
        return Step(tool="bash", args={"command": command})

    def headless(self, command, prompt):
        return [*command, "-p", prompt]

    def ask_after_compaction(self, prompt):
        self.ask(
            "Look around the project.", Step("It is small.", input_tokens=120_000), resume=True
        )
        return self.ask(prompt, resume=True)
