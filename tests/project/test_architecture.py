"""The architecture page is a true map of the source."""

import pkgutil
import re
from pathlib import Path

import everlog
from everlog import stores

SOURCE = Path(everlog.__file__).parent
PAGE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")


def test_it_names_every_package_and_every_derived_store():
    packages = {module.name for module in pkgutil.iter_modules([str(SOURCE)])} - {"__main__"}
    names = [*packages, *(store.path for store in stores.ALL)]
    assert [name for name in names if f"`{name}`" not in PAGE] == []


def test_every_file_that_it_names_exists():
    named = re.findall(r"`([\w/]+\.py)`", PAGE)
    assert named
    assert [name for name in named if not any(SOURCE.rglob(name))] == []
