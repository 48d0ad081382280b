"""What `config.toml` means for hooks in one folder, without the cost of reading it each time."""

import os
import zlib
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

from everlog import paths
from everlog.views import files

_FOLDERS = 100  # remembered at most
_RULES = 2  # raised whenever the same file comes to mean something else, which voids the copies


class Settings(NamedTuple):
    excluded: bool
    timezone: str | None
    inject: bool
    handoff_at: float
    context_window: int | None
    every_turn: bool

    def zone(self) -> tzinfo | None:
        """None is the machine's."""
        if not self.timezone:
            return None
        from zoneinfo import ZoneInfo

        return ZoneInfo(self.timezone)


def load(home: Path, cwd: str | None) -> Settings:
    """The settings for a folder. They are cached for as long as `config.toml` stays the same."""
    source, copy = home / paths.CONFIG, home / files.SETTINGS
    stamp = zlib.crc32(source.read_bytes() if os.path.lexists(source) else b"", _RULES)
    view = files.read(copy)
    known = view["folders"] if view.get("stamp") == stamp else {}
    # A checksum, so that not even the name of an excluded folder is kept.
    key = files.checksum(cwd or "")
    if key not in known:
        known[key] = _read(home, cwd)
        with suppress(OSError):  # without the copy, hooks are only slower
            files.write(copy, {"stamp": stamp, "folders": dict([*known.items()][-_FOLDERS:])})
    return Settings(*known[key])


def _read(home: Path, cwd: str | None) -> Settings:
    from everlog import config

    whole, excluded = config.load(home), False
    if whole.timezone:
        config.find_zone(whole.timezone)
    if whole.capture.exclude:
        from everlog.home import Home

        with Home(home, quick=True) as opened:
            exclusions = opened.exclusions()
        excluded = exclusions.covers(cwd) if cwd else False
    briefing = whole.briefing
    return Settings(
        excluded,
        whole.timezone,
        whole.inject.enabled,
        briefing.handoff_at,
        briefing.context_window,
        whole.inject.every_turn,
    )
