"""Write the file of error signatures that `known_errors` reads."""

import re
from collections.abc import Iterator
from itertools import islice

from everlog import display, secrets
from everlog.episodes import episodes
from everlog.episodes.episodes import Episode
from everlog.home import Home
from everlog.index import Index
from everlog.index.activity import outcomes
from everlog.index.scope import Scope
from everlog.views import files, known_errors

_EPISODES = 500
# Where an error stands, and the tool's own prefix: a user who pastes it may leave them out.
_LEAD = re.compile(r"^(?:E\s+|\S+[:(]\d+\S*:\s+|--- FAIL: |FAILED |(?i:error|fatal): )+")
_TAIL = re.compile(r"\s+\((?:\w+|[\d.]+m?s)\)$")
_SPECIFIC = 20  # characters
_TALLY = re.compile(r"\d+ (?:failed|failing)|^FAIL\s|exit status|^npm ")


def prepare(home: Home) -> int:
    """Write the view, and count its signatures. A fixed episode comes before an open one."""
    lines: dict[str, str] = {}
    with home.reading() as index:
        every = episodes.latest(index, Scope())
        # Of a closed episode, or a routine one with no fix, there is nothing to learn.
        telling = (p for p in every if p.fix or (p.status == "open" and not p.routine))
        latest = islice(telling, _EPISODES)
        threads = sorted(latest, key=lambda thread: not thread.fix)
        for episode in filter(None, (episodes.load(index, thread) for thread in threads)):
            session = _plain(episode.problem.session or "")
            for signature in _signatures(episode):
                lines.setdefault(signature, f"{signature}\t{session}\t{_notice(index, episode)}\n")
        files.write_text(home.path / files.KNOWN_ERRORS, "".join(lines.values()))
    return len(lines)


def _signatures(episode: Episode) -> Iterator[str]:
    for record in filter(None, (episode.problem, *(one.outcome for one in episode.attempts))):
        for line in outcomes.error_lines(record.text, 5, guess=False):
            if not _TALLY.search(line) and not secrets.spans(line):
                signature = known_errors.signature(_TAIL.sub("", _LEAD.sub("", line)))
                if len(signature) >= _SPECIFIC:
                    yield signature


def _notice(index: Index, episode: Episode) -> str:
    """Say when the error was met and how it ended. Output must never reach a model unasked."""
    where = f" in {_plain(episode.project)}" if episode.project else ""
    end = "it was left open"
    if episode.fix:
        changed = ", ".join(map(_plain, episodes.changed_files(episode.fix)[:3]))
        end = f"it was fixed in {changed}" if changed else "it was fixed"
    if count := len(episode.attempts):
        end += f" after {display.count(count, 'other attempt' if episode.fix else 'attempt')}"
    id = display.short_id(episode.id)
    return (
        f"This error was met before, on {episode.ts.astimezone(index.zone):%Y-%m-%d}{where}; {end}."
        f"\tRead episode {id} before trying again: `everlog episodes {id}`."
    )


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", secrets.mask(name))[:64]
