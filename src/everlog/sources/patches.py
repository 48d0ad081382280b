"""Reads the patches of `apply_patch`, a tool of Codex that other clients have copied."""

import re
from collections.abc import Iterator

from everlog.records import Step
from everlog.sources.fields import absolute

_SECTION = re.compile(
    r"^\*\*\* (?:(Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?|End Patch)",
    re.MULTILINE,
)


def patch_steps(text: str, cwd: str | None) -> Iterator[Step]:
    sections = list(_SECTION.finditer(text))
    ends = [section.start() for section in sections[1:]] + [len(text)]
    for section, end in zip(sections, ends, strict=False):
        verb, name, target = section.groups()
        if not verb:
            continue
        path, body = absolute(name.strip(), cwd), text[section.end() : end]
        if verb == "Add":
            lines = [line[1:] + "\n" for line in body.split("\n") if line.startswith("+")]
            yield Step("write", path, "".join(lines))
        elif verb == "Delete":
            yield Step("delete", path)
        elif hunks := body.removesuffix("*** End of File\n"):
            yield Step("patch", path, (section.end(), section.end() + len(hunks)))
        if target:
            yield Step("move", path, absolute(target.strip(), cwd))
