import csv
import io
import random
from pathlib import Path

import pytest
from sources.writers import lines, write

from everlog.sources import layouts

ROWS = [
    ["ts", "role", "text", "session"],
    ["2026-03-14T10:00:00Z", "user", 'She said "héron glaze",\nthen left; twice', "s1"],
    ["2026-03-14T10:01:00Z", "assistant", "  Noted, the kiln is hot", "s1"],
    ["2026-03-14T10:02:00Z", "user", "Order more rutile", "s2"],
]


def table(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode()


def restored(memory, tmp_path):
    (path,) = (p for p in memory.restore(tmp_path / "back").files if p.endswith(".csv"))
    return Path(path).read_bytes()


@pytest.mark.parametrize(
    "data",
    [
        table(),
        b"\xef\xbb\xbf" + table(delimiter=";", quoting=csv.QUOTE_ALL),
        b"sep=;\r\n" + table(delimiter=";"),
        table(delimiter="\t", lineterminator="\n").replace(b"\n", b"\r\n"),
        table(lineterminator="\r", quoting=csv.QUOTE_ALL).rstrip(),
        table(quoting=csv.QUOTE_ALL).replace(b'","', b'", "'),
        table([["Timestamp", "Role ", "Message", "Session ID", ""], [""] * 5, *ROWS[1:]]),
        table([["date", "time", *ROWS[0][1:]], *([*r[0].split("T"), *r[1:]] for r in ROWS[1:])]),
        table([ROWS[0], ["46095.4166666667", *ROWS[1][1:]], *ROWS[2:]]),
    ],
)
def test_a_table_as_people_save_it_gives_the_records_of_its_json(memory, tmp_path, data):
    first = memory.ingest(write(tmp_path / "chat.csv", data))
    clean = lines(*(dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]))
    second = memory.ingest(write(tmp_path / "chat.jsonl", clean))

    assert (first.stored, first.unparsed, second.stored, second.revised) == (3, 0, 0, 0)
    assert restored(memory, tmp_path) == data
    assert memory.reparse().revised == 0
    assert memory.verify().problems == []


def test_rows_end_where_the_csv_module_ends_them_however_the_bytes_arrive():
    draw = random.Random(1)
    for _ in range(2000):
        text = "".join(draw.choices('a ,"\r\n', k=14))
        spaced, step = draw.random() < 0.5, draw.randint(1, 5)
        layout = "csv, " if spaced else "csv,"
        try:
            wanted = list(csv.reader(io.StringIO(text, ""), skipinitialspace=spaced, strict=True))
        except csv.Error:
            continue
        chunks = [text[at : at + step].encode() for at in range(0, len(text), step)]
        assert [layouts.cells(row, layout) for row in layouts.cut(chunks, layout)] == wanted


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (table().decode().encode("cp1252"), "CSV UTF-8"),
        (table().decode().encode("utf-16"), "UTF-16"),
        (table(ROWS[1:]), "header"),
        (b"date,role,text\n01/02/2026,user,hello\n", "--date-order"),
        (b"ts,role,text\n1773482400,user,yes, please\n", "more cells"),
        (b'ts,role,text\n1773482400,user,"yes\n1773482401,user,no\n', "quote"),
    ],
)
def test_an_unclear_table_names_the_cause(memory, tmp_path, data, cause):
    report = memory.ingest(write(tmp_path / "chat.csv", data))
    assert report.stored == 0
    assert [cause in one.reason for one in (*report.skipped, *report.problems)] == [True]


@pytest.mark.parametrize(
    ("what", "word"),
    [
        ({"text": '"héron glaze",\nthen'}, b"glaze"),
        ({"session": "s1"}, b"glaze"),
        ({"session": "s2"}, b"rutile"),
    ],
)
def test_a_table_stays_valid_when_it_is_blanked(memory, tmp_path, what, word):
    path = write(tmp_path / "chat.csv", table())
    memory.ingest(path)
    memory.forget(**what)
    left = [(r.id, r.text) for r in memory.records() if r.type == "text"]
    memory.reparse()
    assert left == [(r.id, r.text) for r in memory.records() if r.type == "text"]
    write(path, table([*ROWS, ["2026-03-14T11:00:00Z", "user", "Later", "s3"]]))
    assert memory.ingest(path).stored == 1

    data = restored(memory, tmp_path)
    rows = list(csv.reader(io.StringIO(data.decode(), ""), strict=True))
    assert word not in data
    assert (rows[0], [len(row) for row in rows]) == (ROWS[0], [4] * 5)
    assert (rows[3] == ROWS[3]) == (word == b"glaze")
    assert memory.search(word.decode()).hits == []
    assert memory.verify().problems == []
