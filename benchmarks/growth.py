"""How the cost of ingest, rebuild and verify grows with ten times the transcripts.

Each further copy of the Claude Code transcripts gets its own ids, year and long words, so that
nothing is stored once for two. Then a line and a zip that are past their limits are refused.
"""

import argparse
import json
import re
import uuid
import zipfile
from pathlib import Path

import measure
from measure import MB

from everlog.sources.layouts import LONGEST

TIME, MEMORY = 1.2, 1.5  # targets: time in proportion to the source, and memory outright
_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CALL = re.compile(rb'"(?:toolu|msg)_')
_YEAR = re.compile(rb'(?<="timestamp":")\d{4}')
_LONG_WORD = re.compile(rb" [a-z]{9,}(?= )")


def another(data: bytes, copy: int) -> bytes:
    def new_id(found: re.Match[bytes]) -> bytes:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{copy} {found[0]}")).encode()

    data = _CALL.sub(rb"\g<0>%d" % copy, _UUID.sub(new_id, data))
    data = _YEAR.sub(lambda year: b"%d" % (int(year[0]) - copy), data)
    return _LONG_WORD.sub(rb"\g<0>x%d" % copy, data)


def multiply(source: Path, target: Path, copies: range) -> None:
    for file in measure.files(source):
        name, data = bytes(file.relative_to(source)), file.read_bytes()
        for copy in copies:
            path = target / str(copy) / another(name, copy).decode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(another(data, copy))


def costs(home: Path, source: Path) -> dict[str, measure.Cost]:
    jobs = {"ingest": [source], "rebuild": [], "verify": []}
    found = {
        job: measure.run(measure.everlog(home, job, *more, "--json")) for job, more in jobs.items()
    }
    records = json.loads(found["ingest"].output)["stored"]
    print(f"{measure.size(source) / MB:,.0f} MB, {records:,} records")
    return found


def growth(source: Path, folder: Path, times: int) -> None:
    copies = folder / "copies"
    multiply(source, copies, range(1))
    small = costs(folder / "small", copies)
    multiply(source, copies, range(1, times))
    large = costs(folder / "large", copies)
    rows = []
    for job, one in small.items():
        many = large[job]
        met = many.wall <= TIME * times * one.wall and many.peak <= MEMORY * one.peak
        took = f"{one.wall:.1f} to {many.wall:.1f} s: {many.wall / one.wall:.1f}x"
        peak = f"{one.peak / MB:.0f} to {many.peak / MB:.0f} MB: {many.peak / one.peak:.2f}x"
        rows.append((job, took, peak, "yes" if met else "NO"))
    measure.table(["", f"Time, at most {TIME * times:.0f}x", f"Memory, {MEMORY}x", "Met"], rows)


def refusals(folder: Path) -> None:
    said = json.dumps({"ts": 1_700_000_000, "role": "user", "text": "Hello"}).encode() + b"\n"
    line, bomb = folder / "line.jsonl", folder / "bomb.zip"
    line.write_bytes(said + said.replace(b"Hello", b"x" * 3 * LONGEST))
    with (
        zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as packed,
        packed.open("conversations.json", "w", force_zip64=True) as member,
    ):
        member.writelines([bytes(MB)] * 2200)
    rows = []
    for name, path in (("A line of three times the limit", line), ("A zip bomb", bomb)):
        cost = measure.run(measure.everlog(folder / path.stem, "ingest", path), check=False)
        rows.append((name, f"{cost.wall:.1f}", round(cost.peak / MB)))
    measure.table(["Refused", "Seconds", "Peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, nargs="?", metavar="PATH", help="as for keeping.py")
    parser.add_argument("--times", type=int, default=10)
    arguments = parser.parse_args()
    print(measure.hardware())
    with measure.scratch() as folder:
        data = measure.data("transcripts.tar.xz", folder, arguments.path)
        growth(data / "claude-code", folder, arguments.times)
        refusals(folder)


if __name__ == "__main__":
    main()
