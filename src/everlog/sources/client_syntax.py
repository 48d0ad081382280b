"""What clients write into a prompt besides the user's own words."""

import re

from everlog.quoting import CLOSE

# Claude Code draws with these, and they arrive when a user pastes from its screen.
TERMINAL_GLYPHS = "│─⎿⏺"

# What Claude Code appends to an approved plan, in the user's name.
PLAN_TRAILER = "If you need specific details from before exiting plan mode"
# Slash commands that address the client, whatever follows them.
CLIENT_COMMANDS = frozenset(
    f"/{name}"
    for name in """add-dir agents approvals branch cd clear color compact config context copy cost
    doctor effort exit export fast fork help hooks ide login logout mcp memory model output-style
    permissions plugin quit rename resume rewind sandbox status tag theme usage vim""".split()
)
# How `everlog resume --in` opens a handoff. The id of the session's last record follows.
HANDOFF = "Everlog handoff, written by a program from a session that ended at record"
_MACHINE_WRITTEN = (
    "<task-notification>",
    "<agent-notification>",
    "<bash-notification>",
    "<teammate-message",
    "<local-command-",
    "<subagent_notification>",
    "<system_notification>",
    "This session is being continued from a previous conversation",
)


def is_machine_written(prompt: str) -> bool:
    """Whether the client sent this prompt by itself, as it does when a background task ends."""
    return prompt.lstrip().startswith(_MACHINE_WRITTEN)


def is_setting(message: str) -> bool:
    """Whether it is a command to the client, which asks nothing of the assistant."""
    return as_typed(message[:500]).partition(" ")[0] in CLIENT_COMMANDS


def as_typed(message: str) -> str:
    """The message without what Claude Code adds to a slash command or to an approved plan."""
    if message.startswith("<command-"):
        name, arguments = (
            message.partition(f"<command-{tag}>")[2].partition(f"</command-{tag}>")[0]
            for tag in ("name", "args")
        )
        return f"{name} {arguments}"
    return message.partition(PLAN_TRAILER)[0]


def aim_in_summary(summary: str) -> tuple[int, int] | None:
    """Where a compaction summary of Claude Code's says what the user wants."""
    found = re.search(r"(?s)Primary Request and Intent\W*\n\s*(.+?)\n[#* ]{0,4}2\. \W*Key", summary)
    return found.span(1) if found else None


def without_reminders(text: str) -> str:
    """Remove the reminders that Claude Code writes for the model."""
    if "<system-reminder>" not in text:  # which spares most hooks compiling the pattern
        return text
    return re.sub(r"(?s)<system-reminder>.*?(?:</system-reminder>|\Z)", "\n", text)


def without_hook_context(prompt: str) -> str:
    """Remove what Gemini CLI has put into a prompt on behalf of an earlier hook."""
    if "<hook_context>" not in prompt:
        return prompt
    return re.sub("<hook_context>[^<]*</hook_context>", "", prompt)


def handoff_in(prompt: str) -> re.Match[str] | None:
    """Everlog's own handoff in a prompt, up to the end of its fence."""
    if HANDOFF.partition(",")[0] not in prompt:
        return None
    # A terminal or a mail program may have broken its lines.
    start, end = (r"\s+".join(map(re.escape, text.split())) for text in (HANDOFF, CLOSE))
    return re.search(rf"(?s){start}\s+(?P<id>[0-9a-f*]+).*?(?:{end}|\Z)", prompt)


def without_handoff(prompt: str) -> str:
    found = handoff_in(prompt)
    return prompt.replace(found[0], "") if found else prompt
