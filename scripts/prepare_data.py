"""Prepare the outside data for the benchmarks and tests, cut to the part that the figures used.

Each source is taken from the downloads folder, and is fetched into it if it is not there. A file
keeps its public name there, and a repository, be it a clone or a plain copy, is OWNER+NAME.
The data goes to the folder that EVERLOG_TEST_DATA names, or else to `data` in this checkout.
"""

import argparse
import hashlib
import io
import json
import lzma
import os
import re
import subprocess
import sys
import tarfile
import urllib.request
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SUBSETS = ROOT / "benchmarks" / "subsets"
LOCOMO = "https://raw.githubusercontent.com/snap-research/locomo/main/data/locomo10.json"
LONGMEMEVAL = (
    "https://huggingface.co/datasets/xiaowu0162/longmemeval-cleaned"
    "/resolve/main/longmemeval_s_cleaned.json"
)
_SESSION = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl?")
_HOME = re.compile(rb"(/Users/|/home/)\w[\w.]*|(-Users-|-home-)\w+")
_ADDRESS = re.compile(rb"(?<![\w.+\\-])(?!git@)[\w.+-]+@[\w.-]+\.(?:com|org|net|io|dev|ai|de)\b")

Subset = dict[str, list[str]]  # a part's name -> its digest, and for a transcript its lines


class Prepared(NamedTuple):
    content: bytes
    digests: dict[str, str]  # of the parts that were found


def digest(value: object) -> str:
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:16]


def locomo(downloads: Path, subset: Subset) -> Prepared:
    return _items(_file(downloads, LOCOMO), "sample_id", subset)


def longmemeval(downloads: Path, subset: Subset) -> Prepared:
    return _items(_file(downloads, LONGMEMEVAL), "question_id", subset)


def _items(path: Path, key: str, subset: Subset) -> Prepared:
    every = {item[key]: item for item in json.loads(path.read_bytes())}
    kept = {name: every[name] for name in subset if name in every}
    content = lzma.compress(json.dumps(list(kept.values())).encode(), preset=1)
    return Prepared(content, {name: digest(item) for name, item in kept.items()})


def temporal(downloads: Path, subset: Subset) -> Prepared:
    """Each file of questions is cut down to the conversations that are kept."""
    folder = _repository(downloads, "Zyphra+TemporalMemoryDataset", "--depth=1")
    kept = {n: json.loads((folder / n).read_bytes()) for n in subset if (folder / n).is_file()}
    keys = [f"file_{Path(name).stem}" for name in kept if name.startswith("ConversationData/")]
    for name, value in kept.items():
        if name.startswith("TestData/"):
            kept[name] = {key: value[key] for key in keys if key in value}
    files = {f"temporal/{name}": json.dumps(value).encode() for name, value in kept.items()}
    return Prepared(_packed(files), {name: digest(value) for name, value in kept.items()})


def past_dates(downloads: Path, subset: Subset) -> Prepared:
    """The specifications number no sentence, so a row is known by its digest alone."""
    specs = _repository(downloads, "microsoft+Recognizers-Text", "--depth=1") / "Specs/DateTime"
    every = {
        digest(row): row
        for language in ("English", "Japanese")
        for path in (specs / language).glob("*Model*.json")
        for case in json.loads(path.read_bytes())
        for row in _dated(language, case)
    }
    kept = {name: every[wanted] for name, (wanted,) in subset.items() if wanted in every}
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in kept.values())
    return Prepared(lines.encode(), {name: digest(row) for name, row in kept.items()})


def _dated(language: str, case: dict) -> Iterator[dict]:
    today = case.get("Context", {}).get("ReferenceDateTime", "")[:10]
    row = {"language": language, "text": case["Input"], "now": f"{today}T12:00:00+00:00"}
    for result in case.get("Results", ()):
        for value in (result.get("Resolution") or {}).get("values", ()):
            yield row | {"day": value.get("value")}


def transcripts(downloads: Path, subset: Subset) -> Prepared:
    """A name is CLIENT/OWNER+NAME/FILE. FILE is a session's id, or a path with `__` for `/`."""
    repositories, kept = defaultdict(dict), {}
    for name, details in subset.items():
        repositories[name.split("/")[1]][name] = details
    for repository, wanted in repositories.items():
        kept |= _closest(_repository(downloads, repository, "--mirror"), wanted)
    files = {f"transcripts/{name}": content for name, content in kept.items()}
    return Prepared(_packed(files), {name: digest(content) for name, content in kept.items()})


