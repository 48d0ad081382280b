"""Stored text as HTML. All that comes in here has been through `masking.mask`."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from everlog import display
from everlog.viewer import formulas
from everlog.viewer.masking import PLACEHOLDER

_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LINK = Markup('<a href="{}" rel="noreferrer" target="_blank">')
_KEYWORDS = """and as assert async await break case catch class const continue def defer do done
    elif else enum esac except export false False fi finally fn for from func function if import in
    interface is let match mut new nil None not null or package pub raise range return struct switch
    then throw true True try type use var while with yield"""
# What most languages share. It only ever colours, so a wrong guess costs little.
_SYNTAX = re.compile(
    r"""(?P<comment>(?<!\S)(?:\#(?!\w)|//).*)"""
    r"""|(?P<string>(?<!\w\w)(?:"(?:\\.|[^"\\\n]){0,400}"|'(?:\\.|[^'\\\n]){0,400}'))"""
    r"|(?P<number>\b\d+(?:\.\d+)?\b)"
    rf"|(?P<keyword>(?<![\w./-])(?:{'|'.join(_KEYWORDS.split())})\b)"
)
_TYPED_CODE = re.compile(r"(?m)^ *```(?s:.*?)(?:^ *```|\Z)|^(?: {4}|\t).*")
_CITED = re.compile(r"\[([0-9a-f]{8})\]")
_FORMULA = re.compile(
    r"\\\((.+?)\\\)|\\\[(.+?)\\\]|\$\$(.+?)\$\$|\$(\S[^$\n`]*)(?<=\S)\$(?!\w)", re.DOTALL
)
# Brackets and dollars are also escapes and prices, so more must show that they hold a formula.
_LATEX = re.compile(r"\\[a-z]{2}|\^|[^=]=[^=]")
_PROSE = ("", "md", "markdown", "txt", "text", "rst", "csv", "log", "diff", "console")


def plain(text: str) -> Markup:
    return escape(display.without_escapes(text))


def code(text: str, language: str) -> Markup:
    if language.lower() in _PROSE:
        return escape(text)
    return _wrapped(text, _SYNTAX, lambda m: f'<span class="{m.lastgroup}">{escape(m[0])}</span>')


def highlighted(text: str, pattern: str | None) -> Markup:
    if not pattern:
        return plain(text)
    # Placeholders are matched first, so that no mark falls inside one.
    either = re.compile(f"(?P<masked>{PLACEHOLDER})|{pattern}", re.IGNORECASE)
    text = display.without_escapes(text)
    return _wrapped(text, either, lambda m: m["masked"] or f"<mark>{escape(m[0])}</mark>")


def markdown(text: str) -> Markup:
    return Markup(_PARSER.render(display.without_escapes(text)))


def typed(text: str) -> Markup:
    """The user's exact characters. Code that they fenced or indented only gets another font."""
    text = display.without_escapes(text).rstrip()
    return _wrapped(text, _TYPED_CODE, lambda m: f'<span class="mono">{escape(m[0])}</span>')


def briefing(text: str, address: Callable[[str], Markup]) -> Markup:
    """Its headings, lists and ids. All else is left as it is, since it quotes the user."""

    def cited(found: re.Match[str]) -> str:
        return Markup('<a class="id" href="{}">{}</a>').format(address(found[1]), found[1])

    def item(line: str) -> str:
        said = _wrapped(line.lstrip().removeprefix("- "), _CITED, cited)
        return f'<li class="nested">{said}</li>' if line.startswith(" ") else f"<li>{said}</li>"

    parts = []
    for section in text.split("\n## ")[1:]:  # the first lines tell a model how to read it
        heading, *lines = section.split("\n")
        parts += [f"<h2>{escape(heading)}</h2><ul>", *map(item, filter(None, lines)), "</ul>"]
    return Markup("".join(parts))


def sentence(text: str) -> Markup:
    """Everlog's own words, whose only markup is `code`."""
    return _wrapped(text, re.compile("`([^`\n]+)`"), lambda m: f"<code>{escape(m[1])}</code>")


def _wrapped(text: str, pattern: re.Pattern[str], wrap: Callable[[re.Match[str]], str]) -> Markup:
    parts, at = [], 0
    for found in pattern.finditer(text):
        parts += [escape(text[at : found.start()]), wrap(found)]
        at = found.end()
    return Markup("".join([*parts, escape(text[at:])]))


def _fence(_: Any, tokens: Sequence[Token], i: int, *__: Any) -> str:
    language = (tokens[i].info.split() or [""])[0]
    return f"<pre><code>{code(tokens[i].content, language)}</code></pre>\n"


def _address(token: Token, name: str) -> Markup:
    """Only the web is linked: a relative address would lead into the viewer."""
    address = str(token.attrs[name])
    if _WEB.match(address) and not re.search(PLACEHOLDER, address):
        return _LINK.format(address)
    return Markup('<a class="unlinked" title="{}">').format(address[:300])


def _link(_: Any, tokens: Sequence[Token], i: int, *__: Any) -> str:
    return str(_address(tokens[i], "href"))


def _image(_: Any, tokens: Sequence[Token], i: int, *__: Any) -> str:
    """A link in its place, since loading an image would tell its host that it was read."""
    return f"{_address(tokens[i], 'src')}[image: {escape(tokens[i].content)}]</a>"


def _cell(_: Any, tokens: Sequence[Token], i: int, *__: Any) -> str:
    """Alignment as a class, since the content security policy allows no inline style."""
    side = str(tokens[i].attrs.get("style", "left")).removeprefix("text-align:")
    return f'<{tokens[i].tag} class="{side}">'


def _inline_formula(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, min(state.posMax, state.pos + formulas.LONGEST))
    if not found or ((doubtful := found[2] or found[4]) and not _LATEX.search(doubtful)):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.block = found[found.lastindex or 0], bool(found[2] or found[3])
    state.pos = found.end()
    return True


def _block_formula(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """One between lines of its own, inside which `=` or `-` must not start Markdown."""

    def line(n: int) -> str:
        return state.src[state.bMarks[n] + state.tShift[n] : state.eMarks[n]].strip()

    if not (closing := {"\\[": "\\]", "$$": "$$"}.get(line(first))):
        return False
    last = next((n for n in range(first + 1, min(end, first + 40)) if line(n) == closing), None)
    if last is None:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, state.line = "\n".join(map(line, range(first + 1, last))), last + 1
    return True


def _formula(_: Any, tokens: Sequence[Token], i: int, *__: Any) -> str:
    return str(formulas.render(tokens[i].content, block=tokens[i].block))


def _parser() -> MarkdownIt:
    # A run of brackets takes time in proportion to the nesting that is allowed.
    parser = MarkdownIt("js-default", {"html": False, "maxNesting": 24})
    parser.disable("reference")  # a definition would vanish from the page
    parser.inline.ruler.before("escape", "formula", _inline_formula)
    parser.block.ruler.after("fence", "formula", _block_formula, {"alt": ["paragraph"]})
    rules = {"formula": _formula, "fence": _fence, "link_open": _link, "image": _image}
    for name, rule in (rules | {"th_open": _cell, "td_open": _cell}).items():
        parser.add_render_rule(name, rule)
    return parser


_PARSER = _parser()
