"""What `setup` has connected already, which a client's plugin must not do a second time."""

import json
from pathlib import Path

from everlog.sources import registry
from everlog.sources.wiring import HOOK_SIGN, SERVER, Wiring


def has_hook(client: str, event: str) -> bool:
    hooks = _wiring(client).hooks
    return bool(hooks and HOOK_SIGN in json.dumps(_entry(hooks.file, "hooks", event)))


def has_server(client: str) -> bool:
    server = _wiring(client).server
    return bool(server and _entry(server.file, server.table, SERVER))


def _wiring(client: str) -> Wiring:
    declared = registry.client(client)
    return declared.wiring() if declared and declared.wiring else Wiring(Path())


def _entry(file: Path, table: str, name: str) -> object:
    try:
        return json.loads(file.read_bytes())[table][name]
    except (OSError, ValueError, LookupError, TypeError):  # then the client has none either
        return None
