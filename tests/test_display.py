from datetime import UTC, datetime, timedelta

import pytest

import everlog
from everlog import Context, Record, display
from everlog.cli import render
from everlog.export.text import markdown
from everlog.mcp import quote

NOON = datetime(2026, 3, 3, 12, tzinfo=UTC)
MIDNIGHT = NOON.replace(hour=0)
KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize(
    ("start", "length", "words"),
    [
        (NOON, timedelta(seconds=20), "Tue 2026-03-03 12:00"),
        (NOON, timedelta(hours=1), "Tue 2026-03-03 12:00 to 13:00"),
        (NOON, timedelta(days=1), "Tue 2026-03-03 12:00 to Wed 2026-03-04 12:00"),
        (MIDNIGHT, timedelta(days=1), "Tue 2026-03-03"),
        (MIDNIGHT, timedelta(days=2), "Tue 2026-03-03 through Wed 2026-03-04"),
    ],
)
def test_a_period_repeats_nothing(start, length, words):
    assert display.span(start, start + length) == words


def test_a_cut_never_shows_half_a_secret():
    text = f"use {KEY} for this"
    assert display.masked_start(text, 14) == "use [masked]…"
    assert display.masked_line(text[:14], 80, within=text) == "use [masked]"


def test_only_one_is_singular():
    assert [display.count(n, "file") for n in (0, 1, 1200)] == ["0 files", "1 file", "1,200 files"]


def test_every_rendering_labels_an_abandoned_branch():
    said = {"actor": "user", "role": "user", "type": "text", "text": "Use Redis", "model": None}
    record = Record(
        ts=datetime.now(UTC), session="s", id="a" * 20, client="codex", abandoned=True, **said
    )
    renderings = [
        render.context(Context(record, [], []), UTC),
        markdown([record], UTC),
        [quote.heading(record, UTC)],
    ]
    for lines in renderings:
        assert "on an abandoned branch" in "".join(lines)


def test_every_result_type_is_exported():
    assert [getattr(everlog, name).__name__ for name in everlog.__all__] == everlog.__all__


def test_what_the_user_typed_keeps_its_characters():
    said = "# not a title\nsquare **x** and see [a](/b)"
    assert display.masked_prose(said, 200, typed=True).split() == said.split()
    assert display.masked_prose(said, 200) == "not a title: square x and see a"
