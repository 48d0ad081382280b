"""Joins the tables of English rules into one grammar."""

from everlog.when import digits
from everlog.when.english import checks, days, numbers, spans, words
from everlog.when.grammar import Definitions

RULES: Definitions = {
    **digits.RULES,
    **checks.RULES,
    **words.RULES,
    **numbers.RULES,
    **days.RULES,
    **spans.RULES,
}
