"""Tells the user's words from what Cline puts around them. Hooks import this."""

import re

_MODE = r"\s*(?:<mode_notice>[^<]*</mode_notice>\s*)?"
_WRAPPED = rf'(?s){_MODE}<user_input mode="\w+">{_MODE}(.*)</user_input>\s*'
_COMMAND = r'(?s)<user_command slash="([^"]+)">.*</user_command>\s*(.*)'
# What Cline sends as if the user had typed it.
_SENT_FOR_USER = ("System-delivered ", "[TASK RESUMPTION]", "The user approved switching to act")


def unwrapped(text: str) -> str | None:
    """What stands in the tags of a prompt. None if it has none."""
    found = re.fullmatch(_WRAPPED, text)
    return found[1] if found else None


def typed(text: str) -> str | None:
    """A prompt as the user typed it, with a workflow by its name. None if Cline wrote it."""
    inside = unwrapped(text)
    text = text if inside is None else inside
    if text.startswith(_SENT_FOR_USER):
        return None
    command = text.startswith("<user_command") and re.fullmatch(_COMMAND, text)
    return f"/{command[1]} {command[2]}".strip() if command else text
