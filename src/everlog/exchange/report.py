"""What `sync --with` did."""

from everlog.ingest.report import Report


class Exchanged(Report):
    """What was captured from the clients, and what was exchanged afterwards."""

    received: int = 0  # files of the archive that are new here, or have changed
    sent: int = 0
