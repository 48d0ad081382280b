"""The few settings that a hook needs, without the cost of parsing and checking `config.toml`."""

import zlib
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

from everlog.briefing import views


class Settings(NamedTuple):
    timezone: str | None
    exclude: list[str]
    inject: bool
    handoff_at: float
    context_window: int | None

    def zone(self) -> tzinfo | None:
        """None is the machine's."""
        if not self.timezone:
            return None
        from zoneinfo import ZoneInfo

        return ZoneInfo(self.timezone)

    def excludes(self, cwd: str | None) -> bool:
        if not cwd or not self.exclude:
            return False
        here = views.portable(cwd)
        folders = {here, views.project_at(here, {})}
        for entry in self.exclude:
            wanted = views.portable(str(Path(entry).expanduser())).casefold().lstrip("/")
            if any(f"/{wanted}/" in f"/{folder}/".casefold() for folder in folders):
                return True
        return False


def load(home: Path) -> Settings:
    """From a copy, for as long as the file is the same."""
    source, copy = home / "config.toml", home / "views" / "settings.json"
    stamp = zlib.crc32(source.read_bytes() if source.exists() else b"")
    view = views.read(copy)
    if view.get("stamp") == stamp:
        return Settings(*view["settings"])

    from everlog import config

    whole = config.load(home)
    if whole.timezone:
        config.find_zone(whole.timezone)
    settings = Settings(
        whole.timezone,
        list(whole.capture.exclude),
        whole.inject.enabled,
        whole.briefing.handoff_at,
        whole.briefing.context_window,
    )
    with suppress(OSError):  # without the copy, hooks are only slower
        views.write(copy, {"stamp": stamp, "settings": settings})
    return settings
