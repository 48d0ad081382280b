"""Tell whether the language model's command is a coding agent that can act.

Archived text includes web pages and tool output, and an unattended agent may obey what they say.
"""

import re
from itertools import takewhile
from pathlib import PureWindowsPath

TOOLLESS_COMMAND = (
    'claude -p --tools "" --strict-mcp-config --no-session-persistence --safe-mode'
    ' --model haiku --system-prompt "Follow the instructions."'
)
_AGENTS = frozenset(
    "aider claude claude-code cline codex copilot cursor-agent gemini gemini-cli opencode pi"
    " qwen qwen-code".split()
)
# Programs that start another. After any other, such as `ollama run`, `qwen` names a model.
_LAUNCHERS = frozenset(
    "bash bunx cmd env nice node npm npx pnpm powershell pwsh sh ssh timeout uvx wsl zsh".split()
)


def with_tools(words: list[str]) -> str | None:
    """The agent that the command starts, unless its arguments take all tools away."""
    programs = [_program(word) for word in words[:1]]
    if _LAUNCHERS.intersection(programs):
        programs = [_program(part) for word in words for part in word.split()]
    agent = next((program for program in programs if program in _AGENTS), None)
    if agent in ("claude", "claude-code") and _claude_is_toolless(words):
        return None
    return agent


def _program(word: str) -> str:
    """The name in a path or in an npm package, without an extension or a version."""
    return re.split(r"[.@]", PureWindowsPath(word).name)[0].casefold()


def _claude_is_toolless(words: list[str]) -> bool:
    """`--tools` covers the built-in tools only, so MCP servers have to be left out as well."""
    words = [
        part for word in words for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    tools = [
        value
        for n, word in enumerate(words)
        if word == "--tools"
        for value in takewhile(lambda value: not value.startswith("-"), words[n + 1 :])
    ]
    return set(tools) == {""} and "--strict-mcp-config" in words and "--mcp-config" not in words
