"""The ways in which a value follows its name, in code, settings, commands, tables and prose.

Every pattern reads a bounded stretch, so time stays linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from everlog.secrets.rules import QUOTE, compiled

_LONGEST_ROW = 300

_NAME_END = rf"(?:{QUOTE}|\*\*|\[\d*\]|[\])]){{0,3}}+"
_TYPE = r"(?:\??: ?[&\w][\w.\[\]<>|?' ]{0,30}?| (?:As )?[Ss]tring| FOR \S{1,60})"
_OPERATOR = r"(?:(?::|\?\??|\|\||!|=)?==?>?|<-|->|→|:-?|：|＝|\|\|?|\?\?|or(?= )|is(?= [\d\"']))"
# A line break, perhaps escaped, then a listing's line number or a diff's mark.
_NEXT_LINE = r"(?:\r?\n|\\n)(?:[ \t]{0,9}\d{1,6}[→\t:]|[+-])?[ \t]{0,40}+"
_SPACE = r"[ \t\u3000]{0,40}+"
# What may stand before a string: bold type, more quotes, or a prefix as in b"…".
_WRAPPER = rf"(?:\*\*{_SPACE}|\"\"(?=\")|''(?='))?(?:[bruN@\[]{{1,2}}(?={QUOTE}))?"

# name = value, name: str = "value", <name>value</name>
_ASSIGNED = (
    rf"{_NAME_END}(?:{_TYPE}(?= = |=[\"'])|){_SPACE}{_OPERATOR}{_SPACE}{_WRAPPER}(?![>|]-?\s)(?=\S)"
    rf"|(?:{QUOTE})?>(?:<!\[CDATA\[|(?=[^<\s]{{1,200}}</))"
)
# The name and the value are two fields, as in Kubernetes, Terraform, XML and property lists.
_PAIRED = (
    rf"{_NAME_END}(?:</\w{{1,9}}>|,| \{{)?{_SPACE}"
    rf"(?:{_NEXT_LINE}(?:(?:type|sensitive|description) [^\n]{{1,80}}{_NEXT_LINE}){{0,3}})?"
    rf"(?:<(?:string|value)>|(?:{QUOTE})?(?:[a-zA-Z]{{0,9}}[Vv]alue|default)(?:{QUOTE})? *+[:=] ?)"
)
# --name value, ENV NAME value, set("NAME", "value")
_SPACED = rf"[ \t]{{1,40}}+(?:--?(?:value|body|secret-string|b|w)[ =])?|{QUOTE},? ?(?={QUOTE})"

# A statement goes on after a comma or a bracket, into a row, and to a word that stands alone below.
_STATEMENT = (
    r"(?:(?!\\n|\. |。| \| |&&)[^\n]|(?<=[,(])\n|\n(?= *+(?:\(|(?i:values)))){0,200}+"
    rf"(?:{_NEXT_LINE}[\s`-]{{0,20}}+[^\s\\]{{1,200}}+(?![^\r\n\\]))?"
)
# A string, or a word that is neither called nor assigned to.
_CANDIDATE = (
    r"""(?<!\w\w)["'`](?![\]),.;])([^\s"'`\\]{6,}+)(?=\\*["'`](?!:))"""
    r"|(?:\\n|(?<![\w\\…!#-&*+/@^~-]))"
    r"""((?:[\w!#-&*+/@^~-]|(?<=\w)[.;>?](?=\w)){6,}+=*+)(?![\w(\[=]|:\S|\\?["']:)"""
)
_QUOTED = rf"({QUOTE})((?:(?!\1)[^\n]){{1,200}}+)\1|[「“‘]([^\n」”’]{{1,200}}+)[」”’]"
_BARE = rf"(?:{QUOTE})?([!#-&(-\[\]-_a-~À-ӿ]{{4,80}})"
# The next setting, a closing tag, or the punctuation of a list, a call or a sentence.
_BARE_END = r"(?=[^\w=-])(?:[,;&][\w.-]{1,40}[=:]|</|\]\]>|(?:\*\*|[,;&)\]}>.:|]){1,9}$)"
_CODE = r"[&*!@$]?[\w.:?>$!-]*[(\[{<]|[\w.]+[,)]|[A-Za-z_]{2,20}=[^=]"
# A digit, a capital or a symbol where no word has one. One leading class makes the search fast.
_UNLIKE_PROSE = (
    r"[\dA-Z!@#$%^*&+~](?:(?<=[A-Za-z._-]\d)|(?<=\d)[A-Za-z]|(?<=[a-z][A-Z])[a-z]?[A-Z]"
    r"|(?<=[A-Za-z][^\w]))"
)


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool
    lead: str = ""  # what stands between the name and the value


def may_be_secret(text: str, at: int) -> bool:
    """A quick test of the text around this place, which ordinary words fail."""
    return compiled(_UNLIKE_PROSE).search(text, max(at - 80, 0), at + 200) is not None


def assigned(text: str, at: int, *, setting: bool) -> Iterator[Value]:
    """Each reading of the value that syntax gives to a name that ends at `at`."""
    after = text[at : at + _LONGEST_ROW]
    operator = not set("=:>|?<→：＝").isdisjoint(after[:45]) or " or " in after[:9]
    # Only the patterns that could match are compiled, as all of them would slow every hook.
    for way, possible in (
        (_ASSIGNED, operator or after.startswith(" is ")),
        (_PAIRED, "alue" in after or "default" in after or "<string>" in after),
        (_SPACED, setting),
    ):
        if possible and (lead := compiled(way).match(text, at)):
            yield from _read(text, lead.end(), lead[0])


def nearby(text: str, start: int, end: int, read: int) -> Iterator[Value]:
    """Each value past `read` in the statement or sentence of the name `text[start:end]`."""
    statement = compiled(_STATEMENT).match(text, end)
    last = statement.end() if statement else end
    for match in compiled(_CANDIDATE).finditer(text, max(start - 80, read), last):
        group = match.lastindex or 0
        first, stop = match.span(group)
        if first >= end or re.fullmatch(r"\W? (?:is|as) [\w ]*", text[stop:start]):  # X is the key
            yield Value(first, stop, match[group], group == 1, text[end:first])


def _read(text: str, at: int, lead: str) -> Iterator[Value]:
    """The string or the bare word at this place, unless it is code."""
    if quoted := compiled(_QUOTED).match(text, at):
        group = 2 if quoted[2] else 3
        yield Value(*quoted.span(group), quoted[group], quoted=True, lead=lead)
    elif "==" not in lead and (bare := compiled(_BARE).match(text, at)):
        start, end = bare.span(1)
        if stop := compiled(_BARE_END).search(text, start, end):
            end = stop.start()
        if not compiled(_CODE).match(text, start, end):
            yield Value(start, end, text[start:end], quoted=False, lead=lead)


def end_of(text: str, value: Value) -> int:
    """Where a value ends, with the rest of one that was too long to read."""
    rest = compiled(r"(?:\.?[\w+/=~%-])+").match(text, value.end)
    return rest.end() if rest else value.end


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
