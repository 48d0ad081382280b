"""Write docs/reference.md from the docstrings and signatures of the public API."""

import ast
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import everlog
from everlog import errors
from everlog.mcp.functions import Tools

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
HEAD = """\
# API reference

`python scripts/reference.py` generates this page from the source. [Python API](python.md) is the
introduction."""
CLASSES = (everlog.Memory, everlog.AsyncMemory, Tools)
_WIDTH = 100


def page() -> str:
    results = [getattr(everlog, name) for name in everlog.__all__]
    results = [one for one in results if one not in (*CLASSES, errors.Error)]
    kinds = [one for _, one in inspect.getmembers(errors, inspect.isclass)]
    parts = [HEAD, *(part for one in CLASSES for part in _with_methods(one))]
    parts += ["## Results", *(part for one in results for part in _with_fields(one))]
    rows = [f"| `{e.__name__}` | {e.exit_code} | {_line(e.__doc__)} |" for e in kinds]
    parts += ["## Errors", "\n".join(["| Error | Exit code | Meaning |", "|---|---|---|", *rows])]
    return "\n\n".join(filter(None, parts)) + "\n"


def _source(kind: type) -> tuple[ast.ClassDef, list[str]]:
    text = inspect.getsource(importlib.import_module(kind.__module__))
    (node,) = (n for n in ast.parse(text).body if getattr(n, "name", "") == kind.__name__)
    return node, text.splitlines()


def _methods(node: ast.ClassDef) -> list[ast.FunctionDef]:
    """The last definition of each, which follows its overloads."""
    found = {n.name: n for n in node.body if isinstance(n, ast.FunctionDef)}
    return [n for name, n in found.items() if name == "__init__" or not name.startswith("_")]


def _with_methods(kind: type) -> Iterator[str | None]:
    node, _ = _source(kind)
    yield from (f"## {kind.__name__}", ast.get_docstring(node))
    for method in _methods(node):
        if method.name != "__init__":
            yield from (f"### {kind.__name__}.{method.name}", _signature(method.name, method))
            yield ast.get_docstring(method)
        elif kind is not Tools:
            yield _signature(kind.__name__, method)


def _signature(name: str, method: ast.FunctionDef) -> str:
    given = re.sub(r"^(?:self|cls)(?:, |$)", "", ast.unparse(method.args))
    given = re.sub(r"(?<=\S)=", " = ", given)
    result = "" if method.name == "__init__" else f" -> {ast.unparse(method.returns)}"
    # Lines break only between arguments.
    words = re.sub(r"(?<!,) ", "\0", f"{name}({given}){result}")
    wrapped = textwrap.fill(words, _WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return "```text\n" + wrapped.replace("\0", " ") + "\n```"


def _with_fields(kind: type) -> Iterator[str | None]:
    node, lines = _source(kind)
    bases = [f"`{base.__name__}`" for base in kind.__bases__ if base.__name__ in everlog.__all__]
    yield from (f"### {kind.__name__}", ast.get_docstring(node))
    yield f"It also has the fields of {bases[0]}." if bases else None
    rows = [
        (field.target.id, field.annotation, _comment(field, lines))
        for field in node.body
        if isinstance(field, ast.AnnAssign) and not field.target.id.startswith("_")
    ]
    for method in _methods(node):
        decorators = {ast.unparse(one) for one in method.decorator_list}
        if "classmethod" not in decorators:
            name = method.name if "property" in decorators else f"{method.name}()"
            rows.append((name, method.returns, _line(ast.get_docstring(method))))
    cells = [(f"`{name}`", f"`{ast.unparse(type)}`", note) for name, type, note in rows]
    table = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells]
    yield "\n".join(["| Field | Type | Note |", "|---|---|---|", *table])


def _comment(field: ast.AnnAssign, lines: list[str]) -> str:
    """The comment after a field, or else the one above it."""
    above, number = [], field.lineno - 2
    while (line := lines[number].strip()).startswith("#"):
        above.insert(0, line.removeprefix("# "))
        number -= 1
    return lines[field.end_lineno - 1].partition("  # ")[2] or " ".join(above)


def _line(docstring: str | None) -> str:
    return " ".join((docstring or "").split())


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
