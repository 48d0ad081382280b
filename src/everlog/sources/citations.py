"""Turns the marks in ChatGPT's replies into the names and links that its user saw."""

import re
from typing import Any

import msgspec

from everlog.sources.fields import dig, listed, string

# A mark is a type and its arguments between private-use characters. Older ones are in brackets.
_MARK = re.compile(r"( ?)(\ue200[^\ue200\ue201]*\ue201|【[^【】†]{0,40}†[^【】]*】)")
_SEPARATOR = "\ue202"
_CITED_SPAN = re.compile("[\ue203\ue204\ue206]")
_NAMED = ("entity", "product", "product_entity")
_LABELLED = ("link", "link_title", "url", "video", "navlist")
_LISTS = ("items", "fallback_items", "supporting_websites")


def readable(text: str, metadata: Any) -> str:
    """Replace each mark in a reply, with the help of the message's `metadata`."""
    references = {
        mark.strip(): reference
        for reference in listed(dig(metadata, "content_references"))
        if (mark := string(dig(reference, "matched_text")))
    }
    # The oldest citations name no mark, only where it starts.
    by_place = {
        str(dig(citation, "start_ix")): dig(citation, "metadata")
        for citation in listed(dig(metadata, "citations"))
    }

    def replace(found: re.Match[str]) -> str:
        mark = found[2]
        shown = _shown(mark, references.get(mark) or by_place.get(str(found.start(2))))
        return f"{found[1] or (' ' if shown.startswith('(') else '')}{shown}" if shown else ""

    return _CITED_SPAN.sub("", _MARK.sub(replace, text))


def is_written_form(written: str, texts: str) -> bool:
    """Whether a string has marks, and reads as one of `texts`, which NULs separate."""
    marked = _MARK.sub("\0", _CITED_SPAN.sub("", written))
    words = [stretch for stretch in marked.split("\0") if stretch.strip()]
    if marked == written or not words:
        return False
    return any(all(stretch in text for stretch in words) for text in texts.split("\0"))


def _shown(mark: str, reference: Any) -> str:
    kind, *arguments = mark[1:-1].split(_SEPARATOR)
    label = _label(kind, arguments)
    links = _links(reference) or [url for url in arguments if url.startswith("http")]
    if kind in _NAMED and label:
        return label
    if links:
        return f"{label} ({', '.join(dict.fromkeys(links))})".lstrip()
    return label or string(dig(reference, "alt")) or ""


def _label(kind: str, arguments: list[str]) -> str:
    """Return the words that a mark puts into its sentence."""
    if arguments and kind in _NAMED:
        try:
            return string(listed(msgspec.json.decode(arguments[0]))[1]) or ""
        except (msgspec.DecodeError, IndexError):
            return arguments[0]
    return arguments[0] if arguments and kind in _LABELLED else ""


def _links(reference: Any) -> list[str]:
    """List the pages or the file that a reference cites, as Markdown links or names."""
    url, name = string(dig(reference, "url")), dig(reference, "title") or dig(reference, "name")
    inner = [
        link for key in _LISTS for item in listed(dig(reference, key)) for link in _links(item)
    ]
    if url:
        return [f"[{name}]({url})" if name else url, *inner]
    addresses = [url for url in listed(dig(reference, "safe_urls")) if string(url)]
    return inner or addresses or ([name] if string(name) else [])
