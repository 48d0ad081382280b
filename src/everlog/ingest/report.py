"""What a run did with each file and line."""

import msgspec

_MOST_LISTED = 1000


class Unparsed(msgspec.Struct, frozen=True):
    file: str
    line: int
    reason: str


class Skipped(msgspec.Struct, frozen=True):
    file: str
    reason: str
    failed: bool = False  # it may be a conversation, but could not be read


class Report(msgspec.Struct):
    files: int = 0  # with new bytes
    unchanged: int = 0  # files with none
    excluded: int = 0  # files of projects that config.toml excludes
    stored: int = 0  # new records
    revised: int = 0  # records that are now known better
    duplicate: int = 0  # records that the archive had already
    bookkeeping: int = 0  # lines with nothing to record
    unparsed: int = 0  # lines not understood, or not whole; all are in the originals
    problems: list[Unparsed] = []  # the first of those lines
    skipped: list[Skipped] = []
    notices: list[str] = []

    def add_problem(self, problem: Unparsed) -> None:
        self.unparsed += 1
        if len(self.problems) < _MOST_LISTED:
            self.problems.append(problem)

    def add_parsed(self, other: "Report") -> None:
        """Add what parsing has put into another report."""
        self.bookkeeping += other.bookkeeping
        self.unparsed += other.unparsed
        self.problems += other.problems[: _MOST_LISTED - len(self.problems)]
        self.notices += other.notices
