"""How salient an English clause is."""

import re
from typing import NamedTuple

from everlog.facts import cues
from everlog.facts.cues import Reading
from everlog.facts.english import life, work
from everlog.facts.english.clauses import lowered
from everlog.facts.english.words import NAMED, spelled
from everlog.text.cues import pattern

_PLAIN_LENGTH = 16  # words; each one beyond costs a little, since a briefing is short
_OPENING = 600  # characters
_CAPITAL = re.compile(r"(?<=[\w,] )(?!I\b)(?=[A-Z]|[a-z][A-Z])")
_REMINDS = pattern(
    r"""remember|note that|in mind|for the record|so you know|future reference
    | (?:rule|convention|policy):"""
)
_INFORMS = re.compile(r"fyi|heads.up|for (?:context|reference)|important|reminder|note")
# A reason may point at things and tell of trouble, and what it explains lasts all the same.
_REASON = re.compile(r"(?<=because) .*|(?<=so that) .*|(?<=, since) .*")
_EVERYWHERE = pattern(
    r"""\b(?:all|every|any) (?:of )?(?:my |our )?(?:projects?|repos?|repositories)\b
    | \b(?:answer|reply|respond|talk|speak|address)(?: to)? (?:me\b|in \w+\W* \^$)"""
)


class Occasion(NamedTuple):
    """What the message as a whole is for."""

    task: bool
    complaint: bool


def occasion(message: str) -> Occasion:
    opening = message[:_OPENING].lower()
    return Occasion(bool(work.TASK.match(opening)), bool(work.COMPLAINT.search(opening)))


def read(
    clause: str, opener: str, occasion: Occasion, *, in_project: bool
) -> tuple[Reading | None, bool]:
    """The clause's best reading, and whether it holds in every project."""
    text = spelled(lowered(clause))
    if in_project:
        text = _REASON.sub("", text)
    if _CAPITAL.search(clause):
        text += NAMED
    own = cues.read(text, life.SELF, (work.NAME, *work.FLEETING) if in_project else (work.NAME,))
    job = cues.read(text, work.FRAMES, work.MODIFIERS)
    told = None if in_project else cues.read(text, life.LIFE, life.MODIFIERS)
    if job and occasion.task and job.kind == "constraint":
        job.cues["in a task"] = -0.2
    if job and occasion.complaint and job.cues.keys() & work.DESCRIBING:
        job.cues["in a complaint"] = -0.2
    if job and not in_project and not job.cues.keys() & {"standing order", "practice", "place"}:
        job.cues["no project"] = -0.1
    best = max(filter(None, (own, job, told)), key=lambda reading: reading.salience, default=None)
    reminder = _REMINDS.search(opener)
    best = best or (Reading("decision", {}) if reminder else None)
    length = clause.count(" ") + 1
    if best is None or length < 2:
        return None, False
    if reminder:
        best.cues["reminder"] = 0.55
    elif _INFORMS.search(opener):
        best.cues["informs"] = 0.1
    if length > _PLAIN_LENGTH:
        best.cues["long"] = round(-0.006 * (length - _PLAIN_LENGTH), 3)
    return best, best is own or bool(_EVERYWHERE.search(text))
