"""Fit ranked pieces of Markdown into a number of bytes, and count what is left out."""

from collections.abc import Iterable
from typing import NamedTuple


class Piece(NamedTuple):
    rank: float  # the lowest is the last to go
    section: str
    lead: str  # pieces that follow one another with the same lead share it
    text: str


def fit(pieces: list[Piece], room: int) -> str:
    """The pieces keep their order."""
    kept: set[int] = set()
    text = ""
    for n in sorted(range(len(pieces)), key=lambda n: pieces[n].rank):
        if room - len(text.encode()) < len(pieces[n].text):
            continue
        trial = _render(pieces, kept | {n})
        if len(trial.encode()) <= room:
            kept.add(n)
            text = trial
    return text


def whole(pieces: list[Piece]) -> str:
    return _render(pieces, range(len(pieces)))


def _render(pieces: list[Piece], kept: Iterable[int]) -> str:
    chosen = set(kept)
    sections: dict[str, list[str]] = {}
    omitted: dict[str, int] = {}
    lead = None
    for n, piece in enumerate(pieces):
        if n not in chosen:
            omitted[piece.section] = omitted.get(piece.section, 0) + 1
            continue
        parts = sections.setdefault(piece.section, [])
        if piece.lead and parts and piece.lead == lead:
            parts.append(piece.text)
        else:
            parts.append(f"\n{piece.lead}{piece.text}")
        lead = piece.lead
    return "\n".join(
        f"## {name}" * bool(name)
        + f" ({omitted.get(name)} omitted)" * (name in omitted and bool(name))
        + "".join(parts)
        for name, parts in sections.items()
    ).strip()
