"""Pull requests, with the title and state that `gh pr` last showed."""

import re
from collections.abc import Iterator
from datetime import datetime

import msgspec

from everlog.git import branches, runs
from everlog.git.runs import Run
from everlog.index import Index
from everlog.index.activity import Shows, calls
from everlog.index.activity.shell import Program
from everlog.index.scope import Scope

_ADDRESS = re.compile(r"https://[\w./-]+/pull/(\d+)")
_NUMBER = re.compile(r"(?i)(?:https://\S+/pull/|(?:pr|pull request) ?#?|#)?(\d{1,6})/?")
_STATES = {"merge": "merged", "close": "closed", "reopen": "open", "ready": "open"}
_NOT_YET = re.compile(r"merge queue|automatically merged")
_MOST_LINKS = 200


class PullRequest(msgspec.Struct):
    text: str  # its address; empty if only its number was shown
    id: str  # of the record that last said something about it
    ts: datetime  # of that record
    number: int
    title: str | None = None
    state: str | None = None  # "open", "draft", "merged" or "closed", as of `ts`
    branch: str | None = None  # whose commits it holds
    own: bool = False  # a session opened it or was linked to it, and did not only look


def number(text: str) -> int | None:
    """The number in "#22", "PR 22", "22" or a pull request's address."""
    found = _NUMBER.fullmatch(text.strip())
    return int(found[1]) if found else None


def known(index: Index, scope: Scope, until: int = calls.END) -> list[PullRequest]:
    """Those that the sessions of one project dealt with, the latest first."""
    pulls: dict[int, PullRequest] = {}
    for link in calls.flagged(index, scope, Shows.PULL_REQUEST, _MOST_LINKS):
        if found := _ADDRESS.search(link.text):
            pulls[int(found[1])] = PullRequest(link.text, link.id, link.ts, int(found[1]), own=True)
    for run in reversed(list(runs.latest(index, calls.about_pulls(scope), until))):
        asked = [p for p in run.programs if p.words[:2] == ["gh", "pr"] and p.words[2:]]
        for program in asked:
            # With several, there is no telling whose output is whose.
            alone = sum(p.words[2] == program.words[2] for p in asked) == 1
            for seen in _seen(index, run, program, pulls, alone):
                _update(pulls, seen)
    return sorted(pulls.values(), key=lambda pull: pull.ts, reverse=True)


def _seen(
    index: Index, run: Run, program: Program, pulls: dict[int, PullRequest], alone: bool
) -> Iterator[PullRequest]:
    """What one `gh pr` command shows."""
    verb, *args = program.words[2:]
    output, id, ts = run.result.text, run.result.id, run.result.ts
    title = _option(args, "--title", "-t")
    if verb == "create":
        for found in list(_ADDRESS.finditer(output))[-1:]:
            pull = PullRequest(found[0], id, ts, int(found[1]), own=True)
            if alone and "already exists" not in output:
                pull.title, pull.state = title, "draft" if {"--draft", "-d"} & {*args} else "open"
                pull.branch = _option(args, "--head", "-H") or _branch(index, run)
            yield pull
        return
    if verb == "list":
        for row in re.finditer(r"(?m)^(\d+)\t([^\t\n]+)\t(\S+)\t([A-Z]+)\b", output):
            if not _option(args, "--repo", "-R"):
                yield PullRequest("", id, ts, int(row[1]), row[2], row[4].lower(), row[3])
        return
    if verb not in ("view", "edit", *_STATES):
        return
    target = next((arg for arg in args if number(arg)), "")
    which = number(target) or (alone and number(_field(output, "number") or ""))
    if not which and all(arg.startswith("-") for arg in args[:1]):
        branch = _branch(index, run)
        which = next((p.number for p in reversed(pulls.values()) if p.branch == (branch or "")), 0)
    repository = _option(args, "--repo", "-R") or target.partition("/pull/")[0].lstrip(
        "#0123456789"
    )
    if not which or (which in pulls and pulls[which].text and repository not in pulls[which].text):
        return
    pull = PullRequest("", id, ts, which)
    if verb == "view" and alone:
        state = (_field(output, "state") or "").lower()
        pull.state = state if state in ("open", "draft", "merged", "closed") else None
        pull.title, pull.branch = _field(output, "title"), _field(output, "headRefName")
    elif verb == "merge" and ("--auto" in args or _NOT_YET.search(output)):
        return
    elif run.succeeded(program) or re.search(rf"(?i)\b{verb}d pull request", output):
        pull.title = title if verb == "edit" else None
        pull.state = "draft" if "--undo" in args else _STATES.get(verb)
    if pull.title or pull.state:
        yield pull


def _update(pulls: dict[int, PullRequest], seen: PullRequest) -> None:
    pull = pulls.setdefault(seen.number, seen)
    if seen.state or not pull.state:
        pull.state, pull.id, pull.ts = seen.state, seen.id, seen.ts
    pull.text, pull.title = seen.text or pull.text, seen.title or pull.title
    pull.branch, pull.own = seen.branch or pull.branch, seen.own or pull.own


def _branch(index: Index, run: Run) -> str | None:
    found = branches.of_session(index, run.call.session, run.call.done)
    return found.name if found else None


def _option(args: list[str], long: str, short: str) -> str | None:
    """None too where the shell supplied the value."""
    for arg, following in zip(args, [*args[1:], ""], strict=False):
        if arg in (long, short) or arg.startswith(f"{long}="):
            value = arg.partition("=")[2] or following
            return None if value.startswith("$") else value
    return None


def _field(output: str, name: str) -> str | None:
    """A field of what `gh pr view` prints, as text or as JSON."""
    if found := re.search(rf"(?m)^{name}:\t(.+)", output):
        return found[1].strip()
    for line in re.findall(r"(?m)^\{.*\}$", output):
        try:
            return str(msgspec.json.decode(line).get(name) or "") or None
        except msgspec.DecodeError:
            continue
    return None
