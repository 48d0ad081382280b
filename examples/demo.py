"""Ingest the example history into a scratch home, and ask it a few questions."""

import argparse
import shlex
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import click
import history

COMMANDS = [
    ["recall", "that webhook fix from last Tuesday night", "--limit", "4"],
    ["recall", "why SQLite and not Postgres", "--limit", "2"],
    ["recall", "when do we deploy", "--limit", "2"],
    ["recall", "what did we talk about yesterday morning"],
    ["search", "database is locked"],
    ["episodes"],
]


def show(home: Path, arguments: list[str]) -> None:
    click.secho(f"\n$ everlog {shlex.join(arguments)}", bold=True)
    subprocess.run([sys.executable, "-m", "everlog", "--home", home, *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder to create")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already")
    home, transcripts = folder / "home", folder / "transcripts"

    history.write(transcripts, datetime.now().astimezone())
    for arguments in [["ingest", str(transcripts)], *COMMANDS]:
        show(home, arguments)

    everlog = shlex.join([str(Path(sys.executable).with_name("everlog")), "--home", str(home)])
    click.echo(f"\nAsk your own:\n  {everlog} recall 'how much is shipping'")
    click.echo(f"Add recall by meaning, which downloads a small model:\n  {everlog} embed")


if __name__ == "__main__":
    main()
