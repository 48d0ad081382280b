"""Find likely credentials, and mask them in all that is sent to a model."""

import re

_KEY = re.compile(r"\b(?:sk-|gh[pousr]_|AKIA|xox[abprs]-)[\w-]{16,}")


def spans(text: str) -> list[tuple[int, int]]:
    """Where the likely credentials stand, in order and without overlap."""
    return [found.span() for found in _KEY.finditer(text)]


def mask(text: str) -> str:
    for start, end in reversed(spans(text)):
        text = f"{text[:start]}[masked]{text[end:]}"
    return text
