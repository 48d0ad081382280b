"""Checks on the neighbouring words, which tell a time from a phrase that only looks like one."""

from collections.abc import Sequence

from everlog.when.grammar import Definitions, after, not_after, not_before
from everlog.when.tokens import Token

# Words that cannot continue a noun phrase. "Be", "have" and "not" are absent: they follow "may".
_CONNECTIVES = """
    a about after again ago and any anything are around as at because before between but by can
    could did didn do does during for from had has he her his how i if in is it me my of off on or
    our please re regarding she should so that the their then there they this through thru till to
    today together too until us was we were what when where which while who why will with would
    yesterday you your last morning afternoon evening night
"""
_ENDS_A_PHRASE = frozenset(_CONNECTIVES.split())
_ALSO_VERBS = frozenset({"may", "march", "mar", "dec", "oct", "sep"})
_HABITS = frozenset({"every", "each", "daily", "nightly", "weekly", "cron", "schedule", "runs"})
# A number after one of these is a name or a quantity.
_LABEL_WORDS = """
    version versions v ver release build tag python node ruby java ubuntu macos ios port ports
    issue pr ticket bug line lines row column page step item test tests case error code status id
    $ € £ ratio score scored scale rfc cve chapter section part
"""
_LABELS = frozenset(_LABEL_WORDS.split())
_CHATS = frozenset({"conversation", "chat", "discussion", "convo", "talk"})
_TIME_WORDS = frozenset({"ago", "back", "am", "pm", "st", "nd", "rd", "th"})


def _at_a_stop(tokens: Sequence[Token], position: int) -> bool:
    """No word follows."""
    if position == len(tokens):
        return True
    return not (tokens[position].text.isascii() and tokens[position].text.isalpha())


def _at_an_end(tokens: Sequence[Token], position: int) -> bool:
    """No noun follows, as one does in "in 2000 ms" and "last session id"."""
    if _at_a_stop(tokens, position):
        return True
    token, *rest = tokens[position : position + 2]
    if token.text == "to" and rest and rest[0].number is not None:
        return False  # From 2000 to 3000.
    name = token.typed.istitle() and token.text not in ("id", "cookie", "token", "boot")
    return name or token.text in _ENDS_A_PHRASE


def _outside_a_title(tokens: Sequence[Token], position: int) -> bool:
    """No capitalised word follows, as one does in "Halloween Horror Nights"."""
    return _at_a_stop(tokens, position) or tokens[position].text in _ENDS_A_PHRASE


def _unlabelled(tokens: Sequence[Token], position: int) -> bool:
    if not 0 < position < len(tokens) or tokens[position].number is None:
        return True
    # A word makes it a time after all: "the bug 3 days ago".
    worded = any(token.text in _TIME_WORDS for token in tokens[position + 1 : position + 3])
    return worded or tokens[position - 1].text not in _LABELS


def _surely_a_month(tokens: Sequence[Token], position: int) -> bool:
    return position < len(tokens) and tokens[position].typed not in _ALSO_VERBS


def _without_topic(tokens: Sequence[Token], position: int) -> bool:
    """Whether no topic follows: "our last chat about caching" need not be our last chat."""
    noun, *rest = (token.text for token in tokens[position - 1 : position + 2])
    qualified = len(rest) == 2 and rest[0] in ("about", "regarding", "where", "on", "with")
    return not (qualified and rest[1].isalnum() and noun in _CHATS)


def _happened_once(tokens: Sequence[Token], position: int) -> bool:
    """Whether no word nearby makes it a habit, as in "runs every night at 3am"."""
    return not any(token.text in _HABITS for token in tokens[max(position - 6, 0) : position + 6])


RULES: Definitions = {
    "_LOWER_CASE": lambda tokens, at: at < len(tokens) and tokens[at].typed.islower(),
    "_NO_TITLE": _outside_a_title,
    "_STOP": _at_a_stop,
    "_END": _at_an_end,
    "_NO_VERB": _surely_a_month,
    "_ONCE": _happened_once,
    "_AFTER_ON": after("on|since|until|till|before|after"),
    "_AFTER_IN": after("in|during|since|until|till|before|after|from|of|throughout|around"),
    "_AFTER_DURING": after("in|during|over|since"),
    "_AFTER_OVER": after("over|on|at|during|since|from"),
    "_AFTER_THE": after("the"),
    "_AFTER_AT": after("at|since|until|till|before|after|from"),
    "_AFTER_ANY": after("on|in|during|since|until|till|before|after|from|of|for|dated"),
    "_NO_LABEL": _unlabelled,
    "_NO_HABIT": not_after("every|each|per"),
    "_NO_ARTICLE": not_after("the|a|an|this|that|its|their|my|his|her"),
    # A session that a program handles. The articles keep a refused phrase from restarting inside.
    "_NO_OBJECT": not_after(
        "restore|resume|reopen|close|kill|end|expire|delete|remove|save|load|store|get|return|"
        "returns|restores|loads|keeps|fetch|keep|cache|clear|invalidate|attach|"
        "a|an|each|every|user|its|their|the|our|my|most"
    ),
    "_NO_PREDICATE": not_before("is|was|has|had|can|could|should|will|would|does|in the|of the"),
    "_NO_TOPIC": _without_topic,
    "_NO_NAME": not_after("a|black|good|cyber|easter|maundy|palm|ash|super"),
    "_NO_CODE": not_before("'s date"),
    "_NO_OF": not_before("of"),
    "_NO_SUBJECT": not_before("i|we|it"),
    "_NO_UNIT": not_before(
        "ms|seconds|minutes|hours|days|weeks|months|years|times|bytes|kb|mb|gb|percent|am|pm"
    ),
}
