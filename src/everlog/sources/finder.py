"""`Finder`: where a client's files lie, for a caller that will not read them."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from everlog.sources.client_folders import Folders


class Finder(NamedTuple):
    """The same two functions as in the client's `Adapter`, from a module that loads little."""

    transcripts: Callable[[Folders], Iterable[Path]]
    companions: Callable[[Path], Iterable[tuple[Path, str | None]]] = lambda _: ()


def prompt_history(client: str) -> Finder:
    """For the list of all prompts that lies in a client's folder."""
    return Finder(
        lambda known: filter(Path.is_file, (root / "history.jsonl" for root in known[client]))
    )
