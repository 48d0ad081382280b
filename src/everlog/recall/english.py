"""Patterns that tell what kind of answer a question wants.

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
OPENS_QUESTION = r"\W*(?:wh(?:at|en|ere|ich|o|y)|how|did|do|does|is|was|were|have|remind me)\b"
# A reply that disclaims any memory of the subject.
DENIES = (
    r"(?:\b(?:no|not|never|nothing|cannot)|n['’]t)\b[^.!?\n]{0,40}\b(?:records?|memory|history"
    r"|mention|discuss|find|found|recall|remember|know|c[ao]me up|information|talked)"
    r"|記録[はが]|見つかりません|覚えていません"
)

# The verb of a polite request is not its subject.
REQUEST = r"(?i)\b(?:can|could|would) you (?:please )?\w+"


def third_person(text: str, speaker: str) -> str:
    """Put the speaker's name for "I", "me" and "my", as a question about them would."""
    text = re.sub(r"\b(?:I|[Mm]e|([Mm]y))\b", lambda me: f"{speaker}'s" if me[1] else speaker, text)
    return f"{speaker}: {text}"
