"""The folder in which a language model's command runs.

A client that serves as the model writes a transcript like any other. This folder gives it away,
so that it is never ranked as memory.
"""

WORKPLACE = "views/everlog-llm"


def is_workplace(cwd: str | None) -> bool:
    """In any home, and on any machine."""
    return f"/{WORKPLACE}/" in f"{cwd}/".replace("\\", "/")
