"""The real clients, against a scripted model. Needs Linux, `unshare`, `ip`, git and npm.

What needs the network is fetched first. Then pytest starts again in namespaces of its own, where
loopback is the only network, the environment is empty, and no process outlives the run.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs
import pytest

sys.path.insert(0, str(Path(__file__).parent))

from rig import Rig

PACKAGES = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
]
CACHE = platformdirs.user_cache_path("everlog-tests")
MODELS = Path(os.environ.get("EVERLOG_TEST_MODELS") or CACHE)
# A folder in which `npm install` has put the three clients, to try other versions.
GIVEN = os.environ.get("EVERLOG_E2E_CLIENTS")
CLIENTS = Path(GIVEN or CACHE / "clients").resolve()
ISOLATED = "EVERLOG_E2E_ISOLATED"
_CLEARED = ("CLAUDE_", "CODEX_", "GEMINI_", "XDG_", "EVERLOG_")


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    if ISOLATED in os.environ:
        return None
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])
    tools = {
        name: shutil.which(name, path=search) for name in ("unshare", "ip", "git", "node", "npm")
    }
    if missing := [name for name, path in tools.items() if not path]:
        raise pytest.UsageError(f"The end-to-end tests need Linux with {', '.join(missing)}.")
    with tempfile.TemporaryDirectory(prefix="everlog-e2e-") as scratch:
        _fetch(scratch)
        folders = [str(Path(path).parent) for path in tools.values()]
        env = {
            ISOLATED: "1",
            "HOME": scratch,
            "PATH": os.pathsep.join(dict.fromkeys([*folders, "/usr/bin", "/bin"])),
            "EVERLOG_E2E_CLIENTS": str(CLIENTS),
            "EVERLOG_TEST_MODELS": str(MODELS),
        }
        unshare = [tools["unshare"], "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        unshare += ["--map-root-user"] * (os.getuid() != 0)
        # The shell stays, as the first process, to collect the workers that detach.
        shell = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh"]
        again = [sys.executable, "-m", "pytest", *config.invocation_params.args]
        return subprocess.run([*unshare, *shell, *again], env=env, check=False).returncode


def _fetch(scratch):
    env = {name: value for name, value in os.environ.items() if not name.startswith(_CLEARED)}
    env |= {"HOME": scratch, "EVERLOG_MODELS": str(MODELS)}
    installed = CLIENTS / "installed"
    if not GIVEN and not (installed.exists() and installed.read_text().split() == PACKAGES):
        subprocess.run(["npm", "install", "--prefix", CLIENTS, *PACKAGES], env=env, check=True)
        installed.write_text("\n".join(PACKAGES))
    embed = [sys.executable, "-m", "everlog", "embed", "--limit", "0"]
    subprocess.run(embed, env=env, stdout=subprocess.DEVNULL, check=True)


@pytest.fixture
def rig(tmp_path):
    if ISOLATED not in os.environ:
        pytest.fail("Run these as `pytest e2e`, which cuts them off from the network.")
    rig = Rig(tmp_path, CLIENTS / "node_modules" / ".bin", MODELS)
    yield rig
    rig.model.shutdown()
    rig.model.server_close()
