import subprocess
import sys
from pathlib import Path

import pytest
from scripted_sessions import Claude

from everlog import Memory

HEAVY = {"huggingface_hub", "mcp", "onnxruntime", "starlette", "tokenizers", "uvicorn"}


def loaded_by(code):
    """The packages outside the standard library that `code` loads in a new interpreter."""
    script = f"import sys; before = set(sys.modules); {code}; print(*set(sys.modules) - before)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names


def test_importing_the_package_loads_no_dependency():
    assert loaded_by("import everlog") == {"everlog"}


def test_the_text_package_needs_only_the_standard_library():
    modules = "cues, excerpts, past, sentences, vocabulary, words"
    assert loaded_by(f"from everlog.text import {modules}") == {"everlog"}


@pytest.mark.parametrize(
    "use", ["pass", "memory.add('a webhook'); memory.recall('webhook', mode='words')"]
)
def test_words_need_no_model_runtime_and_no_server(use):
    loaded = loaded_by(f"from everlog import Memory; memory = Memory(); {use}")
    assert "apsw" in loaded
    assert not loaded & HEAVY


# What only storing, or another client's files, would need.
NOT_FOR_A_QUESTION = {
    "everlog.export",
    "everlog.home.writer",
    "everlog.index.overview",
    "everlog.index.sessions",
    "everlog.ingest.detect",
    "everlog.ingest.exclusions",
    "everlog.ingest.files",
    "everlog.sources.chatgpt",
    "everlog.sources.claude_code.entries",
    "everlog.sources.codex.entries",
    "everlog.sources.contract",
    "everlog.sources.cursor.entries",
    "everlog.sources.generic",
    "everlog.sources.own",
    "numpy",
    "platformdirs",
    "tarfile",
    *HEAVY,
}


def test_a_question_from_the_shell_loads_only_what_reading_needs(tmp_path, monkeypatch):
    monkeypatch.delenv("EVERLOG_MODELS", raising=False)
    session = Claude("webhook")
    session.user("The webhook times out.")
    folder = Path.home() / ".claude" / "projects" / "shop"
    folder.mkdir(parents=True)
    session.save(folder)
    with Memory(tmp_path / "home") as memory:
        assert memory.sync().stored
    script = """if True:
        import atexit, sys
        from everlog.__main__ import main
        atexit.register(lambda: print(*sys.modules))
        main()"""
    question = ["--home", tmp_path / "home", "recall", "--mode", "words", "webhook"]
    printed = subprocess.check_output([sys.executable, "-c", script, *question], text=True)
    assert "The webhook times out." in printed
    loaded = set(printed.splitlines()[-1].split())
    assert "everlog.sources.claude_code.files" in loaded  # it did look for new transcripts
    assert not loaded & NOT_FOR_A_QUESTION
