from everlog.text import excerpts


def test_every_opening_courtesy_goes_before_the_end_is_cut():
    assert excerpts.shorten("Ok, can you please fix the export", 16) == "…fix the export"
    assert excerpts.shorten("…and also fix the export", 16) == "…fix the export"


def test_a_line_is_cut_at_a_word():
    assert excerpts.one_line("fix the\n  invoice export today", 18) == "fix the invoice…"
