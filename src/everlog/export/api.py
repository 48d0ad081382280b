"""Choose a format's writer, and mask what it is given."""

from collections.abc import Callable, Iterator
from datetime import tzinfo

from everlog.export import text
from everlog.export.masking import Masker
from everlog.index.sessions import Session
from everlog.records import LABEL, Record


def pieces(
    format: str,
    mask: bool | None,
    records: Callable[[], Iterator[Record]],
    sessions: Callable[[], list[Session]],
    zone: tzinfo,
) -> Iterator[str]:
    """Masking goes through the `records` twice. Only a page needs the `sessions`."""
    masker = Masker(records()) if (format == "html" if mask is None else mask) else None
    chosen = map(masker.record, records()) if masker else records()
    if format == "jsonl":
        return text.jsonl(chosen)
    said = (record for record in chosen if record.type != LABEL)
    if format == "markdown":
        return text.markdown(said, zone)
    from everlog.export import page  # which loads the template engine

    return page.html(said, sessions(), zone, masker)
