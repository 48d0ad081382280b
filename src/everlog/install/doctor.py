"""Check what could silently stop working, and say how to fix it. Nothing is changed."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from everlog import Memory, Stats, config, display, models, paths
from everlog.errors import BadInput, Error
from everlog.home import Home
from everlog.install import client_checks, clients
from everlog.install.clients import Client
from everlog.install.launch import Launch
from everlog.integrity import backlog
from everlog.llm import agents, transport
from everlog.sources import registry

# A turn in progress is always a little ahead of the archive.
_STALLED = timedelta(hours=1)
_RECENT = timedelta(days=7)
_LISTED = 20  # folders for one entry of `exclude`


class Check(msgspec.Struct):
    name: str
    state: str  # "ok", "warning" or "problem"
    detail: str
    mend: str | None = None


class Diagnosis(msgspec.Struct):
    ok: bool  # no check found a problem
    checks: list[Check]


class _Failure(msgspec.Struct):
    ts: datetime
    where: str
    error: str


def examine(home: Path, timezone: str | None = None) -> Diagnosis:
    launch = Launch.of(home)
    checks = [check for c in clients.known() if c.found for check in _client(c, launch)]
    if not checks:
        checks.append(
            Check("clients", "warning", "None was found.", "Install one, then run `everlog setup`.")
        )
    try:
        with Memory(home, timezone) as memory:
            stats = memory.stats()
        with Home(home, timezone) as opened:
            checks += [_backlog(opened, stats), _unparsed(stats), *_settings_and_model(home, stats)]
            checks += _exclusions(opened, stats)
    except Error as error:  # whose message says what to do
        checks.append(Check("archive", "problem", str(error)))
    mend = "Upgrade or remove that package. What it has stored stays."
    checks += [Check("plugin", "warning", fault, mend) for fault in registry.faults()]
    checks.append(_failures(home))
    return Diagnosis(all(check.state != "problem" for check in checks), checks)


def _client(client: Client, launch: Launch) -> list[Check]:
    try:
        found = [Check(client.name, *fault) for fault in client_checks.faults(client, launch)]
    except BadInput as error:
        return [Check(client.name, "problem", str(error), "Correct it, then run `everlog setup`.")]
    wiring = client.wiring
    if not wiring.server:
        detail = "Hooks are in place."
    elif wiring.hooks or wiring.own_files:
        detail = "Hooks and MCP server are in place."
    else:
        detail = "The MCP server is in place."
    return found or [Check(client.name, "ok", detail)]


def _backlog(home: Home, stats: Stats) -> Check:
    listed = [file for file in backlog.waiting(home) if file.size]
    if not listed:
        records = display.count(stats.records, "record")
        return Check("archive", "ok", f"Up to date: {records} in {home.path}.")
    waited = timedelta(seconds=time.time() - min(file.modified for file in listed))
    return Check(
        "archive",
        "problem" if waited > _STALLED else "warning",
        f"Behind the clients by {len(listed):,} of their files, for {_roughly(waited)}.",
        "Run `everlog sync`.",
    )


def _exclusions(home: Home, stats: Stats) -> Iterator[Check]:
    """What each entry of `exclude` keeps out, so that the user can see that it does."""
    for entry, folders, stored in backlog.excluded(home, stats.projects):
        if folders:
            detail = f"`{entry}` excludes {display.some(sorted(folders), _LISTED)}."
            yield Check("exclude", "ok", detail)
        if stored:
            projects = display.some(sorted(stored), _LISTED)
            detail = f"`{entry}` covers what was stored before: {projects}."
            mend = "That stays, unless you run `everlog forget --project` on it."
            yield Check("exclude", "warning", detail, mend)
        elif not folders:
            detail = f"`{entry}` matches no project so far."
            yield Check("exclude", "warning", detail, "Check its spelling in config.toml.")


def _unparsed(stats: Stats) -> Check:
    if not stats.unparsed:
        return Check("parsing", "ok", "Every line was understood.")
    detail = f"Unparsed lines, which are kept in the originals: {stats.unparsed:,}."
    return Check("parsing", "warning", detail, "Upgrade Everlog, then run `everlog reparse`.")


def _settings_and_model(home: Path, stats: Stats) -> Iterator[Check]:
    settings = config.load(home)
    for warning in config.warnings(home, registry.names):
        yield Check("settings", "warning", warning, "Correct or remove it.")
    if settings.llm.command:
        yield from _language_model(settings.llm.command)
    if not settings.inject.enabled:
        yield Check("injection", "ok", "Switched off in config.toml.")
    name = models.resolve(settings.model.embedder or stats.embedder or "default")
    if models.is_ready(name, config.model_cache()):
        yield Check("model", "ok", f"{name}: {stats.embedded:,} of {stats.turns:,} turns embedded.")
    else:
        detail = f"{name} is not fetched, so recall goes by words only."
        yield Check("model", "warning", detail, "Run `everlog embed`.")


def _language_model(command: str | tuple[str, ...]) -> Iterator[Check]:
    try:
        agent = agents.with_tools(transport.split(command))
    except ValueError as error:
        yield Check("llm", "warning", f"`command` cannot be read: {error}.", "Correct its quotes.")
        return
    if agent:
        detail = f"`command` gives archived text to {agent}, an agent with tools that may obey it."
        mend = f"In config.toml, use `url`, or command = '{agents.TOOLLESS_COMMAND}'"
        yield Check("llm", "warning", detail, mend)


def _failures(home: Path) -> Check:
    path = home / paths.FAILURES
    recent = []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            failure = msgspec.json.decode(line, type=_Failure)
        except (msgspec.DecodeError, UnicodeError):  # cut short, as by a full disk
            continue
        if (age := datetime.now(UTC) - failure.ts.astimezone(UTC)) < _RECENT:
            recent.append(f"{_roughly(age)} ago, in {failure.where}: {failure.error}")
    if not recent:
        return Check("hooks", "ok", f"No failure in the last {_RECENT.days} days.")
    detail = f"{len(recent):,} failed in the last {_RECENT.days} days, the latest {recent[-1]}"
    mend = f"Run `everlog sync` to see whether it lasts, then delete {path}."
    return Check("hooks", "warning", detail, mend)


def _roughly(span: timedelta) -> str:
    if span.days > 1:
        return f"{span.days} days"
    minutes = max(span // timedelta(minutes=1), 1)
    return f"{minutes // 60} hours" if minutes >= 120 else f"{minutes} min"
