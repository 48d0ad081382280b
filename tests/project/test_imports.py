import subprocess
import sys

import pytest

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
