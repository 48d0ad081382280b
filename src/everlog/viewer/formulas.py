"""The LaTeX of chat replies as MathML, which browsers draw without a script or a font of ours.

It covers what everyday answers use. A formula with anything else is shown as it was written.
"""

import re
from html.entities import html5

from markupsafe import Markup, escape

from everlog.viewer.masking import PLACEHOLDER

LONGEST = 2000  # characters

_TOKEN = re.compile(
    r"\\(?:text(?:bf|it|rm|tt)?|mathrm|operatorname|mbox|begin|end)\s*\{[^{}]*\}"
    r"|\\[a-zA-Z]+|\\.|\d+(?:\.\d+)?|\S",
    re.DOTALL,
)
# HTML's names for characters are mostly LaTeX's. These are missing there, or mean something else.
_SYMBOLS = {
    "cdot": "⋅", "cdots": "⋯", "ldots": "…", "dots": "…", "vdots": "⋮", "ddots": "⋱", "infty": "∞",
    "to": "→", "neq": "≠", "partial": "∂", "circ": "∘", "implies": "⟹", "exists": "∃", "neg": "¬",
    "land": "∧", "lor": "∨", "iint": "∬", "ast": "∗", "star": "⋆", "|": "‖", "lvert": "|",
    "rvert": "|", "lVert": "‖", "rVert": "‖", "-": "−", "'": "′",
}  # fmt: skip
_FUNCTIONS = """arccos arcsin arctan arg cos cosh cot csc deg det dim exp gcd inf ker lim ln log max
    min mod Pr sec sin sinh sup tan tanh""".split()
_SPACES = {",": 0.17, ":": 0.22, ";": 0.28, " ": 0.28, "!": 0, "quad": 1, "qquad": 2}
_ACCENTS = {"hat": "^", "bar": "¯", "overline": "‾", "vec": "→", "tilde": "~", "dot": "˙"}
_ALPHABETS = {"mathbb": "opf", "mathcal": "scr", "mathfrak": "fr"}
_STYLES = ("mathbf", "boldsymbol", "boxed")
_IGNORED = re.compile(r"[bB]igg?[lr]?|displaystyle|limits|mathit")
_TABLES = {"pmatrix": "()", "bmatrix": "[]", "vmatrix": "||", "cases": "{"}
_ALIGNED = ("matrix", "align", "aligned", "gather", "equation")
_BELOW = re.compile("<m[oi][^>]*>(?:[∑∏⋃⋂]|lim|max|min)</m[oi]>")


class _Unknown(Exception):
    """The formula is broken, or uses something that is not covered."""


def render(source: str, *, block: bool) -> Markup:
    try:
        if re.search(PLACEHOLDER, source):
            raise _Unknown
        body = _Reader(source).row()
    except (_Unknown, RecursionError):
        return Markup('<code class="{}">{}</code>').format("formula" if block else "", source)
    return Markup('<math display="{}">{}</math>').format(
        "block" if block else "inline", Markup(body)
    )


