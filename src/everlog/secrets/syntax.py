"""The ways in which a value follows its name, in code, settings, commands, tables and prose.

Every pattern reads a bounded stretch, so time stays linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from everlog.secrets.rules import QUOTE, compiled

_LONGEST_VALUE = 200  # that is judged; the rest of a longer one is masked with it
_LONGEST_ROW = 300

_NAME_END = rf"(?:{QUOTE}|\*\*|\[\d*\]|[\])]){{0,3}}+"
_TYPE = r"(?:\??: ?[&\w][\w.\[\]<>|?' ]{0,30}?| (?:As )?[Ss]tring| FOR \S{1,60})"
_OPERATOR = r"(?:(?::|\?\??|\|\||!|=)?==?>?|<-|->|→|:-?|：|＝|\|\|?|\?\?|or(?= ))"
# A line break, perhaps escaped, then a listing's line number or a diff's mark.
_NEXT_LINE = r"(?:\r?\n|\\n)(?:[ \t]{0,9}\d{1,6}[→\t:]|[+-])?[ \t]{0,40}+"
_SPACE = r"[ \t\u3000]{0,40}+"
# What may stand before a string: a constructor, a prefix as in b"…", or more quotes.
_CONSTRUCTOR = r"(?:new )?[\w.:]{0,30}(?:[Ss]tr(?:ing)?|from|of|byte)\("
_WRAPPER = (
    rf"(?:\*\*{_SPACE}|\"\"(?=\")|''(?='))?(?:(?:{_CONSTRUCTOR}|[bruN@\[]){{1,2}}(?={QUOTE}))?"
)
_LINKS = "is|was|be|to|as|now|use|ist|lautet|est|es|é|è|это"

# name = value, name: str = "value", <name>value</name>
ASSIGNED = (
    rf"{_NAME_END}(?:{_TYPE}(?= = |=[\"'])|){_SPACE}{_OPERATOR}{_SPACE}{_WRAPPER}(?![>|]-?\s)(?=\S)"
    rf"|(?:{QUOTE})?>(?:<!\[CDATA\[|(?=[^<\s]{{1,200}}</))"
)
# The value is alone on the next line.
BELOW = (
    rf"{_NAME_END}{_SPACE}[:=：>]{_SPACE}(?:[>|]-?)?{_NEXT_LINE}"
    r"(?=[^\s=:]{1,200}=*+[;,]?(?:[\r\n]|$))"
)
# name("value"), set("name", "value")
ARGUMENT = rf"(?:{QUOTE}(?:, ?| )|\(|, ?){_WRAPPER}(?={QUOTE})"
# The name and the value are two fields, as in Kubernetes, Terraform, XML and property lists.
PAIRED = (
    rf"{_NAME_END}(?:</\w{{1,9}}>|,| \{{)?{_SPACE}"
    rf"(?:{_NEXT_LINE}(?:(?:type|sensitive|description) [^\n]{{1,80}}{_NEXT_LINE}){{0,3}})?"
    rf"(?:<(?:string|value)>|(?:{QUOTE})?(?:[a-zA-Z]{{0,9}}[Vv]alue|default)(?:{QUOTE})? *+[:=] ?)"
)
# --name value, ENV NAME value
SPACED = r"[ \t]{1,40}+(?:\d |--?(?:value|body|secret-string|b|w)[ =])?"
# The name for something is value.
IN_PROSE = (
    rf"{_NAME_END}(?![!-~])(?:[\w '@,()-]|\.(?! )|[^\0-\x7f。]){{0,50}}?"
    rf"(?:(?<=\s)(?:{_LINKS}):? |[:：] ?|[はを是为為는은] ?)(?=[!-~「“])(?![a-z]{{1,20}} |é )"
)

_QUOTED = rf"({QUOTE})((?:(?!\1)[^\n]){{1,200}}+)\1|[「“‘]([^\n」”’]{{1,200}}+)[」”’]"
_BARE_CHARACTER = r"[!#-&(-\[\]-_a-~À-ӿ]"
_BARE = rf"(?:{QUOTE})?({_BARE_CHARACTER}{{4,{_LONGEST_VALUE}}})"
# The next setting, a closing tag, or the punctuation of a list, a call or a sentence.
_BARE_END = r"[,;&][\w.-]{1,40}[=:]|</|\]\]>|(?:\*\*|[,;&)\]}>.:|]){1,9}$"
_CODE = r"[&*!@$]?[\w.:?>$!-]*[(\[{<]|[\w.]+[,)]|[A-Za-z_]{2,20}=[^=]"
_RESTLESS = r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z][a-z]?[A-Z]"  # a sign of a random value
_UNLIKE_PROSE = rf"{_RESTLESS}|[A-Za-z][!@#$%^*&+~]|[-_.]\d"


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool


def may_be_random(text: str, at: int) -> bool:
    """A quick test, which most uses of a word such as `key` fail."""
    return compiled(_RESTLESS).search(text, at, at + 120) is not None


def following(text: str, at: int, *, setting: bool) -> Iterator[tuple[str, str, Value]]:
    """Each reading of what follows a name: the way, the text between the two, and the value."""
    for way in _ways(text[at : at + _LONGEST_ROW], setting):
        between = compiled(way).match(text, at)
        if between and (value := _read(text, between.end())):
            yield way, between[0], value


def _ways(after: str, setting: bool) -> Iterator[str]:
    """The patterns that could match after a name. Compiling them all would slow every hook."""
    line = after.partition("\n")[0]
    if not set("=:>|?<→：＝").isdisjoint(line[:45]) or " or " in line[:9]:
        yield ASSIGNED
    if "alue" in after or "default" in after or "<string>" in after:
        yield PAIRED
    if line[:1] in "\"'`\\(," and not set("\"'`").isdisjoint(line[1:40]):
        yield ARGUMENT
    if line.endswith((":", "=", "：", ">", "|", "-", "\r", " ")) or "\\n" in line[:12]:
        yield BELOW
    if setting or compiled(_UNLIKE_PROSE).search(line, 0, 120):
        yield from (SPACED, IN_PROSE)


def _read(text: str, at: int) -> Value | None:
    """The string or the bare word at this place, unless it is code."""
    if quoted := compiled(_QUOTED).match(text, at):
        group = 2 if quoted[2] else 3
        return Value(*quoted.span(group), quoted[group], quoted=True)
    if not (bare := compiled(_BARE).match(text, at)):
        return None
    start, end = bare.span(1)
    if stop := compiled(_BARE_END).search(text, start, end):
        end = stop.start()
    if compiled(_CODE).match(text, start, end):
        return None
    return Value(start, end, text[start:end], quoted=False)


def whole(text: str, value: Value) -> Value:
    """With the rest of a value that was too long to read."""
    long = value.end - value.start == _LONGEST_VALUE
    rest = compiled(r"[\w+/=.~%-]+").match(text, value.end) if long else None
    return value._replace(end=rest.end()) if rest else value


def column(text: str, at: int) -> Iterator[Value]:
    """The cells below a name that ends at `at`, if it heads a column of Markdown or CSV."""
    if (end := text.find("\n", at, at + _LONGEST_ROW)) < 0:
        return
    before = text[max(at - _LONGEST_ROW, 0) : at].rpartition("\n")[2]
    heading = before + text[at:end]
    separator = max("|,\t", key=heading.count)
    if separator not in heading or not re.fullmatch(r"(?:[^\W\d]|[ |,\t\r-])+", heading):
        return
    number = before.count(separator)
    while True:
        start = end + 1
        row = text[start : start + _LONGEST_ROW].partition("\n")[0]
        cells, end = row.split(separator), start + len(row)
        if len(cells) != heading.count(separator) + 1:
            return
        if word := cells[number].strip(' \r`"-:'):
            start = text.index(word, start + len(separator.join(cells[:number])))
            yield Value(start, start + len(word), word, quoted=False)
        elif "--" not in cells[number]:  # which is the line below a Markdown heading
            return
