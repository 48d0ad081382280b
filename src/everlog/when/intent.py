"""What the words around a time phrase say of it, and phrases that only look like one."""

import re

from everlog.text import cues, vocabulary

_ADVICE = (
    r"(?i)\b(?:should|shall|suggest|recommend|what (?:can|could) (?:i|we))\b"
    r"|ばいい|たらいい|べき|[おこごそとのぼもろよ]うか|ましょう|おすすめ"
)
# "What should I do about the bug from Friday" looks back all the same.
_LOOKS_BACK = r"(?i)\b(?:from|since|of|like|last|past|earlier|ago)\b|'s|の\Z"
_TIME_LIKE = (
    r"(?i)\b(?:(?:an?|few|couple(?: of)?|several|some|many|\d+|one|two|three|four|five|six|seven"
    r"|eight|nine|ten) ){0,2}[\w']+ ago\b|\bthe other (?:day|night|week)\b|\ba while back\b"
    r"|\b(?:last|previous) (?:semester|term|sprint|season|decade|holidays?|vacation)\b"
    r"|\b(?:long|holiday) weekend\b|\b(?:spring|fall|winter) break\b|\b\d+(?:st|nd|rd|th) of \w+"
    r"|\b(?:ramadan|eid|diwali|hanukkah|passover|(?:chinese|lunar) new year)\b"
    r"|先日|こないだ|この[前間](?!提)|連休|[先前今]学期|(?:前の|前回の|先)(?:スプリント|学期|シーズン)"
)


def asks_advice(question: str) -> bool:
    return bool(re.search(_ADVICE, question))


def looks_ahead(question: str, start: int, end: int) -> bool:
    """Whether a question is about what is to come, at the time between these offsets."""
    if not (asks_advice(question) or cues.tense(question) == "future"):
        return False
    said = re.findall("[a-z]+", question.lower())
    if cues.tense(re.sub(_ADVICE, "", question)) == "past":
        return False
    if any(vocabulary.forms(word)[0] != word for word in said):  # "what broke"
        return False
    lead = "".join(question[:start].split()[-1:])
    tail = question[end : end + 2] if question.isascii() else question[end : end + 1]
    return not re.search(_LOOKS_BACK, f"{lead} {question[start:end]}{tail}")


def time_like(text: str) -> str | None:
    """Words that seem to name a time, in a text from which the understood time is gone."""
    found = re.search(_TIME_LIKE, text)
    return found[0] if found else None
