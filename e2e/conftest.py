"""The real clients, against a scripted model. Needs Linux, `unshare`, `ip`, git and Node 22.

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
from filelock import FileLock

sys.path.insert(0, str(Path(__file__).parent))

from rig import Rig

CLINE = "cline@3.0.76"
PACKAGES = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
    "opencode-ai@1.19.5",
    "@github/copilot@1.0.102",
    "@qwen-code/qwen-code@0.24.4",
    "@earendil-works/pi-coding-agent@1.10.0",
    CLINE,
]
NODE = 22
CACHE = platformdirs.user_cache_path("everlog-tests")
MODELS = Path(os.environ.get("EVERLOG_TEST_MODELS") or CACHE)
# A folder in which `npm install` has put the clients, to try other versions.
GIVEN = os.environ.get("EVERLOG_E2E_CLIENTS")
# Otherwise each package has a folder of its own, so that a new version installs only that one.
CLIENTS = Path(GIVEN or CACHE / "npm").resolve()
ISOLATED = "EVERLOG_E2E_ISOLATED"
PROGRAMS = "EVERLOG_E2E_PROGRAMS"
_CLEARED = tuple(
    f"{name}_" for name in "CLAUDE CODEX GEMINI OPENCODE COPILOT QWEN PI CLINE XDG EVERLOG".split()
)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    if ISOLATED in os.environ:
        return None
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])
    tools = {
        name: shutil.which(name, path=search) for name in ("node", "npm", "unshare", "ip", "git")
    }
    if missing := [name for name, path in tools.items() if not path]:
        raise pytest.UsageError(f"The end-to-end tests need Linux with {', '.join(missing)}.")
    _check_node(tools["node"])
    with tempfile.TemporaryDirectory(prefix="everlog-e2e-") as scratch:
        _fetch(scratch)
        folders = [str(Path(path).parent) for path in tools.values()]
        env = {
            ISOLATED: "1",
            "HOME": scratch,
            "PATH": os.pathsep.join(dict.fromkeys([*folders, "/usr/bin", "/bin"])),
            PROGRAMS: os.pathsep.join(map(str, _programs())),
            "EVERLOG_TEST_MODELS": str(MODELS),
        }
        unshare = [tools["unshare"], "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        unshare += ["--map-root-user"] * (os.getuid() != 0)
        # The shell stays, as the first process, to collect the workers that detach.
        shell = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh"]
        again = [sys.executable, "-m", "pytest", *config.invocation_params.args]
        return subprocess.run([*unshare, *shell, *again], env=env, check=False).returncode


def _check_node(node):
    version = subprocess.check_output([node, "--version"], text=True).strip()
    if int(version.removeprefix("v").partition(".")[0]) < NODE:
        raise pytest.UsageError(
            f"The end-to-end tests need Node {NODE} or later, and {node} is {version}. Install it "
            f"from nodejs.org or with `nvm install {NODE}`, and put its `bin` folder first on PATH."
        )


def _prefix(package):
    return CLIENTS if GIVEN else CLIENTS / package.removeprefix("@").replace("/", "-")


def _programs():
    """The folders that hold the clients' commands."""
    folders = [_prefix(package) / "node_modules" / ".bin" for package in PACKAGES]
    # npm can leave Cline's command out of `.bin`.
    return [*dict.fromkeys(folders), _prefix(CLINE) / "node_modules" / "cline" / "bin"]


def _install(env):
    CLIENTS.mkdir(parents=True, exist_ok=True)
    with FileLock(CLIENTS / "lock"):
        for package in PACKAGES:
            installed = _prefix(package) / "installed"
            if not installed.exists():
                command = ["npm", "install", "--prefix", installed.parent, package]
                subprocess.run(command, env=env, check=True)
                installed.touch()


def _fetch(scratch):
    env = {name: value for name, value in os.environ.items() if not name.startswith(_CLEARED)}
    env |= {"HOME": scratch, "EVERLOG_MODELS": str(MODELS)}
    if not GIVEN:
        _install(env)
    embed = [sys.executable, "-m", "everlog", "embed", "--limit", "0"]
    subprocess.run(embed, env=env, stdout=subprocess.DEVNULL, check=True)


@pytest.fixture
def rig(tmp_path):
    if ISOLATED not in os.environ:
        pytest.fail("Run these as `pytest e2e`, which cuts them off from the network.")
    rig = Rig(tmp_path, os.environ[PROGRAMS].split(os.pathsep), MODELS)
    yield rig
    rig.model.shutdown()
    rig.model.server_close()
