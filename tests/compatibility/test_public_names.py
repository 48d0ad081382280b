"""`public.txt` lists what programs may rely on. Lines are added to it, and never taken out.

`python tests/compatibility/test_public_names.py` adds those that are new.
"""

import importlib
import inspect
import re
from pathlib import Path
from typing import get_args, get_type_hints

import click
import msgspec

import everlog
from everlog import Memory, cli, errors, quoting, secrets
from everlog.config import Config
from everlog.index.filters import Filters
from everlog.mcp.catalogue import TOOLS
from everlog.viewer import app

PINNED = Path(__file__).with_name("public.txt")
NEEDED = " (required)"


def call(name, function):
    yield f"{name}()"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, one in enumerate(parameters):
        if one.kind is one.VAR_KEYWORD:
            yield f"{name}({'**filters' if 'Filters' in str(one.annotation) else one})"
        else:
            position = f"{place}: " * (one.kind is not one.KEYWORD_ONLY)
            yield f"{name}({position}{one.name}){NEEDED * (one.default is one.empty)}"


def fields(hint, seen):
    """Of a result, and of all that it holds."""
    if not (isinstance(hint, type) and hint.__module__.startswith("everlog.")):
        inner = get_args(hint)
    elif hint in seen or hint is Memory:
        return
    else:
        seen.add(hint)
        hints = hints_of(hint)
        yield from (f"{hint.__name__}.{name}" for name in hints if not name.startswith("_"))
        inner = hints.values()
    for one in inner:
        yield from fields(one, seen)


def hints_of(thing):
    """Many types are imported only for the type checker."""
    module = inspect.getmodule(inspect.unwrap(thing))
    imports = re.findall(r"(?m)^    from (\S+) import ([\w, ]+)$", inspect.getsource(module))
    names = {
        name: getattr(importlib.import_module(source), name)
        for source, listed in imports
        for name in listed.split(", ")
    }
    return get_type_hints(thing, localns=names)


def python():
    yield from (f"everlog.{name}" for name in everlog.__all__)
    yield from (f"**filters: {name}" for name in get_type_hints(Filters))
    for name, error in inspect.getmembers(errors, inspect.isclass):
        yield f"everlog.errors.{name} exits with {error.exit_code}"
    yield from call("everlog.secrets.mask", secrets.mask)
    yield from call("everlog.quoting.fence", quoting.fence)
    yield from call("Memory", Memory)
    seen = set()
    for name, method in inspect.getmembers(Memory, inspect.isroutine):
        if not name.startswith("_"):
            yield from call(f"Memory.{name}", method)
            yield from fields(hints_of(method).get("return"), seen)


def commands():
    context = click.Context(cli.everlog)
    named = {n: cli.everlog.get_command(context, n) for n in cli.everlog.list_commands(context)}
    for name, command in {"": cli.everlog, **named}.items():
        yield (start := f"$ everlog {name}".strip())
        for one in command.params:
            yield from (f"{start} {word}{NEEDED * one.required}" for word in one.opts)
            choices = getattr(one.type, "choices", ())
            yield from (f"{start} {one.opts[0]}={choice}" for choice in choices)


def others():
    for name, tool in TOOLS.items():
        yield f"tool {name}"
        schema = tool.schema()
        for key in schema["properties"]:
            yield f"tool {name} {key}{NEEDED * (key in schema.get('required', ()))}"
    yield from (f"route GET {path}" for path in app._READING)
    yield from (f"route POST {path}" for path in app._WRITING)
    for name, value in msgspec.to_builtins(Config()).items():
        keys = [f"{name}.{key}" for key in value] if isinstance(value, dict) else [name]
        yield from (f"setting {key}" for key in keys)


def surface():
    return {*python(), *commands(), *others()}


def pinned():
    return set(PINNED.read_text("utf-8").splitlines())


def test_nothing_public_has_gone_or_become_required():
    now = surface()
    assert [line for line in pinned() if not {line, line.removesuffix(NEEDED)} & now] == []


def test_all_that_is_public_is_pinned():
    assert surface() - pinned() == set()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())), "utf-8")
