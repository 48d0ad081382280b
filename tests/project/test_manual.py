"""The manual's examples run, and it leaves out no command, option, method or setting."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import click
import msgspec
import pytest

from everlog import Memory
from everlog.cli import everlog
from everlog.config import Config
from everlog.sources import registry

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = ("age", "zstd", "rsync")


def text(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8"))


def commands():
    context = click.Context(everlog)
    return {name: everlog.get_command(context, name) for name in everlog.list_commands(context)}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    subprocess.run([sys.executable, ROOT / "examples/history.py", folder / "claude"], check=True)
    with Memory(folder / "home") as memory:
        memory.ingest(folder / "claude")
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_the_examples_run(page, example, tmp_path, user_home, monkeypatch):
    if os.name == "nt":
        pytest.skip("the examples are for a POSIX shell")
    for program in PROGRAMS:
        if any(program in code for _, code in blocks(page)) and not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    home = shutil.copytree(example / "home", tmp_path / "home")
    shutil.copytree(example / "claude", user_home / ".claude")
    monkeypatch.setenv("EVERLOG_HOME", str(home))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for number, (language, code) in enumerate(blocks(page)):
        command = {"sh": ["bash", "-ec", code], "python": [sys.executable, "-c", code]}
        if language == "toml":
            (tmp_path / str(number)).mkdir()
            (tmp_path / str(number) / "config.toml").write_text(code, "utf-8")
            Memory(tmp_path / str(number)).close()
        else:
            done = subprocess.run(command[language], cwd=tmp_path, input=b"", capture_output=True)
            assert done.returncode == 0, (code, done.stderr.decode())


def test_the_api_reference_is_current():
    generated = runpy.run_path(str(ROOT / "scripts/reference.py"))["page"]()
    assert text("reference.md") == generated, "run scripts/reference.py"
    assert [n for n in dir(Memory) if n[0] != "_" and not getattr(Memory, n).__doc__] == []


def test_every_command_and_option_is_documented():
    page, _, shared = text("commands.md").partition("## Shared options")
    for name, command in commands().items():
        (row,) = re.findall(rf"(?m)^\| `{name}\b.*", page)
        options = [p.opts[0] for p in command.params if isinstance(p, click.Option)]
        assert [o for o in options if f"`{o}`" not in row + shared] == [], name


def test_every_method_and_setting_is_documented():
    methods = [name for name in dir(Memory) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}`" not in text("python.md")] == []
    keys = [
        key
        for name, value in msgspec.to_builtins(Config()).items()
        for key in ([f"{name}.{inner}" for inner in value] if isinstance(value, dict) else [name])
    ]
    assert [key for key in keys if f"`{key}`" not in text("configuration.md")] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    linked = {
        page: {
            (page.parent / target).resolve()
            for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
        }
        for page in [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "SECURITY.md"]
    }
    assert [path for paths in linked.values() for path in paths if not path.exists()] == []
    assert set(PAGES[1:]) <= linked[PAGES[0]]


def test_links_lead_to_headings_that_exist():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = [
        (page.name, target, anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8"))
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert broken == []


def test_every_client_and_its_variables_are_documented():
    for client in (client for client in registry.clients() if client.wiring):
        assert client.title in PAGES[0].read_text("utf-8")
        for page in ("clients.md", "commands.md", "configuration.md", "sources.md"):
            assert f"`{client.name}`" in text(page), page
        assert [name for name in client.variables if name not in text("configuration.md")] == []


def test_troubleshooting_quotes_only_messages_that_exist():
    code = "\n".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    code = re.sub(r'"\n\s*f?"', "", code)  # a message may be written over several lines
    messages = re.findall(r'(?m)^\| "(.+?)" \|', text("troubleshooting.md"))
    assert messages
    parts = [part.strip() for message in messages for part in message.split("…")]
    assert [part for part in parts if part not in code] == []
