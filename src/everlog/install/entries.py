"""Put Everlog's hooks and server into a client's settings, and take them out. Nothing is saved."""

from everlog.install.clients import Client
from everlog.install.jsonc import Keys
from everlog.install.launch import Launch, is_our_hook, is_our_server, variables
from everlog.install.settings import Settings
from everlog.sources.wiring import SERVER, Hooks, Server, Wiring

ALLOW = "allow Everlog's tools without a prompt"
_RULES = ("permissions", "allow")


def add(client: Client, settings: Settings, launch: Launch) -> list[str]:
    """Says what it changed, as does `remove`."""
    hooks, server = _parts(client.wiring, settings)
    steps = _add_hooks(hooks, settings, launch.hook(client)) if hooks else []
    return steps + (_add_server(server, settings, launch) if server else [])


def allow(wiring: Wiring, settings: Settings) -> list[str]:
    """Let the client call Everlog's tools unasked. A choice that the user has made stays."""
    hooks, server = _parts(wiring, settings)
    if server and server.allowing_field:
        name, value = server.allowing_field
        if settings.get(server.table, SERVER, name) is None:
            settings.put((server.table, SERVER, name), value)
            return [ALLOW]
    if hooks and hooks.allowing_rule:
        rules = settings.get(*_RULES, kind=list) or []
        if not {hooks.allowing_rule, f"{hooks.allowing_rule}__*"} & {*map(str, rules)}:
            settings.put((*_RULES, len(rules)), hooks.allowing_rule)
            return [ALLOW]
    return []


def remove(wiring: Wiring, settings: Settings) -> list[str]:
    hooks, server = _parts(wiring, settings)
    steps = []
    if hooks:
        events = [event for event in hooks.events if _our_hooks(hooks, settings, event)]
        for event in events:
            for keys in reversed(_our_hooks(hooks, settings, event)):
                _remove_hook(hooks, settings, keys)
        if events:
            steps.append(f"remove hooks on {', '.join(events)}")
        rules = settings.get(*_RULES, kind=list) if hooks.allowing_rule and events else None
        if rules and hooks.allowing_rule in rules:
            _prune(settings, (*_RULES, rules.index(hooks.allowing_rule)))
            steps.append("remove the permission for Everlog's tools")
    if server and is_our_server(settings.get(server.table, SERVER)):
        _prune(settings, (server.table, SERVER))
        steps.append(f"remove the MCP server {SERVER}")
    return steps


def present(wiring: Wiring, settings: Settings) -> bool:
    hooks, server = _parts(wiring, settings)
    if server and is_our_server(settings.get(server.table, SERVER)):
        return True
    return bool(hooks and every_hook(hooks, settings))


def every_hook(hooks: Hooks, settings: Settings) -> list[Keys]:
    """The keys that lead to each of Everlog's hooks."""
    return [keys for event in hooks.events for keys in _our_hooks(hooks, settings, event)]


def _parts(wiring: Wiring, settings: Settings) -> tuple[Hooks | None, Server | None]:
    """Those that belong in this file."""
    hooks, server = wiring.hooks, wiring.server
    return (
        hooks if hooks and hooks.file == settings.path else None,
        server if server and server.file == settings.path else None,
    )


def _our_hooks(hooks: Hooks, settings: Settings, event: str) -> list[Keys]:
    listed = settings.get("hooks", event, kind=list) or []
    if hooks.flat:
        return [("hooks", event, n) for n, hook in enumerate(listed) if is_our_hook(hook)]
    return [
        ("hooks", event, group, "hooks", n)
        for group in range(len(listed))
        for n, hook in enumerate(settings.get("hooks", event, group, "hooks", kind=list) or [])
        if is_our_hook(hook)
    ]


def _add_hooks(hooks: Hooks, settings: Settings, wanted: dict[str, str]) -> list[str]:
    """Ours go last and are updated in place, because Codex trusts a hook by its position."""
    for name, required in hooks.required.items():
        if settings.get(name) is None:
            settings.put((name,), required)
    done: dict[str, list[str]] = {"add": [], "update": []}
    for event in hooks.events:
        if not (ours := _our_hooks(hooks, settings, event)):
            hook = {**hooks.fields, **wanted}
            matcher = {"matcher": hooks.matchers[event]} if event in hooks.matchers else {}
            end = len(settings.get("hooks", event) or [])
            entry = hook if hooks.flat else {"hooks": [hook]}
            settings.put(("hooks", event, end), {**matcher, **entry})
            done["add"].append(event)
        elif ours[1:] or any(settings.get(*ours[0], key) != wanted[key] for key in wanted):
            for keys in reversed(ours[1:]):
                _remove_hook(hooks, settings, keys)
            for key, value in wanted.items():
                settings.put((*ours[0], key), value)
            done["update"].append(event)
    return [f"{verb} hooks on {', '.join(events)}" for verb, events in done.items() if events]


def _add_server(server: Server, settings: Settings, launch: Launch) -> list[str]:
    keys = (server.table, SERVER)
    wanted = {**server.fields, **server.command([*launch.command, "mcp"])}
    if (old := settings.get(*keys)) is None:
        settings.put(keys, wanted | ({server.environment: launch.env} if launch.env else {}))
        return [f"add the MCP server {SERVER}"]
    if not is_our_server(old):
        raise settings.refusal(f"has another MCP server called {SERVER}")
    # What the user has added to the entry stays.
    env, ours = settings.get(*keys, server.environment, kind=dict) or {}, variables()
    wanted[server.environment] = {name: env[name] for name in env if name not in ours} | launch.env
    stale = {key: value for key, value in wanted.items() if (old.get(key) or {}) != (value or {})}
    for key, value in stale.items():
        settings.put((*keys, key), value)
    return [f"update the MCP server {SERVER}"] if stale else []


def _remove_hook(hooks: Hooks, settings: Settings, keys: Keys) -> None:
    alone = not hooks.flat and len(settings.get(*keys[:-1])) == 1
    # A group goes with its only hook. Cursor's file is not valid without its `hooks`.
    _prune(settings, keys[:-2] if alone else keys, keep=int(hooks.flat))


def _prune(settings: Settings, keys: Keys, keep: int = 0) -> None:
    """Delete an entry, with the containers that held nothing else, down to `keep` levels."""
    settings.delete(keys)
    if len(keys) > keep + 1 and settings.is_blank(keys[:-1]):
        _prune(settings, keys[:-1], keep)
