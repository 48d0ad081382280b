"""Where things live. Hooks import this, so it loads next to nothing."""

import os
from pathlib import Path


def find_home(given: str | os.PathLike[str] | None) -> Path:
    if chosen := given or os.environ.get("EVERLOG_HOME"):
        return Path(chosen).expanduser().resolve()
    import platformdirs

    return platformdirs.user_data_path("everlog", appauthor=False).resolve()
