"""One box for recall and literal search."""

import re

from markupsafe import Markup
from starlette.responses import Response

from everlog.index import fts
from everlog.recall.answer import Answer, Hit
from everlog.text import vocabulary, words
from everlog.viewer import markup, masking
from everlog.viewer.visit import Visit

_PAGE = 20
_QUOTED = re.compile(r'["“「]([^"“”「」]+)["”」]')
_MOST_WORDS = 40


def search(visit: Visit) -> Response:
    query, offset, memory = visit.get("q"), visit.number("offset"), visit.memory
    quoted = _QUOTED.fullmatch(query)
    exact, text = bool(quoted or visit.get("exact")), quoted[1] if quoted else query
    order = visit.get("order") or "rank"
    if not text:
        answer = Answer()
    elif exact:
        answer = memory.search(text, limit=_PAGE, offset=offset, **visit.filters)
        answer.hits.reverse()  # the next page goes further back
    else:
        answer = memory.recall(text, limit=_PAGE, offset=offset, order=order, **visit.filters)
    pattern = re.escape(text) if exact else _words_of(text)
    return visit.render(
        "search.html",
        answer=answer,
        hits=[(hit, _excerpt(hit, pattern)) for hit in answer.hits],
        text=text,
        exact=exact,
        order=order,
        offset=offset,
        size=_PAGE,
    )


def _excerpt(hit: Hit, pattern: str) -> Markup:
    """Covered as part of the whole text, since the cut may have taken half of a secret."""
    shown = hit.excerpt if hit.excerpt == hit.text else hit.excerpt.strip("…")
    start = max(hit.text.find(shown), 0)
    end, cut = start + len(shown), start > 0
    if not cut and hit.text.startswith(f"{hit.tool}\n"):  # the hit's heading names the tool
        start = len(f"{hit.tool}\n")
    covered = re.sub(r"\n\s*\n", "\n", masking.cover(hit.text, start, end).strip("\n"))
    return markup.highlighted("…" * cut + covered + "…" * (end < len(hit.text)), pattern)


def _words_of(question: str) -> str:
    """A pattern for the question's telling words, in any of their forms."""
    options = []
    unspaced = f"[{words.UNSPACED}]"
    for run in re.findall(rf"{unspaced}+|(?:(?!{unspaced})\w)+", question.lower())[:_MOST_WORDS]:
        if words.is_unspaced(run[0]):
            # Hiragana is mostly grammar.
            options += re.findall("[^\u3040-\u309f]+", run) or [run]
        elif run not in vocabulary.STOP_WORDS and run not in vocabulary.ASKING:
            root = run[: len(fts.stem(run))]
            options.append(
                rf"\b{root}(?:[a-z]{{1,6}}\b)?" if len(root) > 3 else rf"\b{run}(?:e?s|ed|ing)?\b"
            )
    return "|".join(options)
