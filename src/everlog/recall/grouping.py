"""Mark the best hit, and give each its exchange and any command that it is part of."""

from everlog import display
from everlog.index import Index, exchanges
from everlog.origin import is_dialogue
from everlog.recall.answer import Answer

_PROMPT = 160  # characters


def attach(index: Index, answer: Answer, *, first_page: bool) -> None:
    ranked = [hit for hit in answer.hits if hit.score]  # a period's listing has no best
    if ranked and first_page and not answer.weak:
        max(ranked, key=lambda hit: (hit.score, hit.ts)).best = True
    for hit in answer.hits:
        if hit.role == "user" and is_dialogue(hit):
            hit.exchange = hit.id
            continue
        if (n := index.number_of(hit.id)) is None:
            continue
        if prompt := exchanges.prompt_of(index, n):
            hit.exchange, hit.prompt = (
                prompt.id,
                " ".join(display.masked_start(prompt.text, _PROMPT).split()),
            )
        if hit.type in ("action", "result"):
            from everlog.recall import runs  # its patterns are slow to compile

            hit.run = runs.behind(index, n)
