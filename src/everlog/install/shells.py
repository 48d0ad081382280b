"""Write a hook's command for the shell that runs it, so that it cannot fail.

Once Everlog's environment is deleted, a plain command exits with 127, and Gemini CLI then blocks
every prompt. So the command itself discards errors and exits with 0.
"""

import os
import re
import shlex
import shutil
import subprocess
from typing import Literal

Shell = Literal["bash", "powershell"]

WINDOWS = os.name == "nt"
# `cat` takes the payload, so that the client does not write into a closed pipe.
_POSIX_GUARD = 'exec 2>/dev/null; "$@" || cat >/dev/null; exit 0'
# It has to follow the command, which Cursor puts after a `|`. A trap holds for its whole block.
_POWERSHELL_GUARD = "2>$null; exit 0; trap { exit 0 }"


def of(names_shell: bool) -> Shell:
    """`bash` stands for any shell of Linux and macOS, and for Git Bash."""
    if not WINDOWS:
        return "bash"
    git_bash = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or shutil.which("git")
    return "bash" if names_shell and git_bash else "powershell"


def guarded(words: list[str], shell: Shell) -> str:
    if shell == "powershell":
        return f"& {' '.join(map(_powershell_word, words))} {_POWERSHELL_GUARD}"
    # One simple command, which means the same in every login shell.
    return shlex.join(["/bin/sh", "-c", _POSIX_GUARD, "sh", *words])


def in_folder(words: list[str], folder: str) -> str:
    """A command for the user to paste, which first changes to a folder."""
    if not WINDOWS:
        return f"cd {shlex.quote(folder)} && {shlex.join(words)}"
    command = " ".join(map(_powershell_word, words))
    return f"Set-Location -LiteralPath {_powershell_word(folder)} -ErrorAction Stop; & {command}"


def unguarded(words: list[str]) -> str:
    """The form that earlier versions wrote."""
    return subprocess.list2cmdline(words) if WINDOWS else shlex.join(words)


def _powershell_word(word: str) -> str:
    """Within single quotes, only a single quote is special, a typographic one too."""
    if re.fullmatch(r"[A-Za-z-]+", word):
        return word
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
