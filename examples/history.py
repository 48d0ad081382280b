"""Write the example history as Claude Code transcripts, dated back from today."""

import argparse
from calendar import TUESDAY
from datetime import datetime, timedelta
from pathlib import Path

import bookshop
import weather
from transcript import Project, Session


def write(folder: Path, now: datetime) -> None:
    """The layout below `folder` is that of `~/.claude`."""
    shop, station = Project("/home/user/bookshop"), Project("/home/user/weather")
    tuesday = (now.weekday() - TUESDAY - 1) % 7 + 1  # days since the last one

    def ago(days: int, hour: int, minute: int) -> datetime:
        return (now - timedelta(days)).replace(hour=hour, minute=minute, second=0)

    sessions = [
        (shop, bookshop.orders, ago(tuesday + 12, 10, 5), "main"),
        (station, weather.logger, ago(tuesday + 10, 15, 20), "main"),
        (shop, bookshop.payments, ago(tuesday + 6, 14, 10), "main"),
        (shop, bookshop.shipping, ago(tuesday + 1, 9, 30), "main"),
        (shop, bookshop.signatures, ago(tuesday, 22, 15), "main"),
        (station, weather.frost, ago(1, 8, 40), "main"),
        (shop, bookshop.duplicates, now - timedelta(hours=1), "duplicate-receipts"),
    ]
    for project, story, start, branch in sessions:
        session = Session(project, story.__name__, start, branch)
        story(session)
        session.save(folder / "projects")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    write(parser.parse_args().folder, datetime.now().astimezone())
