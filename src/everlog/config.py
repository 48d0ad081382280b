"""Where things live, and the settings in `config.toml`."""

import os
import tomllib
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from everlog.errors import BadInput


class ModelSettings(msgspec.Struct, frozen=True):
    embedder: str | None = None


class Config(msgspec.Struct, frozen=True):
    timezone: str | None = None
    model: ModelSettings = ModelSettings()


def load(home: Path) -> Config:
    path = home / "config.toml"
    if not path.exists():
        return Config()
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Config)
    except (ValueError, msgspec.ValidationError) as error:
        raise BadInput(f"{path} cannot be used: {error}.") from error


def find_home(given: str | os.PathLike[str] | None) -> Path:
    if chosen := given or os.environ.get("EVERLOG_HOME"):
        return Path(chosen).expanduser().resolve()
    import platformdirs

    return platformdirs.user_data_path("everlog", appauthor=False).resolve()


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
