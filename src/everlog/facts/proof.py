"""Check a quotation against the record: the user typed it, or accepted a proposal that holds it."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from everlog.errors import BadInput, NotFound
from everlog.facts import acceptance, prose
from everlog.index import Index, fts, literal
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.origin import Origin, about, is_prompt, origin_of
from everlog.records import Record, Span
from everlog.text import sentences, words

_SHORTEST = 12  # bytes; a word or two can be found anywhere
_MOST_CANDIDATES = 50
_LEAST_SHARED = 0.25  # of a statement's words, with the turn that it quotes
_COPIED = 6  # words in a row, which a statement does not share with a tool's output by chance
_ADDRESS = re.compile(r"\w+://[^\s\"'`<>)]+[\w/]|[\w.+-]+@[\w-]+\.[\w.]*\w", re.ASCII)
_MARKED_OFF = re.compile(r"(?ms)```.*?(?:```|\Z)|^>[^\n]*|<([\w-]+)[^<>\n]{0,200}>.*?</\1>")
_QUOTES = {mark: marks for marks in ("'’‘", '"“”') for mark in marks}

_NOWHERE = (
    "No turn of the user's holds that quotation, so nothing was stored. Copy their words exactly, "
    "from one message."
)
_PASTED = "Those words were pasted into the user's message, and are not their own."
_NOT_ACCEPTED = "Those words are the assistant's, and the user's next turn did not accept them."
_NOT_THEIRS = {
    Origin.ABANDONED: "Those words are in a turn that was taken back.",
    Origin.TOOL: "Those words are a tool's output, which cannot become a fact.",
}


class NotQuoted(NotFound):
    """No record has the quotation."""


class NotAccepted(BadInput):
    """The quotation is the assistant's, and no turn that is stored accepts it."""


class Proof(NamedTuple):
    record: Record
    span: Span  # whole sentences, since a quotation can leave out the "never" before it
    accepted_by: Record | None = None

    @property
    def turn(self) -> Record:
        """The record in which the user said it, or agreed."""
        return self.accepted_by or self.record


def find(index: Index, quote: str, scopes: Iterable[Scope]) -> Proof:
    """The latest proof in the first of these scopes that has one."""
    parts, wanted = words.split(quote), _pattern(quote)
    reason = None
    for scope in scopes:
        # Everlog's own answers and calls repeat the quotation, and prove nothing.
        said = scope.where("r.tier != ?", int(Tier.ECHO)).without_type("fact")
        for kinds in (said.prompts(), said.where("r.origin != ?", Origin.HUMAN)):
            found = literal.with_words(index, parts, kinds)
            for _, record in islice(found, _MOST_CANDIDATES):
                for match in wanted.finditer(record.text):
                    result = _judge(index, record, match.span())
                    if isinstance(result, Proof):
                        return result
                    reason = reason or result
    if reason:
        error = NotAccepted if reason == _NOT_ACCEPTED else BadInput
        raise error(f"{reason} Nothing was stored.")
    raise NotQuoted(_NOWHERE)


def in_dialogue(index: Index, quote: str, turn: Record) -> Proof:
    """Where a turn says these words itself. That shows what happened, and not what is wanted."""
    if origin_of(turn) is not Origin.ASSISTANT:
        return find(index, quote, [Scope().with_ids([turn.id])])
    for match in _pattern(quote).finditer(turn.text):
        if len(match[0].encode()) < _SHORTEST:
            raise BadInput("The quotation is too short to prove anything.")
        if _is_marked_off(turn.text, match.span()) or _was_output(index, match[0], turn):
            raise BadInput("Those words are code, or a tool's output that the reply repeats.")
        return Proof(turn, _whole_sentences(turn.text, match.span()))
    raise NotFound("The turn does not hold that quotation.")


def check_statement(index: Index, statement: str, proof: Proof) -> None:
    """Refuse a statement that a true quotation is merely attached to."""
    quoted = f"{proof.record.text[slice(*proof.span)]}\n{about(proof.record)}"
    own = fts.subject_stems(statement)
    shared = own & fts.subject_stems(quoted)
    if not shared or len(shared | own & fts.subject_stems(proof.record.text)) < _LEAST_SHARED * len(
        own
    ):
        raise BadInput(
            "The quotation does not show that statement, so nothing was stored. Keep to its words "
            "and its language. If the user only agreed, quote the proposal."
        )
    addresses = (address not in quoted for address in _ADDRESS.findall(statement))
    if any(addresses) or _copies_output(index, statement, quoted, proof.record):
        raise BadInput(
            "The statement has an address, or words from a tool's output, that the quotation "
            "lacks. Nothing was stored."
        )


