"""Fit ranked pieces of Markdown into a number of bytes, and count what is left out."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from everlog import display


class Piece(NamedTuple):
    rank: float  # the lowest is the last to go
    section: str
    lead: str  # pieces that follow one another with the same lead share it
    text: str
    id: str | None = None  # of the record that it quotes


def fit(pieces: list[Piece], room: int) -> str:
    """Render the best-ranked pieces that fit into `room` bytes, in their original order."""
    return fitted(pieces, room)[0]


def fitted(pieces: list[Piece], room: int) -> tuple[str, list[Piece]]:
    """The same text, and the pieces that are in it."""
    kept: set[int] = set()
    text = ""
    for n in sorted(range(len(pieces)), key=lambda n: pieces[n].rank):
        if room - len(text.encode()) < len(pieces[n].text):
            continue
        trial = _render(pieces, kept | {n})
        if len(trial.encode()) <= room:
            kept.add(n)
            text = trial
    return text, [pieces[n] for n in sorted(kept)]


def whole(pieces: list[Piece]) -> str:
    return _render(pieces, range(len(pieces)))


def _render(pieces: list[Piece], kept: Iterable[int]) -> str:
    chosen = set(kept)
    sections: dict[str, list[str]] = {}
    omitted = Counter[str]()
    lead = None
    for n, piece in enumerate(pieces):
        if n not in chosen:
            omitted[piece.section] += 1
            continue
        parts = sections.setdefault(piece.section, [])
        if piece.lead and parts and piece.lead == lead:
            parts.append(piece.text)
        else:
            parts.append(f"\n{piece.lead}{piece.text}")
        lead = piece.lead
    rendered = (_heading(name, omitted[name]) + "".join(parts) for name, parts in sections.items())
    return "\n".join(rendered).strip()


def _heading(name: str, omitted: int) -> str:
    if not name:
        return ""
    return f"## {name} ({omitted} omitted)" if omitted else f"## {name}"


def cited(id: str) -> str:
    """A record's id as a model is shown it: shorter than elsewhere, since every byte counts."""
    return f"[{display.short_id(id, 8)}]"
