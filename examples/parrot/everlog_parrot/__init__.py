"""Declares Parrot. Each of its hooks imports this, so it imports little."""

from pathlib import Path

from everlog.sources.declaration import Client, Dialect, Resume, folder
from everlog.sources.wiring import Hooks, Server, Switch, Wiring


def root() -> Path:
    return folder("PARROT_HOME", "~/.parrot")


def wiring() -> Wiring:
    settings = root() / "settings.json"
    return Wiring(
        root(),
        Hooks(settings, ("wake", "hear", "sleep")),
        Server(settings),
        switches=(Switch(settings, ("quiet",), True, "all hooks"),),
    )


CLIENT = Client(
    "parrot",
    "Parrot",
    "everlog_parrot.reading:ADAPTER",
    programs=("parrot",),
    folders=lambda: [root()],
    variables=("PARROT_HOME",),
    wiring=wiring,
    dialect=Dialect(
        kinds={"wake": "start", "hear": "prompt"},
        read=lambda payload: payload | {"prompt": payload.get("heard")},
        reply=lambda event, context: {"whisper": context},
    ),
    resume=Resume(
        command=lambda session, cwd: ["parrot", "--again", session],
        place=lambda original, root, cwd: root / "chats" / original.name,
    ),
)
