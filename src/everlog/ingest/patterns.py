"""Read one entry of `exclude` in config.toml: a folder, a name, a remote or a pattern."""

import glob
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath

from everlog.errors import BadInput
from everlog.sources import fields

Parts = tuple[str, ...]

_QUOTES = "\"'`“”‘’"
_HOME = re.compile(
    r"(?:~|\$(?:env:)?(?:HOME|USERPROFILE)|\$\{(?:env:)?(?:HOME|USERPROFILE)\}"
    r"|%(?:HOME|USERPROFILE|(?:HOMEDRIVE%%)?HOMEPATH)%)(?=[/\\]|$)",
    re.IGNORECASE,
)
_URL = re.compile(r"[\w+]{2,}://|[^/\\:]+[@.][^/\\:]+:")
_WEB_PAGE = re.compile(r"^([^/]+/[^/]+/.+?)/(?:-/)?(?:tree|blob)/.*")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_SHELL_ESCAPE = re.compile(r"\\([ ()&',\[\]])")
_MOUNTED_DRIVE = re.compile(r"^/(?:mnt/|cygdrive/)?([a-zA-Z])/")
_WILDCARD = re.compile(r"\[[^\]]+\]|[*?]")
_MOST_ALTERNATIVES = 256
# What no folder would match, unless one has this very name.
_MISTAKES = {
    r"[\x00-\x1f]": "has a control character; put a path with backslashes in single quotes",
    r"\$[A-Za-z_{(]|%[A-Za-z_][\w()]+%": "has a variable, which hooks may not see; spell it out",
    r"^~[^/]*(?:/|$)": "starts with the home of an unknown user; your own is ~/",
    r"[,;|\s](?:~/|[A-Za-z]:/)|[,;|]\s*/|\S /\w": "has several paths; give each its own quotes",
    r"^!": "is an exception, and there are none; list only what to exclude",
    r"^\^|\||\.[*+]\$$": "is a regular expression; write a pattern such as ~/clients/*",
}


class Pattern:
    """Raises BadInput for an entry that could never match."""

    def __init__(self, entry: str) -> None:
        self.entry = entry
        readings = [r for text in _alternatives(entry) for r in _readings(entry, text)]
        self._paths = [text for text in dict.fromkeys(readings) if Path(text).is_absolute()]
        # Clients write a folder with its links resolved, and the user may not have.
        readings += [os.path.realpath(path) for path in (*self._paths, *self.on_disk())]
        self._patterns = {_pattern(text) for text in readings}
        self._slugs = {text for pattern in self._patterns for text in _slug_globs(pattern)}

    def on_disk(self) -> list[str]:
        """The existing folders that the entry gives the whole path of. `**` is not searched."""
        found = [name for path in self._paths for name in (path, *glob.glob(path))]  # noqa: PTH207
        return [name for name in dict.fromkeys(found) if os.path.isdir(name)]  # noqa: PTH112

    def matches(self, place: str) -> bool:
        """Whether a folder or a remote is, or lies below, one that the entry stands for."""
        parts = _parts(place)
        return any(_starts_with(parts, pattern) for pattern in self._patterns)

    def matches_slug(self, name: str) -> bool:
        """The same for a path that a client has made into one name, as in `-home-me-shop`."""
        slug = _slug(name.replace("*", "-"))
        return any(fnmatchcase(slug, text) for text in self._slugs)


def _alternatives(entry: str) -> list[str]:
    """The entry without stray marks around it, and with each choice that its braces offer."""
    text = _visible(entry).rstrip().lstrip(" \xa0\u3000")
    # A quote at one end may be a slip, or part of the name.
    found = list(dict.fromkeys([text.strip(f"{_QUOTES} "), text])) if text else []
    for text in found:
        if len(found) > _MOST_ALTERNATIVES:
            raise _refusal(entry, f"has over {_MOST_ALTERNATIVES} alternatives; use *")
        if braces := _BRACES.search(text):
            before, after = text[: braces.start()], text[braces.end() :]
            choices = (before + choice.strip() + after for choice in braces[1].split(","))
            found += [choice for choice in choices if choice not in found]
    return [text for text in found if text]


def _readings(entry: str, text: str) -> Iterator[str]:
    """Each path that the text may mean, with forward slashes."""
    text = fields.local_path(text) or text
    if _URL.match(text):
        address = fields.remote(f"{text.rstrip('/')}/*") or text
        text = _WEB_PAGE.sub(r"\1", address.removesuffix("/*"))
    for spelling in dict.fromkeys([text, _SHELL_ESCAPE.sub(r"\1", text)]):
        if home := _HOME.match(spelling):
            spelling = str(Path.home()) + spelling[home.end() :]
        path = os.path.expanduser(_slashed(spelling))  # noqa: PTH111 - pathlib raises instead
        if text[0] not in _QUOTES and not _BRACES.search(text):  # else its alternatives are checked
            _check(entry, path)
        yield from (path, path.removesuffix(".git") or path, _MOUNTED_DRIVE.sub(r"\1:/", path))


def _check(entry: str, path: str) -> None:
    if _is_rooted(path) and os.path.lexists(path):
        return
    if path.split("/")[0] == "." or posixpath.normpath(path).split("/")[0] in (".", ".."):
        raise _refusal(entry, "is a relative path; start it with ~ or /, or give only a name")
    own = path.removeprefix(_slashed(str(Path.home())))
    for mistake, reason in _MISTAKES.items():
        if re.search(mistake, own):
            raise _refusal(entry, reason)


def _refusal(entry: str, reason: str) -> BadInput:
    return BadInput(
        f"Nothing is captured until `exclude` in config.toml is corrected: {entry!r} {reason}."
    )


def _pattern(path: str) -> Parts:
    parts = _parts(path)
    # `folder/*` takes the folder too, since a session that began there can read all below it.
    while parts and parts[-1] in ("*", "**"):
        parts = parts[:-1]
    return parts if _is_rooted(path) else ("**", *parts)


def _starts_with(parts: Parts, pattern: Parts) -> bool:
    if not pattern:
        return True
    first, rest = pattern[0], pattern[1:]
    if first == "**":
        return any(_starts_with(parts[n:], rest) for n in range(len(parts) + 1))
    if not parts or not (parts[0] == first or fnmatchcase(parts[0], first)):
        return False
    return _starts_with(parts[1:], rest)


def _parts(path: str) -> Parts:
    """The names in a path, however its case and accents are written. The root's name is empty."""
    path = unicodedata.normalize("NFC", _visible(_slashed(path)).casefold())
    root = ("",) if path.startswith("/") else ()
    return (*root, *filter(None, map(str.strip, posixpath.normpath(path).split("/"))))


def _slug_globs(pattern: Parts) -> Iterator[str]:
    """An accent leaves its letter in a slug only where the two are separate characters."""
    text = _WILDCARD.sub("*", "/".join(pattern).removeprefix("**"))
    for spelling in (text, unicodedata.normalize("NFD", text)):
        yield f"*{_slug(spelling).replace('-**-', '-*')}*"


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9*]+", "-", f"-{text.casefold()}-")


def _visible(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c) != "Cf")


def _slashed(path: str) -> str:
    return path.replace("\\", "/").removeprefix("//?/")


def _is_rooted(path: str) -> bool:
    return bool(PureWindowsPath(path).root)
