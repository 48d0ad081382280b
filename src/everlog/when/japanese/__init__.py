"""Japanese time phrases. `grammar` explains the notation."""

from everlog.when import digits
from everlog.when.grammar import Definitions
from everlog.when.japanese import rules, words

RULES: Definitions = {**digits.RULES, **words.RULES, **rules.RULES}
