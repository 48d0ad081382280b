"""Unified diffs, which `patch` and `git apply` accept where both sides are whole."""

import difflib
from collections.abc import Iterator, Sequence

from everlog import secrets
from everlog.replay import partial

Opcode = tuple[str, int, int, int, int]

_CONTEXT = 3
UNKNOWN_LINE = "[… unknown …]"


def groups(old: Sequence[str], new: Sequence[str]) -> Iterator[list[Opcode]]:
    """As difflib's, which is slow on long files, so it sees only the part that differs."""
    same = partial.shared_start(old, new)
    tail = partial.shared_start(old[same:][::-1], new[same:][::-1])
    skip, cut = max(same - _CONTEXT, 0), max(tail - _CONTEXT, 0)
    matcher = difflib.SequenceMatcher(None, old[skip : len(old) - cut], new[skip : len(new) - cut])
    for group in matcher.get_grouped_opcodes(_CONTEXT):
        yield [(tag, a + skip, b + skip, c + skip, d + skip) for tag, a, b, c, d in group]


def unified(before: str, after: str, *, numbered: bool = True, masked: bool = False) -> str:
    """With `masked`, the stored lines are compared, so a changed credential is still a change."""
    old, new = partial.lines(before), partial.lines(after)
    found = list(groups(old, new))
    if masked:
        # Either side may be the one that shows a shared line to be a credential.
        known = secrets.secret_lines(before, after)
        old, new = (
            partial.lines(secrets.mask_slice(side, known=known)) for side in (before, after)
        )
    parts = []
    for group in found:
        ranges = f" -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@"
        parts.append(f"@@{ranges}\n" if numbered else "@@\n")
        for tag, a, b, c, d in group:
            parts += [_line(" " if tag == "equal" else "-", line, numbered) for line in old[a:b]]
            parts += [_line("+", line, numbered) for line in new[c:d] if tag != "equal"]
    return "".join(parts)


def of_fragments(old: str, new: str) -> str:
    """For an edit whose place in the file is not known."""
    return unified(old, new, numbered=False)


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


def _line(mark: str, line: str, of_file: bool) -> str:
    if not partial.is_whole(line):
        return f"{mark}{UNKNOWN_LINE}\n"
    if line.endswith("\n"):
        return mark + line
    return f"{mark}{line}\n\\ No newline at end of file\n" if of_file else f"{mark}{line}\n"
