import unicodedata

import pytest

from everlog import Memory

PAIRS = [
    ("doesn't stop", "doesn\u2019t stop"),
    ("isn't", "isn\u02bct"),
    ('"kiln" log', "\u201ckiln\u201d\u202flog"),
    ("kiln cooling", "kiln\u00a0cooling"),
    ("re-fire", "re\u2011fire"),
    *((text, unicodedata.normalize("NFD", text)) for text in ("café crème", "ガイド", "한국어")),
]


@pytest.mark.parametrize(("stored", "typed"), [*PAIRS, *(pair[::-1] for pair in PAIRS)])
def test_search_finds_and_shows_what_looks_the_same(tmp_path, stored, typed):
    with Memory(tmp_path) as memory:
        filler = "Stra\u00dfe u\u0308ber u\u0308ber " * 900
        memory.add(f"{filler}{stored} {filler}")
        for text in (typed, typed[:2] + typed[2:].upper()):
            assert [stored in hit.excerpt for hit in memory.search(text).hits] == [True]


def test_forget_says_when_a_look_alike_stays(tmp_path):
    with Memory(tmp_path) as memory:
        for text in ("Zoé's key", "Zoe\u0301's key", "Zoé\u2019s key"):
            memory.add(text)
        found = memory.forget(text="Zoé's key")
        assert len(found.records) == 2
        assert ["look-alike" in notice and ": 1." in notice for notice in found.notices] == [True]
