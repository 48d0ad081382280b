"""Gemini CLI."""

import json

from driver import Driver
from scripted_model import Step


class GeminiCli(Driver):
    name = "gemini-cli"
    transcript = ".gemini/tmp/*/chats/session-*-{session:.8}.json*"
    hears_of_failures = True

    def configure(self):
        self.rig.env |= {"GOOGLE_GEMINI_BASE_URL": self.rig.model.url, "GEMINI_API_KEY": "dummy"}
        self.rig.save(".gemini/trustedFolders.json", {str(self.rig.project): "TRUST_FOLDER"})
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "tools": {"useRipgrep": False, "allowed": ["run_shell_command"]},
        }
        commented = f"// The user's own comment\n{json.dumps(settings, indent=2)}"
        self.rig.save(".gemini/settings.json", commented)

    def turn(self, prompt, session, flags):
        resume = ["--resume", session] if session else []
        command = ["gemini", "-o", "json"]
        return json.loads(self.rig.run(*command, *resume, "-p", prompt))["session_id"]

    def call(self, tool, **arguments):
        return Step(tool=f"mcp_everlog_{tool}", args=arguments)

    def shell(self, command):
        return Step(tool="run_shell_command", args={"command": command})

    def headless(self, command, prompt):
        return [*command, "-p", prompt]

    def ask_after_compaction(self, prompt):
        # A nearly full context window is compressed before the next request.
        filling = Step(tool="list_directory", args={"dir_path": "."}, input_tokens=900_000)
        self.ask("Look around the project.", filling, Step("It is small."), resume=True)
        return self.ask(prompt, resume=True)
