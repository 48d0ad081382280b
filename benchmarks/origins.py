"""A random draw of each client's records, to read and judge whether their origins are right.

python benchmarks/origins.py SEED [TRANSCRIPTS] [--home HOME] [--client CLIENT]
"""

import argparse
import random
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

import measure

from everlog import Memory
from everlog.index import Index
from everlog.origin import Origin, about, origin_of
from everlog.records import Record

DRAW = 200  # of the human's records, and of the others
END = 200  # characters shown at each end of a text

Strata = dict[tuple[str, ...], list[str]]  # record ids, by origin, type and kind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("path", nargs="?", type=Path, help="a folder of transcripts")
    parser.add_argument("--home", type=Path, help="a home to keep; it is filled only if it is new")
    parser.add_argument("--client", help="draw only this client's records")
    arguments = parser.parse_args()
    with measure.scratch() as folder:
        home = arguments.home or folder / "home"
        new = not home.exists()
        with Memory(home) as memory:
            if new:
                memory.ingest(measure.data("transcripts.tar.xz", folder, arguments.path))
            index = memory._home.index
            for client, strata in sorted(by_client(index).items()):
                if arguments.client in (None, client):
                    audit(index, client, strata, random.Random(arguments.seed))


def by_client(index: Index) -> dict[str, Strata]:
    clients: dict[str, Strata] = defaultdict(lambda: defaultdict(list))
    for client, origin, type, kind, id in index.rows(
        "SELECT client, origin, type, kind, id FROM records JOIN places ON place = places.n"
        " ORDER BY id"
    ):
        clients[client][origin, type, kind or ""].append(id)
    return clients


def audit(index: Index, client: str, strata: Strata, chance: random.Random) -> None:
    """Print a plain draw of the human's records, then the others, from each stratum in turn."""
    humans = [id for key, ids in strata.items() if key[0] == Origin.HUMAN for id in ids]
    others = [ids for key, ids in sorted(strata.items()) if key[0] != Origin.HUMAN]
    for name, groups in (("human", [humans]), ("other", others)):
        shuffled = [chance.sample(ids, len(ids)) for ids in groups]
        drawn = [id for turn in zip_longest(*shuffled) for id in turn if id][:DRAW]
        print(f"# {client}, {name}: {len(drawn)} of {sum(map(len, groups))}")
        for line in sorted(shown(record) for id in drawn if (record := index.by_id(id))):
            print(line)


def shown(record: Record) -> str:
    labels = (origin_of(record), record.type, record.kind, record.tool, record.id)
    text = " ".join(record.text.split())
    if len(text) > 2 * END:
        text = f"{text[:END]} [… {len(text) - 2 * END} …] {text[-END:]}"
    asked = f" [about: {about(record)[:60]!r}]" if about(record) else ""
    return f"{' '.join(filter(None, labels))}: {text}{asked}"


if __name__ == "__main__":
    main()