def _closest(repository: Path, wanted: Subset) -> dict[str, bytes]:
    """Of each transcript's versions the one that was used, or else the nearest in length."""
    sessions, paths = defaultdict(list), defaultdict(list)
    for name in wanted:
        file = name.rpartition("/")[2]
        session = "__" not in file and _SESSION.search(file)
        (sessions[session[1].encode()] if session else paths[file]).append(name)

    def matters(path: str) -> bool:  # a checkpoint of Entire holds its session as `full.jsonl`
        return path.replace("/", "__") in paths or bool(sessions and Path(path).stem == "full")

    best, distances = {}, {}
    for path, content in _versions(repository, matters):
        head, lines = content[:20_000], content.count(b"\n")
        of_session = [name for id, names in sessions.items() if id in head for name in names]
        for name in paths.get(path.replace("/", "__"), of_session):
            used, length = wanted[name]
            apart = abs(lines - int(length))
            distance = apart, bool(apart) or digest(anonymous(content)) != used
            if name not in best or distance < distances[name]:
                best[name], distances[name] = content, distance
    return {name: anonymous(content) for name, content in best.items()}


def anonymous(content: bytes) -> bytes:
    """With home folders and e-mail addresses replaced."""
    content = _HOME.sub(lambda home: (home[1] or home[2]) + b"dev", content)
    return _ADDRESS.sub(b"dev@example.com", content)


def _versions(folder: Path, matters: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """The files of a plain folder, or every version that a clone has of them on any branch."""
    if not (folder / ".git").exists() and not (folder / "HEAD").exists():
        for file in sorted(folder.rglob("*")):
            if file.is_file() and matters(path := file.relative_to(folder).as_posix()):
                yield path, file.read_bytes()
        return
    git = ["git", "-C", folder]
    log = [*git, "log", "--all", "--raw", "-z", "--no-abbrev", "--no-renames", "--format="]
    changes = subprocess.check_output(log).decode(errors="replace")
    for blob, path in dict.fromkeys(re.findall(r" (\w+) [AM]\x00([^\x00]+)", changes)):
        if matters(path):
            yield path, subprocess.check_output([*git, "cat-file", "blob", blob])


def _file(downloads: Path, address: str) -> Path:
    path = downloads / address.rpartition("/")[2]
    if not path.exists():
        print(f"Downloading {address}", flush=True)
        downloads.mkdir(parents=True, exist_ok=True)
        urllib.request.urlretrieve(address, partial := path.with_suffix(".part"))
        partial.replace(path)
    return path


def _repository(downloads: Path, name: str, option: str) -> Path:
    if not (downloads / name).exists():
        address = f"https://github.com/{name.replace('+', '/')}"
        subprocess.run(["git", "clone", option, address, downloads / name], check=True)
    return downloads / name


def _packed(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz", preset=1) as tar:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


SETS = {
    "locomo": (locomo, "locomo.json.xz"),
    "longmemeval": (longmemeval, "longmemeval_s.json.xz"),
    "temporal": (temporal, "temporal.tar.xz"),
    "past-dates": (past_dates, "past-dates.jsonl"),
    "transcripts": (transcripts, "transcripts.tar.xz"),
}


def prepare(name: str, downloads: Path, data: Path, subsets: Path = SUBSETS) -> None:
    """Write one set, and say where it differs from the data that the figures used."""
    rows = map(str.split, (subsets / f"{name}.txt").read_text("utf-8").splitlines())
    subset = {part: details for part, *details in rows}
    make, file = SETS[name]
    content, digests = make(downloads, subset)
    if not digests:
        raise ValueError(f"{downloads} holds no part of it")
    data.mkdir(parents=True, exist_ok=True)
    (data / file).write_bytes(content)
    changed = [part for part, found in digests.items() if found != subset[part][0]]
    print(f"{data / file}: {len(digests) - len(changed)} of {len(subset)} parts are as measured")
    _list("different", changed)
    _list("missing", (part for part in subset if part not in digests))


def _list(label: str, parts: Iterable[str]) -> None:
    for part in parts:
        print(f"  {label}: {part}")


def main() -> None:
    data = Path(os.environ.get("EVERLOG_TEST_DATA") or ROOT / "data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=SETS)
    parser.add_argument("--downloads", type=Path, default=data / "downloads", metavar="DIR")
    arguments = parser.parse_args()
    for name in arguments.sets:
        try:
            prepare(name, arguments.downloads, data)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            sys.exit(f"{name} could not be prepared: {error}")


if __name__ == "__main__":
    main()
