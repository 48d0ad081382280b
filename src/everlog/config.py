"""The settings in `config.toml`, the time zone, and the folder of the models."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from everlog import paths
from everlog.errors import BadInput
from everlog.paths import find_home as find_home


class ModelSettings(msgspec.Struct, frozen=True):
    embedder: str | None = None


# A misspelt key in these two must not pass for "capture and inject everything".
class CaptureSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    exclude: tuple[str, ...] = ()  # folders, names, remotes and patterns that are never captured
    # Further folders of the clients, such as a second `.claude`.
    folders: dict[str, tuple[str, ...] | str] = {}

    def __post_init__(self) -> None:
        for _, folder in self.client_folders():
            if not folder.is_absolute():
                raise ValueError(
                    f"the folder {str(folder)!r} must be a whole path, or start with ~"
                )

    def client_folders(self) -> Iterator[tuple[str, Path]]:
        for client, given in self.folders.items():
            for folder in [given] if isinstance(given, str) else given:
                yield client, Path(os.path.expanduser(folder.strip()))  # noqa: PTH111 - never raises


class InjectSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True
    every_turn: bool = False  # send the marks and topics with each prompt, changed or not


class ProjectSettings(msgspec.Struct, frozen=True):
    moved: dict[str, str] = {}  # a project's old folder, and where it is now


class BriefingSettings(msgspec.Struct, frozen=True):
    bytes: int = 6000
    handoff_at: float = 0.7  # the share of the context window at which a note is asked for
    context_window: int | None = None  # in tokens, where the transcript does not say

    def __post_init__(self) -> None:
        if not 0 <= self.handoff_at <= 1:
            raise ValueError("`handoff_at` must be a share from 0 to 1, such as 0.7")


class LanguageModelSettings(msgspec.Struct, frozen=True):
    """Off unless `url` or `command` is set."""

    url: str | None = None  # of an OpenAI-compatible endpoint
    model: str | None = None
    key_variable: str | None = None  # the environment variable that holds the endpoint's key
    command: str | tuple[str, ...] | None = None
    timeout: float = 60  # seconds
    daily_tokens: int = 200_000


class Config(msgspec.Struct, frozen=True):
    timezone: str | None = None
    model: ModelSettings = ModelSettings()
    capture: CaptureSettings = CaptureSettings()
    projects: ProjectSettings = ProjectSettings()
    inject: InjectSettings = InjectSettings()
    briefing: BriefingSettings = BriefingSettings()
    llm: LanguageModelSettings = LanguageModelSettings()


def changed(path: Path) -> int | None:
    """When a file was last written, for a server that has to follow it."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def load(home: Path) -> Config:
    return _read(paths.outermost(home) / paths.CONFIG)[0]


def warnings(home: Path, clients: Callable[[], Collection[str]]) -> list[str]:
    """A warning for each unknown setting. A misspelt one is no reason to stop capturing."""
    path = paths.outermost(home) / paths.CONFIG
    settings, unknown = _read(path)
    # Such a client may be a plugin that was removed, and the home has to open without it.
    absent = [name for name in settings.capture.folders if name not in clients()]
    return [
        *(f"`{name}` in {path} is no setting, and is ignored." for name in unknown),
        *(f"`capture.folders.{name}` in {path} is no client, and is ignored." for name in absent),
    ]


def _read(path: Path) -> tuple[Config, list[str]]:
    if not path.exists():
        if path.is_symlink():  # such as to a disk that is not mounted; it may hold exclusions
            raise BadInput(f"{path} cannot be used: it is a link to a file that is missing.")
        return Config(), []
    import tomllib

    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        _list_exclusions(table)
        settings = msgspec.convert(table, Config)
    except (ValueError, msgspec.ValidationError) as error:
        reason = str(error).replace("$.", "")
        if reason.startswith(("Invalid hex value", "Unescaped")):
            reason += "; put a path with backslashes in single quotes"
        raise BadInput(f"{path} cannot be used: {reason}.") from error
    unknown = list(_unknown(table, settings))
    misplaced = [name for name in unknown if "exclu" in name.casefold()]
    if "exclude" in settings.projects.moved:
        misplaced.append("projects.moved.exclude")
    if misplaced:
        raise BadInput(
            f"{path} cannot be used: `{misplaced[0]}` belongs under [capture], as `exclude`."
        )
    return settings, unknown


def _list_exclusions(table: dict[str, Any]) -> None:
    """Let a single string stand for a list of one."""
    match table:
        case {"capture": {"exclude": str(entry)}}:
            if re.search(r"[,;]", re.sub(r"\{.*?\}", "", entry)):
                raise ValueError('write `exclude` as a list, such as ["~/clients", "diary"]')
            table["capture"]["exclude"] = [entry]


def _unknown(table: dict[str, Any], known: object) -> Iterator[str]:
    for name, value in table.items():
        field = getattr(known, name, msgspec.UNSET)
        if isinstance(value, dict) and not isinstance(field, dict):
            yield from (f"{name}.{inner}" for inner in _unknown(value, field))
        elif field is msgspec.UNSET:
            yield name


def model_cache() -> Path:
    if chosen := os.environ.get("EVERLOG_MODELS"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("everlog", appauthor=False) / "models"


def find_zone(name: str | None) -> ZoneInfo:
    """The named zone, or the machine's. It needs a name, because capture notes it."""
    try:
        if not name:
            import tzlocal

            name = tzlocal.get_localzone_name() or "UTC"
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise BadInput(
            f"The time zone {name or 'of this machine'} is not known; "
            "name one such as Europe/Berlin with --timezone or in config.toml."
        ) from error
