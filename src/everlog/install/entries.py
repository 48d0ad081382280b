"""Put Everlog's hooks and server into a client's settings, and take them out. Nothing is saved."""

from everlog.install.clients import Client
from everlog.install.jsonc import Keys
from everlog.install.launch import VARIABLES, Launch, is_our_hook, is_our_server
from everlog.install.settings import Settings

SERVER = "everlog"
ALLOW = "allow Everlog's tools without a prompt"
_RULES = ("permissions", "allow")


def add(client: Client, settings: Settings, launch: Launch) -> list[str]:
    """Says what it changed, as does `remove`."""
    steps = []
    if settings.path == client.hooks:
        steps += _add_hooks(client, settings, launch.hook(client))
    if settings.path == client.servers:
        steps += _add_server(client, settings, launch)
    return steps


def allow(client: Client, settings: Settings) -> list[str]:
    """Let the client call Everlog's tools unasked. A choice that the user has made stays."""
    if client.allowing_field and settings.path == client.servers:
        name, value = client.allowing_field
        if settings.get(client.server_table, SERVER, name) is None:
            settings.put((client.server_table, SERVER, name), value)
            return [ALLOW]
    if client.allowing_rule and settings.path == client.hooks:
        rules = settings.get(*_RULES, kind=list) or []
        if not {client.allowing_rule, f"{client.allowing_rule}__*"} & {*map(str, rules)}:
            settings.put((*_RULES, len(rules)), client.allowing_rule)
            return [ALLOW]
    return []


def remove(client: Client, settings: Settings) -> list[str]:
    steps = []
    if settings.path == client.hooks:
        events = [event for event in client.events if our_hooks(client, settings, event)]
        for event in events:
            for keys in reversed(our_hooks(client, settings, event)):
                _remove_hook(client, settings, keys)
        if events:
            steps.append(f"remove hooks on {', '.join(events)}")
        rules = settings.get(*_RULES, kind=list) if client.allowing_rule and events else None
        if rules and client.allowing_rule in rules:
            _prune(settings, (*_RULES, rules.index(client.allowing_rule)))
            steps.append("remove the permission for Everlog's tools")
    if settings.path == client.servers and is_our_server(settings.get(client.server_table, SERVER)):
        _prune(settings, (client.server_table, SERVER))
        steps.append(f"remove the MCP server {SERVER}")
    return steps


def present(client: Client, settings: Settings) -> bool:
    if settings.path == client.servers and is_our_server(settings.get(client.server_table, SERVER)):
        return True
    events = client.events if settings.path == client.hooks else ()
    return any(our_hooks(client, settings, event) for event in events)


def our_hooks(client: Client, settings: Settings, event: str) -> list[Keys]:
    listed = settings.get("hooks", event, kind=list) or []
    if client.flat:
        return [("hooks", event, n) for n, hook in enumerate(listed) if is_our_hook(hook)]
    return [
        ("hooks", event, group, "hooks", n)
        for group in range(len(listed))
        for n, hook in enumerate(settings.get("hooks", event, group, "hooks", kind=list) or [])
        if is_our_hook(hook)
    ]


def _add_hooks(client: Client, settings: Settings, wanted: dict[str, str]) -> list[str]:
    """Ours go last and are updated in place, because Codex trusts a hook by its position."""
    if client.flat and settings.get("version") is None:
        settings.put(("version",), 1)
    done: dict[str, list[str]] = {"add": [], "update": []}
    for event in client.events:
        if not (ours := our_hooks(client, settings, event)):
            hook = client.hook_fields | wanted
            end = len(settings.get("hooks", event) or [])
            settings.put(("hooks", event, end), hook if client.flat else {"hooks": [hook]})
            done["add"].append(event)
        elif ours[1:] or any(settings.get(*ours[0], key) != wanted[key] for key in wanted):
            for keys in reversed(ours[1:]):
                _remove_hook(client, settings, keys)
            for key, value in wanted.items():
                settings.put((*ours[0], key), value)
            done["update"].append(event)
    return [f"{verb} hooks on {', '.join(events)}" for verb, events in done.items() if events]


def _add_server(client: Client, settings: Settings, launch: Launch) -> list[str]:
    keys = (client.server_table, SERVER)
    wanted = client.server_fields | launch.server()
    if (old := settings.get(*keys)) is None:
        settings.put(keys, wanted | ({"env": launch.env} if launch.env else {}))
        return [f"add the MCP server {SERVER}"]
    if not is_our_server(old):
        raise settings.refusal(f"has another MCP server called {SERVER}")
    # What the user has added to the entry stays.
    env = settings.get(*keys, "env", kind=dict) or {}
    wanted["env"] = {name: env[name] for name in env if name not in VARIABLES} | launch.env
    stale = {key: value for key, value in wanted.items() if (old.get(key) or {}) != value}
    for key, value in stale.items():
        settings.put((*keys, key), value)
    return [f"update the MCP server {SERVER}"] if stale else []


def _remove_hook(client: Client, settings: Settings, keys: Keys) -> None:
    alone = not client.flat and len(settings.get(*keys[:-1])) == 1
    # A group goes with its only hook. Cursor's file is not valid without its `hooks`.
    _prune(settings, keys[:-2] if alone else keys, keep=int(client.flat))


def _prune(settings: Settings, keys: Keys, keep: int = 0) -> None:
    """Delete an entry, with the containers that held nothing else, down to `keep` levels."""
    settings.delete(keys)
    if len(keys) > keep + 1 and settings.is_blank(keys[:-1]):
        _prune(settings, keys[:-1], keep)
