"""What clients put around a tool's output, what they call their tools, and where they differ."""

import re

from everlog.records import Record
from everlog.text.regex import Regex

SHELL_TOOL = Regex(r"bash|shell|exec|command|stdin|terminal|^tool$", re.IGNORECASE)
EDITING_TOOL = Regex(r"(?i)(?:multi)?edit|write(?:_file)?|create|replace|apply_patch")

# The call never ran to its end, or it went on in the background.
REFUSED = Regex(
    r"The user doesn't want|<tool_use_error>|\[Request interrupted|Permission (?:to|for) "
    r"|rejected by (?:the )?user|aborted by user|requires approval|[Oo]peration [Cc]ancelled"
    r"|\w+ hook error|Exit code (?:130|137|143)\b|-- NOT a tool or system failure"
    r"|The user rejected this tool call|that permission was declined"
)
PENDING = Regex(
    r"\ACommand (?:is )?running in|\AScript running|^Process running with session", re.M
)
# Codex numbers a command that is slow to end, and later calls poll that number for its output.
RUNNING = Regex(r"Process running with session ID (\d+)")
POLL = Regex(r"write_stdin\n(?:.*\n){0,3}?session_id: (\d+)")

# The argument with which a call asks to run outside the client's sandbox.
UNSANDBOXED = Regex(
    r"(?im)^(?:sandbox_permissions: require_escalated"
    r"|(?:with_escalated_permissions|dangerouslyDisableSandbox): true)"
)

# Lines that a client adds to a command's output.
HEADING = Regex(
    r"Command: |Exit [Cc]ode:? \d|Wall time|Output:$|Chunk ID|Process [eG]|Original token"
    r"|\(\w+ completed with no output\)|Shell cwd was reset|Script completed|Output: \(empty\)"
    r"|\[?Command exited with code |\(no output\)$|\[stderr\]$"
    r"|<[^<>]* with exit code -?\d+>$|Directory: \(root\)$|(?:Error|Signal): \(none\)$"
)
# Gemini CLI puts a label before the first line of output, and Claude Code tags around it.
LABELS = ("Output: ", "Stdout: ", "Stderr: ")
OUTPUT_START = r"(?<=<bash-stdout>)|(?<=^Output: )|(?<=^Stdout: )"
OUTPUT_END = "</bash-stdout>"

DELETES_NEWLINE = {"claude-code"}  # when asked to delete text that ends a line
NUMBERS_EDITED_LINES = {"claude-code"}  # older versions print the lines around an edit
NOTES_BRANCH_ONCE = {"codex"}  # as a session starts


def working_folder(call: Record) -> str | None:
    """The folder in which a command ran. Codex may name one for a single call."""
    named = re.search(r"^workdir: (.+)", call.text, re.MULTILINE)
    return named[1] if named else call.cwd
