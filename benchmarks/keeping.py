"""Whether real transcripts are kept whole, found again and stored cheaply.

PATH is a folder or `.tar.xz` with `claude-code`, `claude-code-earlier-copies` and `codex` in it.
Times are the best of several runs of a whole process, taken in turns with those of `floor.py`.
"""

import argparse
import filecmp
import random
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import floor
import measure
from measure import MB

from everlog import Answer, Memory

RARE = 3  # the most blocks that hold a rare string
DRAWN = 100  # of each kind
# Strings are drawn from the source files by these patterns, not by Everlog's idea of a word.
KINDS = {
    "identifiers": re.compile(r"\b(?=\w{8,60}\b)[A-Za-z]\w*(?:[a-z][A-Z]|_[A-Za-z])\w*", re.ASCII),
    # No `%`, which leaves out the format strings of source code that was merely read.
    "error strings": re.compile(
        r"(?im)\b(?:(?:\w*error|fatal|panic|fail|undefined):|failed to|cannot) [^\n%\\]{15,100}$"
    ),
}


class Check(NamedTuple):
    name: str
    measured: str
    target: str
    met: bool


def costs(source: Path, home: Path, runs: int) -> Iterator[Check]:
    """Leaves `home` with the source ingested once."""
    bare = home.with_name("floor")
    floors, ingests = [], []
    for _ in range(runs):
        for folder in (bare, home):
            shutil.rmtree(folder, ignore_errors=True)
        floors.append(measure.run([sys.executable, floor.__file__, source, bare]))
        ingests.append(measure.run(measure.everlog(home, "ingest", source)))

    size = measure.size(source)
    for clock, label, most in (("wall", "wall", 3), ("cpu", "CPU", 4)):
        least, ours = (min(getattr(cost, clock) for cost in side) for side in (floors, ingests))
        times = f"{ours / least:.1f}x: {ours:.2f} s to {least:.2f} s, {size / MB / ours:.0f} MB/s"
        name = f"Searchable, {label} time to the floor's"
        yield Check(name, times, f"{most}x", ours <= most * least)
    peak = max(cost.peak for cost in ingests)
    yield Check("Peak memory of any one process", f"{peak / MB:.0f} MB", "300 MB", peak < 300 * MB)
    kept = measure.size(home)
    sizes = f"{kept / size:.2f}x: {kept / MB:.1f} MB to {size / MB:.1f} MB"
    yield Check("Home to source", sizes, "0.6x", kept <= 0.6 * size)


def restored(memory: Memory, source: Path, target: Path) -> Check:
    memory.restore(target)
    files, misses = measure.files(source), 0
    for file in files:
        copy = target / file.relative_to(file.anchor)
        if not (copy.exists() and filecmp.cmp(file, copy, shallow=False)):
            print(f"Not restored: {file.relative_to(source)}")
            misses += 1
    same = f"{len(files) - misses} of {len(files)}"
    return Check("Files restored byte for byte", same, "all", not misses)


def again(memory: Memory, source: Path) -> Check:
    before = measure.size(memory.home / "archive")
    report = memory.ingest(source)
    added = report.stored + report.revised, measure.size(memory.home / "archive") - before
    return Check("Second ingest adds", "{} records, {} bytes".format(*added), "0", not any(added))


def grown(earlier: Path, final: Path, folder: Path) -> Check:
    """Each file is replaced in place, as its client would. Records compare by content, not id."""

    def said(name: str, *states: Path) -> Counter[tuple]:
        live = folder / name / "live"
        live.mkdir(parents=True)
        with Memory(folder / name / "home") as memory:
            for state in states:
                for file in measure.files(earlier):
                    shutil.copyfile(state / file.relative_to(earlier), live / file.name)
                memory.ingest(live)
            return Counter((r.ts, r.role, r.type, r.text) for r in memory.records())

    wanted = said("earlier", earlier) | said("final", final)
    found = said("both", earlier, final)
    counts = f"{(wanted - found).total()} lost, {(found - wanted).total()} doubled"
    name = "Earlier copies, then final ones"
    return Check(name, f"{counts} of {wanted.total():,}", "0, 0", found == wanted)


def draw(source: Path, seed: int) -> dict[str, list[str]]:
    blocks = {text for file in measure.files(source) for text in floor.texts(file.read_bytes())}
    drawn = {}
    for kind, pattern in KINDS.items():
        counts = Counter(string for text in blocks for string in set(pattern.findall(text)))
        rare = sorted(string for string, count in counts.items() if count <= RARE)
        drawn[kind] = random.Random(seed).sample(rare, min(DRAWN, len(rare)))
    return drawn


def found(memory: Memory, drawn: dict[str, list[str]], opening: str) -> Iterator[Check]:
    def holds(answer: Answer, string: str) -> bool:
        return any(string.casefold() in hit.text.casefold() for hit in answer.hits)

    total = sum(map(len, drawn.values()))
    for ask, lead, share in ((memory.search, "", 1), (memory.recall, opening, 0.97)):
        misses = [(kind, s) for kind in drawn for s in drawn[kind] if not holds(ask(lead + s), s)]
        for kind, string in misses:
            print(f"Missed by {ask.__name__}, of the {kind}: {string!r}")
        hits = total - len(misses)
        name = f"Rare strings in the top 10 of `{ask.__name__}`"
        yield Check(name, f"{hits} of {total}", f"{share:.0%}", hits >= share * total)


def report(title: str, checks: list[Check]) -> None:
    print()
    rows = [(*check[:3], "yes" if check.met else "NO") for check in checks]
    measure.table([title, "Measured", "Target", "Met"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, nargs="?", metavar="PATH")
    parser.add_argument("--runs", type=int, default=3, help="how often to time each side")
    parser.add_argument("--seed", type=int, default=0, help="for drawing the rare strings")
    parser.add_argument("--opening", default="", help="put before each string that recall gets")
    parser.add_argument("--embed", action="store_true", help="recall with vectors too (slow)")
    arguments = parser.parse_args()

    print(measure.hardware())
    with measure.scratch() as folder:
        data = measure.data("transcripts.tar.xz", folder, arguments.path)
        for title, name in (("Claude Code", "claude-code"), ("Codex", "codex")):
            source, work = data / name, folder / name
            work.mkdir()
            checks = list(costs(source, work / "home", arguments.runs))
            with Memory(work / "home") as memory:
                checks += [restored(memory, source, work / "restored"), again(memory, source)]
                if name == "claude-code":
                    checks.append(grown(data / f"{name}-earlier-copies", source, work))
                    if arguments.embed:
                        memory.embed()
                    checks += found(memory, draw(source, arguments.seed), arguments.opening)
            report(title, checks)


if __name__ == "__main__":
    main()
