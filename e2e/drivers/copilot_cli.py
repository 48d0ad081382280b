"""GitHub Copilot CLI."""

import uuid

from driver import Driver
from scripted_model import Step


class CopilotCli(Driver):
    name = "copilot-cli"
    transcript = ".copilot/session-state/{session}/events.jsonl"
    passes_instructions = False
    hears_of_failures = True
    pins_start_context = True

    def configure(self):
        self.rig.env |= {
            "COPILOT_PROVIDER_BASE_URL": f"{self.rig.model.url}/v1",
            "COPILOT_MODEL": "demo",
            "COPILOT_OFFLINE": "true",
        }
        self.rig.save(".copilot/mcp-config.json", {"mcpServers": {}})

    def turn(self, prompt, session, flags):
        new = str(uuid.uuid4())
        chosen = f"--resume={session}" if session else f"--session-id={new}"
        self.run(["copilot", chosen, *flags], prompt)
        return session or new

    def call(self, tool, **arguments):
        return Step(tool=f"everlog-{tool}", args=arguments)

    def shell(self, command):
        return Step(tool="bash", args={"command": command, "description": "Run it"})

    def headless(self, command, prompt):
        return [*command, "--allow-tool=shell", "--allow-tool=write", "-p", prompt]

    def ask_after_compaction(self, prompt):
        self.turn("/compact", self.session, ())
        return self.ask(prompt, resume=True)
