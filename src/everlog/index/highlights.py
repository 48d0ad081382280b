"""Choose the commands, plans and reports that get vectors, and the text for these and for turns."""

import re
from collections.abc import Iterator

from everlog.index import Index
from everlog.index.activity import Does
from everlog.index.activity.shell import Program, programs
from everlog.index.scope import Scope
from everlog.models import passages
from everlog.origin import Origin, origin_of
from everlog.records import Record, command_of
from everlog.text import excerpts, replies

_READERS = frozenset(
    "[ cat cd echo find grep head ls nl printf pwd rg sed sleep sort tail tree true wc".split()
)
_GIT_READERS = frozenset("add branch diff log show status".split())
_DESCRIPTION = re.compile(r"^(?:description|justification): (.+)", re.MULTILINE)
# These fill the text with tokens, and say nothing of what a command is for.
_NOISE = re.compile(r"^cd \S+ && |(?<![\w:/.])/(?:[\w.@-]+/){2,}| 2>&1| 2>/dev/null|\| tail -\d+")
_COMMAND = 200  # characters
# In a project's session, a record says at its start what it is about. Words find the rest.
_EMBEDDED_COMMAND = 70  # characters
_PASSAGES = 2  # of a prompt or a plan
_SHORTEST_REPORT = 200  # characters. What is shorter only announces the subagent's next step.


def command_text(record: Record) -> str:
    """A shell command's stated purpose, and its start. Empty for any other record."""
    command = " ".join(_NOISE.sub("", command_of(record)[: 5 * _COMMAND]).split())[:_COMMAND]
    described = _DESCRIPTION.findall(record.text) if command else []
    return f"{described[-1][:_COMMAND]}: {command}" if described else command


def spans(record: Record) -> list[tuple[int, int]]:
    """The passages of a turn, a plan or a report that its vectors stand for, in their order."""
    found = passages(record.text)
    if _is_coding_reply(record):
        return found[:1]
    return found[:_PASSAGES] if record.cwd or _is_plan(record) else found


def to_embed(record: Record) -> list[str]:
    """The text for each vector of a turn, a plan or a report. A reply may need none."""
    if _is_coding_reply(record):
        return [gist] if (gist := replies.gist(record.text)) else []
    return [record.text[a:b] for a, b in spans(record)]


def texts(index: Index, sessions: list[int]) -> Iterator[tuple[int, list[str]]]:
    """The rows and passages to embed in these sessions, newest first."""
    wanted = Scope().among("session", sessions).where("r.n NOT IN (SELECT n FROM highlights)")
    wanted = wanted.where(
        f"""r.kind = 'plan' AND r.type = 'meta' OR r.type = 'text' AND r.origin = ?
        OR EXISTS (SELECT 1 FROM calls c WHERE c.n = r.n AND does & {Does.RUNS:d})""",
        Origin.AGENT,
    )
    for n, record in index.records(wanted.select(index, tail="ORDER BY n DESC")):
        if record.type == "action":
            if not record.echo and not all(map(_reads_files, programs(command_of(record)))):
                yield n, [excerpts.clip(command_text(record), _EMBEDDED_COMMAND)]
        elif record.kind == "plan" or len(record.text) >= _SHORTEST_REPORT:
            yield n, to_embed(record)


def _is_plan(record: Record) -> bool:
    return record.kind == "plan" and record.type == "meta"


def _is_coding_reply(record: Record) -> bool:
    """Whether it is a subagent's report, or the assistant's turn in a project."""
    in_project = bool(record.cwd) and record.role == "assistant"
    return (in_project or origin_of(record) == Origin.AGENT) and not _is_plan(record)


def _reads_files(program: Program) -> bool:
    return program.git[0] in _GIT_READERS if program.git else program.words[0] in _READERS
