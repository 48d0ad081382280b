"""What ranking knows of the language: irregular forms, and the ways to frame a question.

The patterns are for text in lower case.
"""

import re

from everlog.index.turns import DATE, NAME, NUMBER

# What a turn must hold to answer such a question.
WANTS = {
    DATE: r"^\W*when\b|\bwhen (?:did|was|were|is|will)\b|\bhow long\b|いつ"
    r"|\b(?:what|which) (?:day|date|month|year|time)\b|\bhow many (?:days|weeks|months|years)\b",
    NAME: r"\b(?:which|where|who|names?|called)\b",
    NUMBER: r"\bhow (?:many|much|long|old|far)\b|いくつ|いくら",
}
ASKS_ASSISTANT = (
    r"\b(?:did|had|have) you\b|\bthe assistant\b|あなたが"
    r"|\byour (?:answer|advice|suggestion|recommendation|reply|idea|plan)"
    r"|\byou(?:'ve| had| have)? (?:\w+ed|said|told|gave|wrote|made|found|came|thought|put)\b"
)
ASKS_USER = r"\b(?:(?<!how do )(?<!how can )i|my|the user)\b|私|僕|自分"
# The type of record that is no dialogue, and could answer such a question.
WANTS_TYPE = {
    "action": r"\b(?:commands?|ran|run|flags|options|arguments)\b|コマンド",
    "result": r"\b(?:errors?|output|printed|warnings?|traceback|exception)\b|エラー|出力",
}
ASKS_CURRENT = (
    r"\b(?:now|nowadays|currently|current|latest|these days|at the moment|at present|still)\b"
    r"|今は|現在|いまは|最新"
)

# The verb of a polite request is not its subject.
REQUEST = r"(?i)\b(?:can|could|would) you (?:please )?\w+"

# Words that frame a question and say nothing of its subject.
_ASKING = frozenset(
    """ask asked chat chats chatted chatting conversation conversations discuss discussed discussing
    discussion discussions many mention mentioned much please recall remember remind said say talk
    talked talking tell told""".split()
)
# With only these beside a time, a question asks for that time's conversation. Otherwise they count.
_TALK = _ASKING | frozenset(
    """anything around cover covered describe detail details during everything get give go going
    happen happened happening kind kinds let lines list messages recap session sessions show sort
    sorts speak speaking spoke stuff subject subjects summarise summarize summary thing things topic
    topics type types up went work worked working""".split()
)

# The stemmer joins regular forms only.
_IRREGULAR = """
    begin began begun, bite bitten, blow blew blown, break broke broken, bring brought, build built,
    buy bought, catch caught, child children, choose chose chosen, come came, deal dealt, dig dug,
    draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
    feed fed, feel felt, fight fought, find found, fly flew flown, foot feet,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made,
    man men, mean meant, meet met, mouse mice, pay paid, rebuild rebuilt, rewrite rewrote rewritten,
    ride rode ridden, run ran, see saw seen, sell sold, send sent, shoot shot, show shown,
    sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
    steal stole stolen, stick stuck, swim swam swum, take took taken, teach taught, think thought,
    throw threw thrown, tooth teeth, understand understood, wake woke woken, wear wore worn,
    woman women, write wrote written
"""
_FORMS = {form: group.split() for group in _IRREGULAR.split(",") for form in group.split()}


def forms(word: str) -> list[str]:
    return _FORMS.get(word) or [word]


def third_person(text: str, speaker: str) -> str:
    named = re.sub(r"\b(?:I|[Mm]e|([Mm]y))\b", lambda me: speaker + "'s" * bool(me[1]), text)
    return f"{speaker}: {named}"


def is_asking(word: str) -> bool:
    return word in _ASKING


def is_talk(word: str) -> bool:
    return word in _TALK
