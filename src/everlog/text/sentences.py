"""Split prose into sentences, in English and Japanese."""

import re
from collections.abc import Iterator

from everlog.text.regex import Regex

_LINE = Regex(r"(?:[^\S\r\n]*(?:(?:[-*>#]+|\d{1,2}[.)])[ \t]+|・))?([^\r\n]+)")
_END = Regex(
    r"""\.(?<!\b[DM]r\.)(?<!\b(?:Ms|St|vs)\.)(?<!\bMrs\.)(?<!\.[a-zA-Z]\.)  # no abbreviation,
        (?:(?<!\s[A-Z]\.)|(?=\ (?:I|We|My|The|It)\b))  # no initial,
        (?<!:\ 1\.)(?!(?<=\ \d\.)\ [a-z])  # and no number of a list within a line
        \.*["”')]*(?=\s|$)
    | [?!]+["”')]*(?=\s|$) | (?<=\w)\.{2,}(?!/) | [。！？]+""",
    re.VERBOSE,
)
_QUOTED = r'"[^"\n]{1,600}"|“[^”\n]{1,600}”|`[^`\n]{1,300}`|「[^」\n]{1,300}」'
_TERMINAL = tuple("⏺⎿❯•✓✗●$+@│├└")
_TRACE = Regex(r'\w:\d+:|^File "|^at \S+ \(|^Traceback|^\[?\d[\d/:-]{7}')


def split(text: str) -> list[str]:
    """The sentences of a text, without bullets and with their white space collapsed."""
    return [" ".join(text[start:end].split()) for start, end in spans(text)]


def spans(text: str, *, at_pauses: bool = False) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends. A line break ends one; a stop in a quote does not.

    People also type "..." as a pause within a sentence. `at_pauses` splits there too.
    """
    text = unquoted(text).replace("\ufeff", " ")
    for line in _LINE.finditer(text):
        start, last = line.span(1)
        stops = _END.finditer(text, start, last)
        for end in [*(stop.end() for stop in stops if at_pauses or ".." not in stop[0]), last]:
            if sentence := text[start:end].strip():
                start = text.index(sentence, start)
                yield start, start + len(sentence)
            start = end


def unquoted(text: str) -> str:
    """Overwrite what stands in quotes, so that it gives no cue. Every offset stays the same."""
    if any(mark in text for mark in '"“`「'):
        text = re.sub(_QUOTED, lambda found: f'"{"_" * (len(found[0]) - 2)}"', text)
    return text.replace("’", "'").replace("\xa0", " ")


def without_code_blocks(text: str) -> str:
    return "\n".join(text.split("```")[::2])


def own_words(prompt: str, end: int = 600) -> str:
    """The two ends of a prompt's prose. What stands deep inside a long one was pasted."""
    prose = without_code_blocks(prompt)
    return prose if len(prose) <= 2 * end else f"{prose[:end]}\n{prose[-end:]}"


def is_question(sentence: str) -> bool:
    return sentence.rstrip().endswith(("?", "？"))


def is_output(sentence: str) -> bool:
    """Whether it looks like a line from a terminal, a log or a stack trace."""
    return sentence.startswith(_TERMINAL) or bool(_TRACE.search(sentence))
