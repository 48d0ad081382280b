"""What a coding assistant's reply is about, in as few tokens as an embedder needs."""

import re

from everlog.text import excerpts, sentences

_READ = 4000  # characters, like the next three
_OPENING = 320
_LONGEST_ANNOUNCEMENT = 400
_LITTLE = 60
# Link targets, folders, and the marks of emphasis, headings and tables.
_MARKUP = re.compile(r"\]\([^)\s]*\)|(?<![\w:/.])/?(?:[\w.@-]+/){2,}|[`*#|\[]|-{3,}|[─━═]+")
_NEXT_STEP = re.compile(
    r"(?:(?:now|next|first|then|ok|okay|good),? )*"
    r"(?:let me|let['’]s|i['’]ll|i will|i need to|i['’]m (?:\w+ly |now )?\w+ing)\b(?!.*because)",
    re.IGNORECASE,
)


def gist(reply: str) -> str:
    """The opening of a reply's prose. Empty if it does little but announce the next step."""
    start = reply.lstrip()[:_READ]
    prose = _plain(sentences.without_code_blocks(start))
    if len(prose) <= _LITTLE and "```" in start:  # the code is the answer
        prose = _plain(start)
    elif len(prose) < _LONGEST_ANNOUNCEMENT and _only_announces(prose):
        return ""
    return excerpts.clip(prose, _OPENING)


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).split())


def _only_announces(prose: str) -> bool:
    said = sentences.split(prose)
    stated = [each for each in said if not (_NEXT_STEP.match(each) or each.endswith(":"))]
    return stated != said and len(" ".join(stated)) <= _LITTLE
