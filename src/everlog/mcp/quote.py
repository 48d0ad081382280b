"""Stored text as a model reads it: dated, with its id, masked first and cut afterwards."""

from datetime import tzinfo

from everlog import Hit, Record, Run, display, secrets

_COMMAND = 2000  # characters


def line(text: str, length: int = 200) -> str:
    return " ".join(display.masked_start(text, length).split())


def title(*labels: str | None) -> str:
    """A masked heading of the labels that are not empty."""
    return line(display.joined(" | ", *labels), 600)


def id(whole: str) -> str:
    return f"id={display.short_id(whole)}"


def heading(
    record: Record,
    zone: tzinfo,
    project: str | None = None,
    *,
    placed: bool = True,
    marks: str = "",
) -> str:
    """When, who and what; unless a heading before it has said so, also where.

    A second line has the question or action that the record responds to, if any.
    """
    labels: list[str | None] = [display.record_time(record, zone), *display.labels(record)]
    labels.append(id(record.id))
    if placed:
        labels += [record.client, project, record.session and f"session={record.session}"]
    return display.joined("\n  ", title(*labels) + marks, display.about(record))


def block(heading: str, text: str) -> str:
    """Indented, so that no line of `text` can pass for a heading. It is masked already."""
    return "\n".join([heading, *(f"  {row}" for row in text.strip("\r\n").splitlines())])


def record(found: Record, zone: tzinfo, length: int, label: str) -> str:
    """A record that is shown with another, whose heading has said where both are from."""
    return block(
        f"{label}: {heading(found, zone, placed=False)}", display.masked_start(found.text, length)
    )


def run(found: Run, *, output: bool = True) -> str:
    """A command, how it ended and, with `output`, the lines that show it."""
    source = found.result.text if found.result else ""
    lines = [secrets.mask_excerpt(source, each) for each in found.output if output]
    command = display.masked_start(found.command, _COMMAND)
    return "\n".join([f"$ {command}", display.outcome(found.outcome, lines)])


def hit(found: Hit, zone: tzinfo, *, follows: bool = False) -> str:
    """With `follows`, the hit before it is of the same exchange, and has said where that is."""
    applies = {
        " | best match": found.best,
        " | outside the window": found.outside,
        " | a later hit is newer": found.earlier,
    }
    marks = "".join(mark for mark, holds in applies.items() if holds)
    dates = [
        f'\n("{line(date.phrase)}" means {display.span(*date.window, zone)})'
        for date in found.refers[:3]
    ]
    excerpt = secrets.mask_excerpt(found.text, found.excerpt)
    if found.run:
        ran = run(found.run, output=found.type == "action")
        excerpt = ran if found.type == "action" else f"{ran}\n{excerpt}"
    top = heading(found, zone, found.project, placed=not follows, marks=marks)
    if follows:
        top = f"same exchange: {top}"
    elif found.prompt and found.exchange:
        top = f"{block(f'prompt: {id(found.exchange)}', found.prompt)}\n{top}"
    return block(top, excerpt) + "".join(dates)
