"""Text that a question puts in quotation marks, which a hit must hold."""

import re
from itertools import islice

from everlog.index import Index, literal
from everlog.index.scope import Scope
from everlog.when import Window

_QUOTED = (
    r'(?<![A-Za-z0-9=(\\])"([^"\n]{1,600})"(?![A-Za-z0-9])|“([^”\n]{1,600})”|「([^」\n]{1,300})」'
)
# The quotation marks of pasted code, data or output are not the asker's.
_PASTED = r"(?i)[{}\n=]|(?:error|exception|fatal|panic|warning)\S*: |^\W*File \""
_MOST_QUOTES = 4
_MOST_HOLDERS = 1000  # the latest; each is read to check it


def quoted(question: str) -> list[str]:
    """The quotations in a question, without the punctuation that may end them."""
    if not any(mark in question for mark in '"“「'):
        return []
    own = re.sub(r"`[^`]*`", "", question)
    if re.search(_PASTED, re.sub(_QUOTED, '"', own).strip()):
        return []
    found = ("".join(groups).strip().rstrip(",.?!") for groups in re.findall(_QUOTED, own))
    return list(dict.fromkeys(filter(None, found)))[:_MOST_QUOTES]


def holders(index: Index, quotes: list[str], scope: Scope, window: Window | None) -> set[int]:
    """The records that hold all the quotations, or if there are none, any of them."""
    scopes = [scope.during(window), scope] if window else [scope]
    each = [
        {n for part in scopes for n, _ in islice(literal.holding(index, text, part), _MOST_HOLDERS)}
        for text in quotes
    ]
    return set.intersection(*each) or set.union(*each)


def without_marks(question: str) -> str:
    """The question with its quotations as ordinary words."""
    return re.sub('["“”「」]', " ", question)
