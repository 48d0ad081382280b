"""Standing facts as lines for a terminal."""

from datetime import tzinfo

import click

from everlog import Fact, Facts
from everlog.cli.render import Lines, summary
from everlog.display import count, harmless, short_id

_DONE = {
    "add": "Added",
    "pin": "Pinned",
    "dismiss": "Dismissed",
    "reset": "Reset",
    "remember": "Remembered",
    "close": "Closed",
    "near": "Near, and still stands",
}
_SUMMARIES = ("salience", "novelty", "surprise")


def listing(found: Facts, zone: tzinfo, offset: int) -> Lines:
    groups: dict[str | None, list[Fact]] = {}
    for fact in found.facts:
        groups.setdefault(fact.project, []).append(fact)
    for project in sorted(groups, key=lambda project: project is None):
        yield click.style(harmless(project or "Global"), bold=True)
        for fact in groups[project]:
            yield from _fact(fact, zone)
        yield ""
    shown = offset + len(found.facts)
    if not found.total:
        ending = "No facts found. --add states one; without --all, other projects are left out."
    else:
        ending = f"{count(found.total, 'fact')}."
        if shown < found.total:
            ending += f" More with --offset {shown}."
    yield from summary(ending, found.notices)


def changed(change: str, fact: Fact, zone: tzinfo) -> Lines:
    yield harmless(f"{_DONE[change]} ({fact.project or 'global'}):")
    yield from _fact(fact, zone)


def _fact(fact: Fact, zone: tzinfo) -> Lines:
    applies = {
        "pinned": fact.pinned,
        "personal": fact.personal and not fact.quotation,
        f"{fact.kind}, worded by {fact.actor}": fact.quotation,
        f"by {fact.actor}": fact.actor != "user" and not fact.quotation,
        f"said {len(fact.repeats) + 1} times": fact.repeats,
    }
    labels = [label for label, holds in applies.items() if holds]
    yield f"  {_line(fact, zone, labels)}"
    if source := fact.quotation:
        said = harmless(" ".join(source.text.split()))
        yield f"{'':14}{source.label}: {said}  {click.style(short_id(source.record), dim=True)}"
    if fact.why:
        cues = [f"{name} {part:.2f}" for name, part in fact.why.items() if name not in _SUMMARIES]
        yield click.style(f"{'':14}cue: {', '.join(cues)}", dim=True)
    for earlier in fact.overrides:
        yield f"{'':14}replaces {_line(earlier, zone, [])}"


def _line(fact: Fact, zone: tzinfo, labels: list[str]) -> str:
    day = click.style(f"{fact.ts.astimezone(zone):%Y-%m-%d}", fg="cyan")
    about = click.style(harmless(", ".join([fact.id, *labels])), dim=True)
    return f"{day}  {harmless(' '.join(fact.text.split()))}  {about}"
