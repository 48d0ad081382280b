"""Installed as a user would: outside the checkout, with freshly resolved dependencies."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BIN = "Scripts" if sys.platform == "win32" else "bin"
PIP = [sys.executable, "-m", "pip"]


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    probe = [*PIP, "index", "versions", "hatchling", "--retries", "1", "--timeout", "10"]
    if subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("pip reaches no package index")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_the_main_job_runs(environment):
    everlog = [environment / BIN / "everlog", "--home", "memory"]
    run(sys.executable, ROOT / "examples" / "history.py", "transcripts")
    run(*everlog, "ingest", "transcripts")
    answer = run(*everlog, "recall", "that webhook fix from last Tuesday night", "--json")
    assert any("signs the raw request body" in hit["text"] for hit in json.loads(answer)["hits"])


# Commands import their packages late, so a missing dependency would otherwise show late too.
IMPORT_EVERYTHING = """
import importlib, pkgutil, everlog
for module in pkgutil.walk_packages(everlog.__path__, "everlog."):
    if module.name != "everlog.integrations.langchain":  # which needs its extra
        importlib.import_module(module.name)
print(everlog.__file__)
"""


def test_a_built_wheel_is_whole_and_small_and_does_the_main_job(tmp_path):
    environment = tmp_path / "environment"
    python = environment / BIN / "python"
    run(*PIP, "wheel", "--no-deps", ROOT)
    venv.create(environment, symlinks=True)
    # Compiling is most of an install's time, and adds about 45 MB.
    run(*PIP, "--python", environment, "install", "--no-compile", *tmp_path.glob("everlog-*.whl"))

    assert_the_main_job_runs(environment)
    package = Path(run(python, "-c", IMPORT_EVERYTHING).strip()).parent
    assert package.is_relative_to(environment)
    assert not list(package.parent.glob("torch*"))
    assert shipped(package) == shipped(ROOT / "src" / "everlog")
    files = [path for path in environment.rglob("*") if path.is_file() and not path.is_symlink()]
    files = [path for path in files if path.suffix != ".pyc"]
    # NumKong is 48 MB of this.
    assert sum(file.stat().st_size for file in files) < 295_000_000
    shutil.rmtree(environment)  # pytest keeps the folders of its last three runs


def shipped(package):
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {file.relative_to(package) for file in files if not file.name.startswith(".")}


@pytest.mark.skipif(
    not (shutil.which("git") and (ROOT / ".git").exists()), reason="this is no git checkout"
)
def test_the_last_commit_installs_from_a_git_url_and_does_the_main_job(tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    run(*PIP, "--python", environment, "install", "--no-deps", f"git+{ROOT.as_uri()}")
    # The test above resolves the dependencies. Here, this environment's are lent.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "lent.pth").write_text(str(Path(pytest.__file__).parents[1]))

    assert_the_main_job_runs(environment)
    shutil.rmtree(environment)
