"""Sessions as one HTML file, which runs no script and fetches nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import NamedTuple

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from everlog import display, origin, thread
from everlog.export.masking import Masker
from everlog.index.sessions import Session
from everlog.records import Record, Step
from everlog.replay import diffs
from everlog.sources import artifacts, registry
from everlog.text import excerpts

_GIST = 140  # characters
_LARGEST_SIDE = 100_000  # characters; comparing larger ones may take quadratic time
_LINE_KINDS = {"+": "added", "-": "removed", "@": "hunk"}
_WEB = re.compile(r"https?://", re.IGNORECASE)


class Section(NamedTuple):
    title: str
    about: list[str]
    items: list[thread.Item]


def html(
    records: Iterable[Record], sessions: list[Session], zone: tzinfo, masker: Masker | None
) -> Iterator[str]:
    """One section for each session, the oldest first. The records are masked already."""
    mask = masker.text if masker else str
    by_session = defaultdict(list)
    for record in records:
        if record.text.strip() or record.steps or record.error:
            by_session[record.session].append(record)

    def section(session: Session) -> Section:
        span = "Undated" if session.undated else display.span(session.start, session.end, zone)
        about = [span, session.project, registry.title(session.client), *session.figures]
        items = thread.arrange(by_session.pop(session.id and mask(session.id), []))
        return Section(mask(session.title or ""), [mask(one) for one in about if one], items)

    def output(text: str) -> str:
        # A colour in the middle of a credential hides it from the masking.
        plain = display.without_escapes(text)
        return text if plain == text else mask(plain)

    sections = [section(one) for one in sorted(sessions, key=lambda one: one.start)]
    yield from _TEMPLATES.get_template("page.html").generate(
        sections=sections, zone=zone, masked=bool(masker), output=output
    )


def _exact(text: str) -> Markup:
    """A browser would turn a carriage return into a line feed, and drop a NUL."""
    return Markup(str(escape(text)).replace("\r", "&#13;").replace("\0", "␀"))


def _subject(record: Record) -> str:
    """What a folded record is about: its artifact, files or command, or else its text."""
    if artifact := artifacts.written(record, record.text):
        return artifact.title
    steps = (record.steps or []) if record.type == "action" else []
    if paths := dict.fromkeys(step.path for step in steps if step.path):
        return ", ".join(path.removeprefix(f"{record.cwd}/") for path in paths)
    return record.value(steps[0].text) if steps else record.text.removeprefix(f"{record.tool}\n")


def _diff(step: Step, record: Record) -> Iterator[tuple[str, str]]:
    """Each line of a change, with its kind."""
    old, new = record.value(step.old), record.value(step.text)
    if step.op == "patch":
        text = new
    elif min(len(old), len(new)) <= _LARGEST_SIDE:
        text = diffs.of_fragments(old, new)
    else:
        text = diffs.of_fragments(old, "") + diffs.of_fragments("", new)
    for line in text.removeprefix("@@\n").removesuffix("\n").split("\n"):
        yield _LINE_KINDS.get(line[:1], ""), line


class _Markdown(MarkdownIt):
    """No HTML and no images, and links only to the web."""

    def __init__(self) -> None:
        super().__init__("js-default", {"html": False, "maxNesting": 24})
        self.disable(["image", "reference"])

    def validateLink(self, url: str) -> bool:
        return bool(_WEB.match(url))


_MARKDOWN = _Markdown()
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("everlog.export", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "artifact": artifacts.written,
    "counted": display.count,
    "day": display.day,
    "diff": _diff,
    "exact": _exact,
    "markdown": lambda text: Markup(_MARKDOWN.render(text)),
    "one_line": lambda text: excerpts.one_line(text[: 20 * _GIST], _GIST),
    "pieces": artifacts.pieces,
    "record_time": display.record_time,
    "responds_to": origin.about,
    "speaker": thread.speaker,
    "subject": _subject,
    "typed": thread.is_typed,
}
