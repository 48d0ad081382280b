"""One user's machine: a scratch HOME, a git project and the scripted model."""

import html
import json
import os
import re
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import suppress
from pathlib import Path

from scripted_model import ScriptedModel

from everlog.quoting import CLOSE, OPEN

_FENCED = re.compile(f"{re.escape(OPEN)}(.*?){re.escape(CLOSE)}", re.DOTALL)


class Rig:
    def __init__(self, folder, programs, models):
        self.user, self.project, temporary = (folder / name for name in ("user", "shop", "tmp"))
        self.home = self.user / "Zoë's memory"  # which every client has to quote
        for path in (self.user, self.project, temporary):
            path.mkdir(mode=0o700)
        self.model = ScriptedModel()
        self.env = {
            "HOME": str(self.user),
            "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]]),
            "TMPDIR": str(temporary),
            "XDG_RUNTIME_DIR": str(temporary),
            "SHELL": "/bin/bash",
            "USER": "user",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "EVERLOG_MODELS": str(models),
        }
        self.save(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        # Would break every hook and the server, if the project were on the import path.
        (self.project / "everlog.py").write_text("raise SystemExit(2)\n")
        self.run("sh", "-c", "git init -qb main && git add -A && git commit -qm Start")

    def save(self, name, content):
        path = self.user / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def run(self, *command):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.stderr = done.stderr
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    def environment(self):
        """A second Python environment with Everlog in it, which a test may delete."""
        folder = self.user / "R&D's tools (old)"
        venv.create(folder, symlinks=True)
        [packages] = folder.glob("lib/*/site-packages")
        ours = sysconfig.get_path("purelib")
        (packages / "everlog.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
        return folder

    def everlog(self, *arguments, python=sys.executable):
        command = [python, "-P", "-m", "everlog", "--home", self.home]
        return json.loads(self.run(*command, *arguments, "--json"))

    def leftovers(self, patience=90):
        """The processes with this HOME that are still there once the worker has had its time."""
        deadline = time.monotonic() + patience
        while (found := self._processes()) and time.monotonic() < deadline:
            time.sleep(0.2)
        return found

    def _processes(self):
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if f"HOME={self.user}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                    found.append((folder / "cmdline").read_bytes().replace(b"\0", b" "))
        return found


def text_of(value):
    """Every string in a request, in order."""
    if isinstance(value, dict | list):
        return "\n".join(map(text_of, value.values() if isinstance(value, dict) else value))
    return html.unescape(value) if isinstance(value, str) else ""


def quoted(text):
    """What Everlog has put into a request."""
    return _FENCED.findall(text)
