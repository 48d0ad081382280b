"""How salient an English clause is."""

import re

from everlog.facts import cues
from everlog.facts.cues import Reading
from everlog.facts.english import life, work
from everlog.facts.english.clauses import lowered
from everlog.facts.english.words import NAMED

_PLAIN_LENGTH = 16  # words; each one beyond costs a little, since a briefing is short
_CAPITAL = re.compile(r"(?<=[\w,] )(?!I\b)(?=[A-Z]|[a-z][A-Z])")
_REMINDS = re.compile(r"remember|note that|in mind|for the record|so you know")
_EVERYWHERE = cues.pattern(
    r"""\b(?:all|every|any) (?:of )?(?:my |our )?(?:projects?|repos?|repositories)\b
    | \b(?:answer|reply|respond|talk|speak|address)(?: to)? (?:me\b|in \w+\W* \^$)"""
)


def sets_task(message: str) -> bool:
    return bool(work.TASK.match(message[:80].lower()))


def read(clause: str, opener: str, *, in_project: bool, task: bool) -> tuple[Reading | None, bool]:
    """The clause's best reading, and whether it holds in every project."""
    text = lowered(clause) + NAMED * bool(_CAPITAL.search(clause))
    own = cues.read(text, life.SELF, (work.NAME, *work.FLEETING) if in_project else (work.NAME,))
    job = cues.read(text, work.FRAMES, work.MODIFIERS)
    told = None if in_project else cues.read(text, life.LIFE, life.MODIFIERS)
    if job and task and job.kind == "constraint":
        job.cues["in a task"] = -0.2
    if job and not in_project and not job.cues.keys() & {"standing order", "practice", "place"}:
        job.cues["no project"] = -0.1
    best = max(filter(None, (own, job, told)), key=lambda reading: reading.salience, default=None)
    reminder = _REMINDS.search(opener)
    best = best or (Reading("decision", {}) if reminder else None)
    length = clause.count(" ") + 1
    if best is None or length < 2:
        return None, False
    if reminder:
        best.cues["reminder"] = 0.5
    if length > _PLAIN_LENGTH:
        best.cues["long"] = round(-0.006 * (length - _PLAIN_LENGTH), 3)
    return best, best is own or bool(_EVERYWHERE.search(text))