def _pattern(quote: str) -> re.Pattern[str]:
    """Finds a quotation, whatever white space and emphasis stand between its words."""
    quote = quote.strip().strip('"“”「」').strip()
    if not words.split(quote):
        raise BadInput("The quotation needs some words.")
    return re.compile(r"[\s*`]+".join(map(_literal, quote.split())), re.IGNORECASE)


def _literal(word: str) -> str:
    """A pattern for a word, whichever quotation marks it is typed with."""
    return "".join(f"[{_QUOTES[mark]}]" if mark in _QUOTES else re.escape(mark) for mark in word)


def _judge(index: Index, record: Record, span: Span) -> Proof | str:
    """The proof that these words of a record give, or why they give none."""
    quoted, origin = record.text[slice(*span)], origin_of(record)
    # An answer may be one word, since its question says the rest.
    is_answer = record.kind == "answer" and quoted == record.text.strip()
    if not is_answer and (len(quoted.encode()) < _SHORTEST or len(words.split(quoted)) < 2):
        return "The quotation is too short to prove anything; give the whole sentence."
    if is_prompt(record):
        pasted = not record.kind and _was_output(index, quoted, record)
        if pasted or not _is_typed(record.text, span):
            return _PASTED
        return Proof(record, _whole_sentences(record.text, span))
    if origin is not Origin.ASSISTANT:
        return _NOT_THEIRS.get(origin, "Those words are not the user's own.")
    # A yes to "Shall I go on?" is no consent to the output that the same reply repeats.
    if not record.steps and _was_output(index, quoted, record):
        return _NOT_THEIRS[Origin.TOOL]
    agreed = acceptance.of(index, record)
    if not agreed or span[0] < agreed.span[0] or span[1] > agreed.span[1]:
        return _NOT_ACCEPTED
    return Proof(record, _whole_sentences(record.text, span), agreed.by)


def _whole_sentences(text: str, span: Span) -> Span:
    touched = [(a, b) for a, b in sentences.spans(text) if a < span[1] and span[0] < b]
    return min([span, *touched])[0], max(end for _, end in [span, *touched])


def _is_marked_off(text: str, span: Span) -> bool:
    start, end = span
    return any(part.start() < end and start < part.end() for part in _MARKED_OFF.finditer(text))


def _is_typed(text: str, span: Span) -> bool:
    start, end = span
    if _is_marked_off(text, span):
        return False
    line = text.rfind("\n", 0, start) + 1
    if sentences.is_output(text[line:end].strip()):
        return False
    if not line and not re.search("[:：]", text[:end]):
        return True
    # Only its paragraph and the line before are judged, so that a long message may hold a rule.
    paragraph = max(text.rfind("\n\n", 0, start), 0)
    begin = text.rfind("\n", 0, len(text[:paragraph].rstrip())) + 1
    stop = found if (found := text.find("\n", end)) >= 0 else len(text)
    typed = prose.sentences(text[begin:stop])
    return any(start < begin + at + len(said) and begin + at < end for at, said in typed)


def _was_output(index: Index, text: str, turn: Record) -> bool:
    """Whether a tool had printed these words earlier in the session."""
    earlier = _outputs(turn).before(turn.ts)
    return any(literal.with_words(index, words.split(text), earlier))


def _copies_output(index: Index, statement: str, source: str, turn: Record) -> bool:
    said, known = words.split(statement), " ".join(words.split(source))
    length = _COPIED if statement.isascii() else 2 * _COPIED
    runs = (said[at : at + length] for at in range(len(said) - length + 1))
    return any(
        any(literal.with_words(index, run, _outputs(turn)))
        for run in runs
        if " ".join(run) not in known
    )


def _outputs(turn: Record) -> Scope:
    return Scope().in_session_of(turn.id).tiers(Tier.TOOL).of_origin(Origin.TOOL)
