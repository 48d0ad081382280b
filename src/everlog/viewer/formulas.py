"""The LaTeX of chat replies as MathML, which browsers draw without a script or a font of ours."""

import html
import re
from xml.etree.ElementTree import Element, tostring

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from everlog.viewer.masking import PLACEHOLDER

LONGEST = 2000  # characters

# The library's errors have no common base, and on broken input it also raises Python's.
_BROKEN: tuple[type[Exception], ...] = (
    *(kind for kind in vars(exceptions).values() if isinstance(kind, type)),
    *(LookupError, RecursionError, StopIteration, TypeError, ValueError),
)
# A formula can also ask for links, styles, colours and sizes, which a transcript must not set.
_ATTRIBUTES = frozenset(
    "accent columnalign display displaystyle fence form linethickness mathvariant stretchy".split()
)
_SPACE = re.compile(r"[0-2](?:\.\d+)?em")
# Macros can expand without bound, and a phantom hides its text.
_REFUSED = re.compile(r"\\(?:def|Declare\w+|(?:re)?new[a-z]+|[hv]?phantom)\b")


def render(source: str, *, block: bool) -> Markup:
    """A formula that is broken, masked in part or not understood is shown as it was written."""
    if formula := _converted(source, block):
        return Markup(formula)
    return Markup('<code class="{}">{}</code>').format("formula" if block else "", source)


def _converted(source: str, block: bool) -> str | None:
    if re.search(PLACEHOLDER, source) or _REFUSED.search(source):
        return None
    source = source.replace("{aligned}", "{align*}")  # the name that the library knows
    try:
        formula = convert_to_element(source, display="block" if block else "inline")
        if any(re.match(r"\\[a-zA-Z]", text) for text in formula.itertext()):
            return None  # a command that the library does not know
        for element in formula.iter():
            _make_safe(element)
        return tostring(formula, encoding="unicode", short_empty_elements=False)
    except _BROKEN:
        return None


def _make_safe(element: Element) -> None:
    """The library writes characters as entities, and its own serialiser escapes nothing."""
    element.text = html.unescape(element.text or "")
    element.attrib = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES or (name == "width" and _SPACE.fullmatch(value))
    }
