"""English time phrases. `grammar` explains the notation."""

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
