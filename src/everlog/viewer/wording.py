"""Times, names and counts as the pages say them."""

from collections import Counter
from datetime import date, datetime

from everlog import display, folders
from everlog.sources import registry
from everlog.when import Window


def client(name: str) -> str:
    return registry.title(name)


def day(value: date) -> str:
    return f"{value:%a} {value.day} {value:%b %Y}"


def moment(value: datetime) -> str:
    return f"{day(value)}, {value:%H:%M}"


def window(value: Window) -> str:
    return display.span(*value, day=day, moment=moment)


def name(path: str) -> str:
    return folders.project_name(folders.portable(path))


def below(path: str, root: str | None) -> str:
    return path[len(root) + 1 :] if root and path.startswith((f"{root}/", f"{root}\\")) else path


def project_names(by_root: dict[str, str]) -> dict[str, str]:
    """Each root's name, in order, with its parent where another has the same."""
    taken = Counter(by_root.values())
    names = {
        root: f"{called} ({root.rpartition('/')[0]})" if taken[called] > 1 else called
        for root, called in by_root.items()
    }
    return dict(sorted(names.items(), key=lambda item: item[1].casefold()))
