"""The clients that `setup` can connect, each with its wiring on this machine."""

import shutil
from typing import NamedTuple

from everlog.sources import registry
from everlog.sources.wiring import Wiring


class Client(NamedTuple):
    name: str
    title: str
    programs: tuple[str, ...]
    wiring: Wiring

    @property
    def found(self) -> bool:
        """A client that was installed but never started has no folder yet."""
        return self.wiring.folder.is_dir() or any(map(shutil.which, self.programs))


def known() -> list[Client]:
    return [
        Client(one.name, one.title, one.programs, one.wiring())
        for one in registry.clients()
        if one.wiring
    ]
