"""Each client, configured for the scripted model and run headless with a dummy key.

Only `setup` allows Everlog's tools: a headless client refuses a call that it would have to ask for.
Codex is told to run hooks that nobody has reviewed. That is a setting for these tests, where the
only hooks are Everlog's, and not for users.
"""

import json

from rig import quoted, text_of
from scripted_model import Step


class Client:
    def __init__(self, rig):
        self.rig = rig
        self.session = None
        self.configure()

    def ask(self, prompt, *replies, resume=False, flags=()):
        """Hold one turn, and give the text of each request that the model got in it."""
        model = self.rig.model
        model.replies, model.requests = list(replies), []
        self.session = self.turn(prompt, self.session if resume else None, flags)
        assert not model.replies
        texts = [text_of(request) for request in model.requests]
        for text in texts:  # which pytest shows if the test fails
            print(f"{self.name} was asked {prompt!r}, and Everlog gave:", *quoted(text), sep="\n--")
        return texts


class ClaudeCode(Client):
    name = "claude-code"

    def configure(self):
        self.rig.env |= {
            "ANTHROPIC_BASE_URL": self.rig.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.rig.env["TMPDIR"],
        }
        permissions = {"defaultMode": "acceptEdits"}
        self.rig.save(".claude/settings.json", {"permissions": permissions})

    def turn(self, prompt, session, flags):
        resume = ["--resume", session] if session else []
        output = self.rig.run("claude", "--output-format", "json", *resume, "-p", prompt)
        return json.loads(output)["session_id"]

    def call(self, tool, **arguments):
        return Step(tool=f"mcp__everlog__{tool}", args=arguments)

    def ask_after_compaction(self, prompt):
        self.ask("/compact", resume=True)
        return self.ask(prompt, resume=True)


class Codex(Client):
    name = "codex"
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

    def ask_after_compaction(self, prompt):
        return self.ask(prompt, resume=True, flags=["-c", "model_auto_compact_token_limit=1000"])


class GeminiCli(Client):
    name = "gemini-cli"

    def configure(self):
        self.rig.env |= {"GOOGLE_GEMINI_BASE_URL": self.rig.model.url, "GEMINI_API_KEY": "dummy"}
        self.rig.save(".gemini/trustedFolders.json", {str(self.rig.project): "TRUST_FOLDER"})
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "tools": {"useRipgrep": False},
        }
        commented = f"// The user's own comment\n{json.dumps(settings, indent=2)}"
        self.rig.save(".gemini/settings.json", commented)

    def turn(self, prompt, session, flags):
        resume = ["--resume", session] if session else []
        command = ["gemini", "-o", "json"]
        return json.loads(self.rig.run(*command, *resume, "-p", prompt))["session_id"]

    def call(self, tool, **arguments):
        return Step(tool=f"mcp_everlog_{tool}", args=arguments)

    def ask_after_compaction(self, prompt):
        # A nearly full context window is compressed before the next request.
        filling = Step(tool="list_directory", args={"dir_path": "."}, input_tokens=900_000)
        self.ask("Look around the project.", filling, Step("It is small."), resume=True)
        return self.ask(prompt, resume=True)
