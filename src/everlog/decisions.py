"""The decision log: what the user answered, refused, approved or accepted, and what was curated.

It follows the shape of the conversation. No turn is a decision for its wording alone.
"""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

import msgspec

from everlog import display, folders
from everlog.facts import acceptance
from everlog.facts.fact import Fact
from everlog.index import Index
from everlog.index.activity import Shows, calls
from everlog.index.projects import Projects
from everlog.index.scope import NEWEST_FIRST, Scope
from everlog.origin import about
from everlog.records import Record, command_of
from everlog.text import sentences

_LENGTH = 300  # characters
_CALLS_AT_ONCE = 20  # how far before a refusal its call is looked for
_SECOND_THOUGHTS = timedelta(minutes=1)
_WORDING = {
    "answer": "Asked “{about}”, the user answered “{text}”",
    "refusal": "The user stopped {about}, saying “{text}”",
    "plan": "The user approved the plan “{about}”",
    "acceptance": "The user said “{text}” to “{about}”",
    "curated": "{text} (the assistant's wording of “{about}”)",
}


class Decision(msgspec.Struct, kw_only=True):
    """`text` and `about` are masked and cut to size. The ids lead to the whole records."""

    id: str  # of the record in which it was decided
    ts: datetime
    kind: str  # "answer", "refusal", "plan", "acceptance" or "curated"
    text: str  # the user's words, if any; of a curated decision, the assistant's statement
    about: str  # the question, action, plan or proposal; of a curated decision, its quotation
    source: str | None = None  # the id of the record that `about` is from, if that is another
    session: str | None = None
    project: str | None = None  # its name

    def sentence(self) -> str:
        """The decision on one line, which says who said what."""
        return _WORDING[self.kind].format(text=self.text, about=self.about)


def latest(
    index: Index, scope: Scope, facts: Iterable[Fact], query: str = ""
) -> Iterator[Decision]:
    """The decisions that hold all the words of `query`, the latest first.

    Of the standing `facts`, the curated decisions join them, each in place of the turn it quotes.
    """
    scope = scope.not_abandoned()
    curated = sorted(_curated(index, scope, facts), key=_time, reverse=True)
    quoted = {decision.source for decision in curated}
    projects, words = Projects(index), query.casefold().split()
    plans = set()
    for found in heapq.merge(
        curated, _turns(index, scope), _plans(index, scope), key=_time, reverse=True
    ):
        if found.kind != "curated" and quoted & {found.id, found.source or found.id}:
            continue
        if found.kind == "plan":  # an amended plan is approved once more
            if (found.session, found.about) in plans:
                continue
            plans.add((found.session, found.about))
        if all(word in f"{found.text}\n{found.about}".casefold() for word in words):
            found.project = projects.name_of(found.id)
            yield found


def _time(decision: Decision) -> datetime:
    return decision.ts


def _decision(
    record: Record, kind: str, text: str, subject: str, source: str | None = None
) -> Decision:
    return Decision(
        id=record.id,
        ts=record.ts,
        kind=kind,
        text=display.masked_line(text, _LENGTH),
        about=subject,
        source=source,
        session=record.session,
    )


def _curated(index: Index, scope: Scope, facts: Iterable[Fact]) -> Iterator[Decision]:
    for fact in facts:
        if fact.kind == "decision" and (quote := fact.quotation):
            for record in scope.with_ids([fact.record]).first(index):
                quoted = index.by_id(quote.record)
                words = display.masked_line(
                    quote.text, _LENGTH, within=quoted.text if quoted else None
                )
                yield _decision(record, "curated", record.text, words, quote.record)


def _turns(index: Index, scope: Scope) -> Iterator[Decision]:
    for _, turn in index.records(scope.prompts().select(index, tail=NEWEST_FIRST)):
        if turn.kind == "answer":
            yield _decision(turn, "answer", turn.text, display.masked_line(about(turn), _LENGTH))
        elif turn.kind == "approval":
            yield _decision(turn, "plan", turn.text, display.masked_prose(about(turn), _LENGTH))
        elif turn.kind == "refusal":
            # Someone who stops a call only to ask about it has not decided yet.
            if not all(map(sentences.is_question, sentences.split(turn.text))):
                yield _decision(turn, "refusal", turn.text, refused(index, turn))
        elif (found := acceptance.by(index, turn)) and not is_withdrawn(index, turn):
            proposal, span = found
            if plan := acceptance.plan_of(proposal):
                words = display.masked_prose(proposal.text, _LENGTH, span=plan)
            else:
                # A message makes its offer at the end, and an option is named at its start.
                end = 0.75 if span == (0, len(proposal.text)) else 0
                words = display.masked_prose(proposal.text, _LENGTH, end=end, span=span)
            yield _decision(turn, "plan" if plan else "acceptance", turn.text, words, proposal.id)


def is_withdrawn(index: Index, turn: Record) -> bool:
    """Whether the user interrupted the assistant at once, before saying anything else."""
    soon = Scope().following(turn.id).until(turn.ts + _SECOND_THOUGHTS)
    for prompt in soon.prompts().first(index, 1):
        if prompt.kind == "refusal":  # of one call, and logged in its own right
            return False
        soon = soon.until(prompt.ts)
    return soon.where("r.kind = 'interruption'").exists(index)


def refused(index: Index, turn: Record) -> str:
    """A few words for the call that a refusal stopped."""
    actions = Scope().in_session_of(turn.id).of_type("action").until(turn.ts)
    for action in actions.latest(index, _CALLS_AT_ONCE):
        if action.call != turn.call:
            continue
        if command := command_of(action):
            return f"`{display.masked_line(command, 60)}`"
        if paths := [step.path for step in action.steps or () if step.path]:
            return display.masked_line(f"{action.tool} of {folders.project_name(paths[0])}", 80)
        if acceptance.plan_of(action):
            return f"the plan “{display.masked_line(about(turn), 80)}”"
    return display.masked_line(about(turn), 80)


def _plans(index: Index, scope: Scope) -> Iterator[Decision]:
    """The plans that were approved without a word: a result says so, or the client resubmits it."""
    results = calls.flagged(index, scope.of_type("result"), Shows.PLAN, -1)
    resubmitted = scope.where("r.kind = 'plan'").first(index)
    for record in sorted([*results, *resubmitted], key=lambda r: r.ts, reverse=True):
        worded = Scope().in_session_of(record.id).since(record.ts).until(record.ts)
        if not record.error and not worded.where("r.kind = 'approval'").exists(index):
            steps = [step for step in record.steps or () if step.op == "plan"]
            plan = record.value(steps[0].text) if steps else record.text
            title = max(plan.find("# ", 0, 200), 0)
            words = display.masked_prose(plan, _LENGTH, span=(title, len(plan)))
            yield _decision(record, "plan", "", words)
