"""Keep `episodes.db` up with the index, and write the file that `known_errors` reads.

Only the sessions that have changed are followed again, with those whose open problems they may end.
"""

import re
from collections.abc import Callable, Iterator

from everlog import display, secrets
from everlog.episodes import episodes, hints, lookup, signatures, store, tracking
from everlog.episodes.episodes import Episode
from everlog.episodes.problem import Problem
from everlog.episodes.store import Notice, Store
from everlog.home import Home
from everlog.index import Index, stamps
from everlog.index.activity import calls, outcomes
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.views import files, worked

_EPISODES = 500
_TALLY = re.compile(r"\d+ (?:failed|failing)|^FAIL\s|exit status|^npm ")
_COMMON = ""  # the name under which the progress holds a stamp of what all sessions depend on


def prepare(home: Home, stop: Callable[[], bool] = lambda: False) -> int:
    """Bring the store and the view up to date, and count the sessions that were followed.

    The latest come first. After a `stop`, the next call carries on.
    """
    with home.reading() as index, store.writing(home.path) as kept:
        before = kept.progress()
        common = f"{stamps.of_type(index, 'closure')} {stamps.of_withdrawals(index)} {index.zone}"
        progress = dict(stamps.of_logs(index)) | {_COMMON: int(files.checksum(common), 16)}
        due = _due(index, kept, before, progress)
        projects = Projects(index)
        for done, (session, name) in enumerate(sorted(due.items(), reverse=True)):
            if done and stop():
                return done
            learn(index, kept, projects, session, name)
            worked.prepare(home, index, session, name)
        if progress != before or not (home.path / files.KNOWN_ERRORS).exists():
            _write_view(home, kept)
        kept.set_progress(progress, before)
    return len(due)


def learn(
    index: Index, kept: Store, projects: Projects, session: int, name: str, until: int = calls.END
) -> None:
    """Store what a session had shown by `until`."""
    stamp = stamps.of_session(index, session)
    if not calls.troubled(index, session):
        kept.put(name, stamp)
        return
    problems = tracking.follow(index, session, until)
    found = hints.of_session(index, session, problems, projects, until)
    unsettled = any(not problem.fix for problem in problems)
    rows = {n for p in problems if not p.routine for n in episodes.members(index, p)}
    members = Scope().among("n", rows).select(index, "id")
    kept.put(name, stamp, found, _notices(index, problems, projects), members, unsettled=unsettled)


def _due(
    index: Index, kept: Store, before: dict[str, int], progress: dict[str, int]
) -> dict[int, str]:
    """The sessions to follow again, with their names."""
    shrunk = any(progress.get(name, 0) < size for name, size in before.items())
    if shrunk or before.get(_COMMON) != progress[_COMMON]:
        names = stamps.session_names(index)
        for gone in kept.sessions() - set(names.values()):
            kept.put(gone)
        return {n: name for n, name in names.items() if lookup.is_behind(index, kept, n, name)}
    changed: dict[int, str] = {}
    for log, _ in progress.items() - before.items():
        changed |= stamps.sessions_logged(index, log, before.get(log, 0))
    earlier = {
        other: name
        for session in changed
        for other, name in calls.sessions_before(index, session, tracking.LATER_SESSIONS).items()
        if kept.state(name)[1]
    }
    return earlier | changed


def _write_view(home: Home, kept: Store) -> None:
    """Of two episodes with the same error, a fixed one comes before an open one."""
    lines: dict[str, str] = {}
    for session, notice in sorted(kept.notices(_EPISODES), key=lambda each: not each[1].fixed):
        for signature in notice.signatures:
            lines.setdefault(signature, f"{signature}\t{files.checksum(session)}\t{notice.text}\n")
    files.write_text(home.path / files.KNOWN_ERRORS, "".join(lines.values()))


def _notices(index: Index, problems: list[Problem], projects: Projects) -> Iterator[Notice]:
    for problem in problems:
        # Of a closed episode, or a routine one with no fix, there is nothing to learn.
        telling = problem.fix or (problem.status == "open" and not problem.routine)
        if telling and (episode := episodes.load(index, problem, projects)):
            known = list(_signatures(episode))
            yield Notice(problem.ts, bool(problem.fix), known, _notice(index, episode))


def _signatures(episode: Episode) -> Iterator[str]:
    for record in filter(None, (episode.problem, *(one.outcome for one in episode.attempts))):
        for line in outcomes.error_lines(record.text, 5, guess=False):
            if not _TALLY.search(line) and not secrets.spans(line):
                yield from filter(None, [signatures.of_line(line)])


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
