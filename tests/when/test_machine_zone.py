import sys

import pytest
import tzlocal

from everlog import config

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such link")


@pytest.mark.parametrize(
    ("target", "variable", "expected"),
    [
        ("zoneinfo/Europe/Berlin", None, "Europe/Berlin"),
        ("zoneinfo/Europe/Berlin", "Asia/Tokyo", "Asia/Tokyo"),
        ("zoneinfo/Europe/Oslo", None, "Asia/Tokyo"),
        ("zoneinfo/Europe/Missing", None, "Asia/Tokyo"),
        ("zoneinfo/right/UTC", None, "Asia/Tokyo"),
        ("elsewhere", None, "Asia/Tokyo"),
    ],
)
def test_only_a_plain_link_names_the_zone_without_tzlocal(
    tmp_path, monkeypatch, target, variable, expected
):
    for name in ("zoneinfo/Europe/Berlin", "zoneinfo/right/UTC", "elsewhere"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "zoneinfo/Europe/Oslo").symlink_to("Berlin")
    (tmp_path / "localtime").symlink_to(tmp_path / target)
    monkeypatch.setattr(config, "_LOCAL_TIME", tmp_path / "localtime")
    monkeypatch.setattr(tzlocal, "get_localzone_name", lambda: "Asia/Tokyo")
    monkeypatch.delenv("TZ")
    if variable:
        monkeypatch.setenv("TZ", variable)

    assert config.find_zone(None).key == expected
