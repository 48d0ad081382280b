"""Turns what the user says inside a tool's result into turns of theirs."""

import re
from collections.abc import Iterator
from typing import Any

from everlog.records import Part, Record
from everlog.sources.claude_code.line import Call, Line
from everlog.sources.fields import dig, listed, string
from everlog.text.excerpts import clip

_ABOUT = 300  # characters
_REFUSAL = re.compile(
    r"""(?:<tool_use_error>|Error:\ )?
    (?:The\ user\ doesn.t\ want\ to|Permission\ for\ this\ tool\ use\ was\ denied|User\ rejected)
    [^\n]*?(?:[Tt]he\ user\ said|reason\ for\ the\ rejection):\s*
    (?P<words>.*?)
    (?:\n\nNote:\ The\ user's\ next\ message.*|\n\n<system-reminder>.*|</tool_use_error>)?\Z""",
    re.VERBOSE | re.DOTALL,
)
# The client words these refusals itself, when the user leaves a dialog of questions.
_LEFT_DIALOG = ("The user wants to clarify these questions", "The user has indicated they have")
_LISTED = re.compile(
    r'^- "(.*?)"\n  (?:Answer: (.*?)|\(No answer provided\))(?:\n  User notes: (.*?))?(?=\n- "|\Z)',
    re.MULTILINE | re.DOTALL,
)
_ANSWERED = re.compile(
    r"(?:User has answered your questions|Your questions have been answered|The user answered):"
    r"\s*(.*?)\.(?: You can now continue with| Read the answers carefully|\s*\Z)",
    re.DOTALL,
)
_PAIR = re.compile(
    r'"(.*?)"=(?:"(.*?)"|\(no option selected\))(?: selected preview:.*?)??'
    r'(?: (?:user )?notes: (.*?))?(?:, (?="[^\n]*?"=)|\Z)',
    re.DOTALL,
)


def about(text: str) -> str:
    """Name an action or a question by its start."""
    return clip(text.strip(), _ABOUT)


def plan_title(plan: str) -> str:
    heading = re.search(r"^#+ +(.+)", plan, re.MULTILINE)
    return about(heading[1] if heading else plan.strip().partition("\n")[0])


def turns(line: Line, result: Record, call: Call) -> Iterator[Record]:
    """Yield the refusal or the answers in a result, each as a part of that result."""
    for number, (kind, subject, words) in enumerate(_said(line, result, call)):
        if words.strip():
            turn = line.response(
                line.id(result.call, "response", number), kind, words, subject, result.call
            )
            start = result.text.rfind(words)
            spans = [] if start < 0 else [(start, start + len(words))]
            turn.part = Part(result.id, len(result.text), spans)
            turn.agent = None  # the user answers a subagent's call too
            yield turn


def _said(line: Line, result: Record, call: Call) -> Iterator[tuple[str, str, str]]:
    answers: list[tuple[str, ...]] = []
    if result.error and (refusal := _REFUSAL.match(result.text)):
        if refusal["words"].startswith(_LEFT_DIALOG):
            answers = _LISTED.findall(refusal["words"].rstrip())
        else:
            yield "refusal", call.about or call.tool, refusal["words"].rstrip()
    # A call that this file does not hold has the name "tool".
    elif not result.error and call.tool in ("AskUserQuestion", "tool"):
        answers = _answers(result.text, line.entry.get("toolUseResult"))
    for question, *said in answers:
        yield from (("answer", about(question), words) for words in said)


def _answers(text: str, details: Any) -> list[tuple[str, ...]]:
    """Return each question with the user's choice and their notes on it."""
    chosen, notes = dig(details, "answers"), dig(details, "annotations")
    if not (isinstance(chosen, dict) and "questions" in details) or not (chosen or notes):
        summary = _ANSWERED.match(text)
        return _PAIR.findall(summary[1]) if summary else []
    return [
        (
            question,
            string(chosen.get(question)) or ", ".join(map(str, listed(chosen.get(question)))),
            string(dig(notes, question, "notes")) or "",
        )
        for question in chosen | (notes if isinstance(notes, dict) else {})
    ]
