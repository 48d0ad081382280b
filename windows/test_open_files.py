"""Windows neither replaces nor deletes a file that a reader has open, and readers take no lock."""

import os
import threading
from contextlib import contextmanager

import pytest

from everlog import disk, paths, stores
from everlog.views import files


@contextmanager
def being_read(path):
    with path.open("rb") as file:
        reader = threading.Timer(0.5, file.close)
        reader.start()
        yield
        reader.join()


@pytest.fixture
def view(tmp_path):
    (tmp_path / paths.INDEX).mkdir()
    files.write_text(tmp_path / files.CATALOGUE, "old")
    return tmp_path / files.CATALOGUE


def test_a_durable_write_and_a_removal_wait_for_a_reader(view):
    with being_read(view):
        disk.replace(view, b"new")
    assert view.read_bytes() == b"new"
    with being_read(view):
        disk.remove(view)
    assert not view.exists()


def test_a_view_is_renewed_while_a_hook_reads_it(view):
    with being_read(view):
        files.write_text(view, "new")
    assert view.read_bytes() == b"new"


def test_forgetting_deletes_a_view_that_a_hook_is_reading(view, tmp_path):
    with being_read(view):
        stores.purge(tmp_path)
    assert not view.exists()


@pytest.mark.skipif(os.name != "nt", reason="other systems delete an open file")
def test_forgetting_does_not_pass_over_a_view_that_stays_open(view, tmp_path):
    with view.open("rb"), pytest.raises(PermissionError):
        stores.purge(tmp_path)
