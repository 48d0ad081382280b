"""What the benchmarks share: a scratch HOME, the outside data, measured runs and tables.

with measure.scratch() as folder:
    source = measure.data("transcripts.tar.xz", folder, arguments.path)
    cost = measure.run(measure.everlog(folder / "home", "ingest", source))
"""

import lzma
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from everlog.config import model_cache

DATA = Path(os.environ.get("EVERLOG_TEST_DATA") or Path(__file__).parents[1] / "data").resolve()
MB = 1_000_000
_CLEARED = ("CLAUDE_", "CODEX_", "GEMINI_", "XDG_", "EVERLOG_HOME", "HF_HOME", "HF_HUB_CACHE")

# A child's peak memory starts at its parent's, so a bare interpreter stands between the two.
_METER = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
wall = time.perf_counter() - start
print("", wall, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds, user and system
    peak: int  # bytes resident
    output: str


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder. Meanwhile HOME is scratch too, for this process and its children."""
    before = dict(os.environ)
    models = model_cache()  # read before HOME moves, so that a model is fetched only once
    with tempfile.TemporaryDirectory(prefix="everlog-benchmark-") as name:
        user, folder = Path(name).resolve() / "user", Path(name).resolve() / "work"
        user.mkdir()
        folder.mkdir()
        for variable in before:
            if variable.startswith(_CLEARED):
                del os.environ[variable]
        for variable in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            os.environ[variable] = str(user)
        os.environ["EVERLOG_MODELS"] = str(models)
        try:
            yield folder
        finally:
            os.environ.clear()
            os.environ.update(before)


def data(name: str, folder: Path, given: Path | None = None) -> Path:
    """The `given` path, or else the prepared file `name`, unpacked into `folder` if it is packed.

    A tar file with one top folder stands for that folder.
    """
    path = given or DATA / name
    if not path.exists():
        sys.exit(f"{path} does not exist. Run scripts/prepare_data.py, or name the data's path.")
    if path.name.endswith(".tar.xz"):
        target = folder / path.name.removesuffix(".tar.xz")
        with tarfile.open(path) as tar:
            tar.extractall(target, filter="data")
        tops = list(target.iterdir())
        return tops[0] if len(tops) == 1 else target
    if path.suffix == ".xz":
        with lzma.open(path) as packed, (folder / path.stem).open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        return folder / path.stem
    return path.resolve()


def everlog(home: Path, *arguments: object) -> list[object]:
    """The command line of this environment's Everlog."""
    return [sys.executable, "-m", "everlog", "--home", home, *arguments]


def run(
    command: Iterable[object],
    *,
    input: str = "",
    env: Mapping[str, str] | None = None,
    check: bool = True,
) -> Cost:
    """Run a command to its end, and say what it cost. `env` adds to the environment."""
    words = [str(word) for word in command]
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _METER, *words],
        input=input,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
    )
    if check and done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    wall, cpu, peak = done.stderr.split()[-3:]
    return Cost(float(wall), float(cpu), int(peak) * _RSS_UNIT, done.stdout)


def files(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(p for p in path.rglob("*") if p.is_file())


def size(path: Path) -> int:
    """The bytes in a file, or in all files below a folder. Hard links count once."""
    return sum({found.st_ino: found.st_size for found in map(Path.stat, files(path))}.values())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table that also reads well in a terminal. Floats get three decimals."""
    cells = [[f"{c:.3f}" if isinstance(c, float) else str(c) for c in r] for r in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    processor = named[1] if named else platform.machine()
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return f"{processor}, {cores} cores, {platform.system()}, Python {platform.python_version()}"
