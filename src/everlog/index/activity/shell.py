"""Split a shell command into the programs that it runs. Nothing is expanded or executed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from everlog.text.regex import Regex

_LONGEST = 50_000
_HEREDOC = Regex(r"(?<!<)<<-?[ \t]*\\?(['\"]?)([A-Za-z_]\w*)\1([^\n]*)\n")
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_TOKEN = Regex(
    rf"""(?P<comment>\#[^\n]*)
      | (?P<redirect>[\d&]?>>?(?:&[\d-])?|<<<|<<?)
      | (?P<join>&&|\|\||[;|&()\n])
      | (?P<word>(?:{_QUOTED}|[^\s;&|()<>'"\\]+)+)""",
    re.VERBOSE | re.DOTALL,
)
_PART = Regex(_QUOTED, re.DOTALL)
# A heredoc's body is set aside, and its number stands in its place.
_BODY = Regex(r"(?:\$\(\s*cat\s*)?<<\0(\d+)\0\s*\)?")
_PREFIX = Regex(
    r"\w+=.*|[!{}]|do|then|else|if|while|until|time|sudo|env|nice|command|exec|g?timeout|\d+[sm]?",
    re.DOTALL,
)
_SHELLS = ("bash", "sh", "zsh")


class Program(NamedTuple):
    words: list[str]  # unquoted; the first is the program's name, without its folder
    after: str  # the operator that leads to it: "&&", "|", ";" and so on
    stdin: str  # a heredoc
    outputs: list[str]  # files that it is redirected into

    @property
    def git(self) -> list[str]:
        """The subcommand and its arguments, if this is git."""
        if self.words[0] != "git":
            return []
        rest = self.words[1:]
        while rest and rest[0].startswith("-"):
            rest = rest[2 if rest[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :]
        return rest


def programs(command: str) -> list[Program]:
    found: list[Program] = []
    for program in _split(*_without_heredocs(command[:_LONGEST].replace("\0", ""))):
        match program.words:
            case [shell, "-c" | "-lc", script, *_] if shell in _SHELLS:
                found += programs(script)
            case _:
                found.append(program)
    return found


def _without_heredocs(command: str) -> tuple[str, list[str]]:
    bodies: list[str] = []
    kept, at = "", 0
    while opening := _HEREDOC.search(command, at):
        closing = re.compile(rf"^\t*{opening[2]}(?=\)|$)", re.M).search(command, opening.end())
        if not closing:
            break
        kept += f"{command[at : opening.start()]}<<\0{len(bodies)}\0{opening[3]}"
        bodies.append(command[opening.end() : closing.start()].removesuffix("\n"))
        at = closing.end()
    return (kept + command[at:]).replace("\\\n", " "), bodies


def _split(command: str, bodies: list[str]) -> Iterator[Program]:
    words: list[str] = []
    outputs: list[str] = []
    after = stdin = redirect = ""
    for token in _TOKEN.finditer(f"{command}\n"):
        text = token[0]
        if token.lastgroup == "join":
            # What follows a `$(…)` is the rest of a word or of a command, not a new one.
            if words and after != ")":
                yield Program([words[0].rpartition("/")[2], *words[1:]], after, stdin, outputs)
            if words or after in ("", ")"):
                after = text
            words, outputs, stdin, redirect = [], [], "", ""
        elif token.lastgroup == "redirect":
            redirect = "" if ">&" in text else text
        elif token.lastgroup == "word":
            word = _PART.sub(_unquoted, text)
            if redirect == "<<" and (body := _BODY.match(f"<<{word}")):
                stdin = bodies[int(body[1])]
            elif ">" in redirect and not word.startswith("/dev/"):
                outputs.append(word)
            elif not redirect and (words or not _PREFIX.fullmatch(word)):
                words.append(_BODY.sub(lambda body: bodies[int(body[1])], word))
            redirect = ""


def _unquoted(part: re.Match[str]) -> str:
    text = part[0]
    if text[0] == '"':
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    return text[1:-1] if text[0] == "'" else text[1:]
