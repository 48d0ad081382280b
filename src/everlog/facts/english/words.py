"""Classes of English words, as parts of patterns."""

import re

from everlog.text.cues import ADVERBS

PAST = r"""(?:\w{2,}[^e\W]ed|used|got|gotten|had|went|gone|bought|made|took|taken|saw|seen|met|spent
    |found|did|done|came|ran|won|lost|left|paid|sold|gave|read|wrote|written|set|put|cut|began|lent
    |became|built|flew|drove|ate|caught|brought|grew|kept|sent|led|taught|threw|wore|broke|hit|quit
    |chose|fell|rode|swam)"""
PARTICIPLE = r"""(?:\w{2,}[^e\W]ed|used|built|cut|done|held|kept|made|put|read|run|sent|set|shown
    |taken|written|driven)"""
PREPOSITION = r"(?:in|into|on|at|to|by|as|for|from|with|without|under|through|via|behind|against)"
# Any other verb in the simple present, after "I" or "we", tells of a habit.
HABIT = rf"""(?:don't |do not )?{ADVERBS}(?!(?:{PAST}|can|cannot|could|will|won|would|should|may
    |might|must|am|are|was|were|have|do|did|\w+n(?='t)|need|want|see|get|know|think|seem|care|look
    |try|believe|wait|just|also|now|still|only|both|all|even|already|wish|suppose|assume|expect
    |remember|recall|mind|ask|say|(?:dis)?agree|accept|admit|promise|suggest|insist
    |keep \w+ing|\w+ly)\b)[a-z]+ \S"""
KIN = r"""(?:wife|husband|partner|spouse|(?:girl|boy)friend|fianc[eé]e?|son|daughter|kids|baby
    |mother|father|mom|mum|dad|parents|sister|brother|grand(?:ma|pa|mother|father|son|daughter)
    |aunt|uncle|cousin|niece|nephew|dog|cat|puppy|kitten)"""
NUMBER = r"""(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty
    |forty|fifty|hundred|thousand|dozen|twice|once|second|third|fourth|fifth)"""
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
MONTH = r"""(?:january|february|march|april|may(?= \d)|(?<=in )may|june|july|august|september
    |october|november|december)"""
# The cues see lower case only. A clause that holds a name has this at its end.
NAMED = " ^"

_HASTY = re.compile(
    r"\b(?:(?:do|does|did|is|are|was|has|have|ca|wo|should|must)n(?=t\b)|(?:i|we)(?=ve\b)"
    r"|i(?=m\b)|^let(?=s\b))"
)
_SHORTHAND = {"pls": "please", "plz": "please", "u": "you", "ur": "your", "w/": "with"}
# The likeliest slip is two neighbours swapped, or one letter lost.
_SLIPS = {
    slip: word
    for word in ("always", "prefer", "should", "please")
    for at in range(1, len(word) - 1)
    for slip in (word[:at] + word[at + 1] + word[at] + word[at + 2 :], word[:at] + word[at + 1 :])
}
_MEANT = _SHORTHAND | _SLIPS


def spelled(lower: str) -> str:
    """Hasty typing as it was meant: "dont" is "don't". Characters may move."""
    return _HASTY.sub(r"\g<0>'", " ".join(_MEANT.get(word, word) for word in lower.split(" ")))
