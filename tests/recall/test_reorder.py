import pytest

FILLER = [(f"2026-01-0{day}T09:00", "user", f"Nice weather on day {day}.") for day in range(1, 8)]


def said(*texts):
    return [(f"2026-02-{day:02}T10:00", "user", text) for day, text in enumerate(texts, 1)]


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("Where do I work now", "I work at Acme.", "Big news, I now work for Globex."),
        ("where do I live now", "I live in Paris.", "I live in Lyon these days."),
        ("where do I live now", "I live in Paris.", "Guess where I live? I finally moved to Lyon."),
        ("what is the timeout now", "The timeout is 30 seconds.", "We raised the timeout to 60."),
        ("what editor do I use now", "My editor is Vim.", "I use Helix as my editor."),
        ("where does my sister work now", "My sister works at IBM.", "My sister works at SAP."),
        ("今はどこに住んでいる？", "東京に住んでいます。", "今は大阪に住んでいます。"),
    ],
)
def test_the_newer_statement_about_one_thing_comes_first(remember, ask, question, old, new):
    hits = ask(remember(*FILLER, *said(old, new)), question, order="rank").hits
    assert [(hit.text, hit.earlier) for hit in hits[:2]] == [(new, False), (old, True)]


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("Where do I work now", "I work at Acme.", "My brother-in-law works at Boeing."),
        ("Where do I work now", "I work at Acme.", "I work out on Mondays."),
        ("Where do I work now", "I work at Acme.", "I worked at Initech."),
        ("Where do I work now", "I work at Acme.", "I want to work at NASA."),
        ("Where do I work now", "I work at Acme.", "Should I work at Globex?"),
        ("Where do I work now", "I work at Acme.", "I also work at Oxfam."),
        ("what editor do I use now", "My editor is Vim.", "My editor is slow."),
        ("where does my son work now", "My son Al works at IBM.", "My son Bo works at SAP."),
        ("what is the timeout now", "The read timeout is 30.", "The write timeout is 5."),
        ("what do we use now", "We use MySQL for billing.", "We use Redis for queues."),
        ("今はどこに住んでいる？", "東京に住んでいます。", "兄は大阪に住んでいます。"),
    ],
)
def test_a_statement_about_something_else_outdates_nothing(remember, ask, question, old, new):
    hits = ask(remember(*FILLER, *said(old, new)), question, order="rank", explain=True).hits
    assert {old, new} <= {hit.text for hit in hits}
    assert not any(hit.earlier or "newer" in hit.why for hit in hits)


def test_my_own_job_comes_before_a_relatives(remember, ask):
    mine = "I work at Acme as a backend engineer, mostly on the billing system."
    memory = remember(*FILLER, *said(mine, "my brother-in-law works at Boeing"))
    first = ask(memory, "Where do I work now", order="rank").hits[0]
    assert (first.text, first.earlier) == (mine, False)


def test_each_project_has_its_own_settings(remember, ask, tmp_path):
    memory = remember(*FILLER)
    memory.add("The timeout is 30.", session="a", ts="2026-02-01", cwd=tmp_path / "shop")
    memory.add("The timeout is 5.", session="b", ts="2026-03-01", cwd=tmp_path / "blog")
    hits = ask(memory, "what is the timeout now").hits
    assert [hit.earlier for hit in hits] == [False, False]


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("how many times did I go climbing", "climbing"),
        ("all the climbing", "climbing"),
        ("when did I first go climbing", "climbing"),
        ("ボルダリングに何回行った？", "ボルダリング"),
    ],
)
def test_a_question_about_several_occasions_covers_several_sessions(remember, ask, question, word):
    things = "shoes chalk ropes holds grades walls mats routes".split()
    talkative = [(f"2026-02-20T10:0{n}", "user", f"{word} {it}") for n, it in enumerate(things)]
    memory = remember(
        *FILLER, *said(*[f"Back from {word} with Ana, and off to bed."] * 3), *talkative
    )
    assert len({hit.session for hit in ask(memory, question, limit=6).hits}) == 4
