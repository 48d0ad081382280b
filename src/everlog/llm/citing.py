"""Set a language model a task, and keep only the sentences that correctly quote a record."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from everlog import quoting, secrets
from everlog.llm.model import LanguageModel

_LABEL = 8  # characters of an id: a model copies these more faithfully than twenty
_SHORTEST_QUOTE = 12  # bytes; a word or two can be found in any record
_SHARE = 0.8  # of the daily cap: this work runs in the background, and must not starve recall
_FORMAT = (
    "Write one line for each point, and nothing else. End each line with the id of one record "
    "in square brackets and a few words copied exactly from that record, in this form:\n"
    'The point, in one sentence. [id] "words copied exactly"'
)
_LINE = re.compile(
    r"(?:[-*•]\s+|\d+[.)]\s+)?(?P<text>.*?)\[(?:id:?\s*)?(?P<id>[0-9a-f]{6,20})\]"
    r"[\s:]*[\"“「](?P<quote>.+)[\"”」]\W*"
)


class Claim(NamedTuple):
    text: str  # generated, and to be labelled so wherever it is shown
    record: str  # the whole id
    quote: str  # verbatim
    span: tuple[int, int]  # of the quote, in the text that was given for the record


def cite(
    model: LanguageModel,
    task: str,
    texts: Mapping[str, str],
    *,
    longest: int = 2000,
    max_tokens: int = 400,
) -> list[Claim] | None:
    """Set a task on these texts, by record id. None if the model gave no reply.

    The model sees the first `longest` characters of each text, cut after masking.
    """
    records = "\n\n".join(
        f"[{id[:_LABEL]}] {secrets.mask(text)[:longest]}" for id, text in texts.items()
    )
    prompt = f"{quoting.fence(records)}\n\n{task}\n{_FORMAT}"
    reply = model.ask(prompt, max_tokens=max_tokens, share=_SHARE)
    return None if reply is None else supported(reply, texts)


def supported(reply: str, texts: Mapping[str, str]) -> list[Claim]:
    """The lines of a reply whose quotation stands in the record that they cite."""
    claims = []
    for line in reply.splitlines():
        parts = _LINE.fullmatch(line.strip()[:2000])
        if not parts or len(parts["quote"].strip().encode()) < _SHORTEST_QUOTE:
            continue
        # A reply's line cannot hold the record's line breaks.
        quote = re.compile(r"\s+".join(map(re.escape, parts["quote"].split())))
        for id, text in texts.items():
            if id.startswith(parts["id"]) and (found := quote.search(text)):
                claims.append(Claim(parts["text"].strip(), id, found[0], found.span()))
                break
    return list(dict.fromkeys(claims))