class _Reader:
    def __init__(self, source: str) -> None:
        self._left: list[str] = _TOKEN.findall(source)[::-1]

    def row(self, *ends: str) -> str:
        """All up to one of the `ends`, which is left unread, or else to the formula's end."""
        parts = []
        while self._left and not self._left[-1].startswith(ends):
            parts.append(self._scripted())
        return f"<mrow>{''.join(parts)}</mrow>"

    def _take(self) -> str:
        if not self._left:
            raise _Unknown
        return self._left.pop()

    def _group(self, end: str) -> str:
        inner = self.row(end)
        self._take()
        return inner

    def _scripted(self) -> str:
        base, scripts = self._atom(), {}
        while self._left and self._left[-1] in ("_", "^"):
            side = self._take()
            if side in scripts:
                raise _Unknown
            scripts[side] = self._argument()
        if not scripts:
            return base
        low, high = ("under", "over") if _BELOW.fullmatch(base) else ("sub", "sup")
        tag = f"m{low * ('_' in scripts)}{high * ('^' in scripts)}"
        return f"<{tag}>{base}{scripts.get('_', '')}{scripts.get('^', '')}</{tag}>"

    def _argument(self) -> str:
        r"""Without braces it is one digit, as in `\frac12`."""
        if self._left and len(digits := self._left[-1]) > 1 and digits[0].isdigit():
            self._left[-1:] = [digits[1:], digits[0]]
        return self._atom()

    def _atom(self) -> str:
        token = self._take()
        if token == "{":
            return self._group("}")
        if token in ("}", "&", "_", "^"):
            raise _Unknown
        if token[0].isdigit():
            return f"<mn>{token}</mn>"
        if not token.startswith("\\"):
            return _symbol(_SYMBOLS[token] if token in "-'" else token)
        name, _, words = token[1:].partition("{") if len(token) > 2 else (token[1:], "", "")
        if not words:
            return self._command(name)
        if name.strip() == "begin":
            return self._table(words[:-1].rstrip("*"))
        if name.strip() == "end":
            raise _Unknown
        words = re.sub(r"\\(\W)", r"\1", words[:-1]).replace(" ", "\xa0")
        return f"<mtext>{escape(words)}</mtext>"

    def _command(self, name: str) -> str:
        if name in ("frac", "dfrac", "tfrac"):
            return f"<mfrac>{self._argument()}{self._argument()}</mfrac>"
        if name == "binom":
            pair = f'<mfrac linethickness="0">{self._argument()}{self._argument()}</mfrac>'
            return _fenced(pair, "(", ")")
        if name == "sqrt" and self._left[-1:] == ["["]:
            self._take()
            degree = self._group("]")
            return f"<mroot>{self._argument()}{degree}</mroot>"
        if name == "sqrt":
            return f"<msqrt>{self._argument()}</msqrt>"
        if name == "left":
            return _fenced(opening=self._fence(), inner=self._enclosed(), closing=self._fence())
        if name in _ACCENTS:
            return f'<mover accent="true">{self._argument()}<mo>{_ACCENTS[name]}</mo></mover>'
        if name in _ALPHABETS:
            ending = f"{_ALPHABETS[name]};"
            return re.sub(
                r"(?<=<mi>)[a-zA-Z](?=<)", lambda m: html5[m[0] + ending], self._argument()
            )
        if name in _STYLES:
            return f'<mrow class="{name}">{self._argument()}</mrow>'
        if name in _SPACES:
            return f'<mspace width="{_SPACES[name]}em"></mspace>'
        if name in _FUNCTIONS:
            return f'<mi class="function">{name}</mi>'
        return "<mrow></mrow>" if _IGNORED.fullmatch(name) else _symbol(_character(name))

    def _enclosed(self) -> str:
        r"""Up to `\right`, which `\rightarrow` is not."""
        parts = []
        while self._left[-1:] != ["\\right"]:
            parts.append(self._scripted())
        self._take()
        return "".join(parts)

    def _fence(self) -> str:
        token = self._take()
        return _character(token[1:]) if token.startswith("\\") else token.strip(".")

    def _table(self, name: str) -> str:
        if name not in _TABLES and name not in _ALIGNED:
            raise _Unknown
        cells, end = "", ""
        while not end.startswith("\\end"):
            cells += "</mtr><mtr>" * (end == "\\\\")
            cells += "<mtd>" + self.row("&", "\\\\", "\\end") + "</mtd>"
            end = self._take()
        fences = _TABLES.get(name, "")
        return _fenced(
            f'<mtable class="{name}"><mtr>{cells}</mtr></mtable>', fences[:1], fences[1:]
        )


def _character(name: str) -> str:
    if name in ("{", "}", "%", "$", "&", "#", "_"):
        return name
    if found := _SYMBOLS.get(name) or html5.get(f"{name};"):
        return found
    raise _Unknown


def _symbol(text: str) -> str:
    if text.isalpha() or text in "∞$%|‖":
        return f"<mi>{escape(text)}</mi>"
    return f'<mo stretchy="false">{escape(text)}</mo>'


def _fenced(inner: str, opening: str, closing: str) -> str:
    return f"<mrow><mo>{escape(opening)}</mo>{inner}<mo>{escape(closing)}</mo></mrow>"
