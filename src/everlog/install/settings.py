"""One of a client's settings files: read as its user saved it, and written back the same way."""

import os
import stat
from collections.abc import Collection
from pathlib import Path
from typing import Any

from everlog import disk
from everlog.errors import BadInput
from everlog.install import jsonc, toml
from everlog.install.jsonc import Keys
from everlog.sources.wiring import BYTE_ORDER_MARK, COMMAS, COMMENTS

_BOM = "\ufeff"


class Settings:
    def __init__(self, path: Path, accepted: Collection[str], source: Path | None = None) -> None:
        """`accepted` names what the client reads besides plain JSON. `source` stands in for it."""
        self.path, self._accepted = path, accepted
        self._syntax = toml if path.suffix == ".toml" else jsonc
        try:
            self._saved = (source or path).read_bytes() if (source or path).exists() else None
            text = (self._saved or b"").decode()
            self._mark = _BOM if text.startswith(_BOM) else ""
            self._crlf = 0 < text.count("\r\n") == text.count("\n")
            text = text.removeprefix(_BOM).replace("\r\n" if self._crlf else "\n", "\n")
            self._text = jsonc.begun(text) if self._syntax is jsonc else text
            lenient = self._syntax is toml or COMMAS in accepted
            self._data = (self._syntax.loads if lenient else jsonc.strict)(self._text)
        except OSError as error:
            raise self.refusal(f"could not be read ({error.strerror})") from error
        except UnicodeError as error:
            raise self.refusal("is not saved as UTF-8") from error
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"does not parse ({error})") from error

    @property
    def backup(self) -> Path:
        return self.path.with_name(f"{self.path.name}.before-everlog")

    def content(self) -> bytes:
        return (self._mark + self._text.replace("\n", "\r\n" if self._crlf else "\n")).encode()

    def unaccepted(self) -> list[str]:
        """What the file holds that keeps its client from reading it."""
        held = {
            BYTE_ORDER_MARK: self._mark,
            COMMENTS: self._syntax is jsonc and jsonc.has_comments(self._text),
        }
        return [name for name, found in held.items() if found and name not in self._accepted]

    def get(self, *keys: str | int, kind: type = object) -> Any:
        """The value there, or None. A value of another kind cannot be merged into."""
        value = self._data
        for depth, key in enumerate(keys):
            self._expect(value, list if isinstance(key, int) else dict, keys[:depth])
            if (value := value[key] if isinstance(key, int) else value.get(key)) is None:
                return None
        self._expect(value, kind, keys)
        return value

    def is_blank(self, keys: Keys) -> bool:
        """Whether an object or list holds nothing, not even a comment."""
        if self.get(*keys) not in ({}, []):
            return False
        return self._syntax is toml or jsonc.source(self._text, keys) in ("{}", "[]")

    def put(self, keys: Keys, value: Any) -> None:
        self._edited(self._syntax.put(self._text, keys, value))

    def delete(self, keys: Keys) -> None:
        self._edited(self._syntax.delete(self._text, keys))

    def back_up(self) -> None:
        if self._saved is not None:
            self._write(self.backup, self._saved, 0o600)

    def check_writable(self) -> None:
        if self.path.exists() and not (os.access(self.path, os.W_OK) and self._mode() & 0o200):
            raise self.refusal("is read-only")

    def save(self, content: bytes | None = None) -> None:
        """A link stays a link, as for settings that are kept in a repository."""
        self._write(
            self.path.resolve(), self.content() if content is None else content, self._mode()
        )

    def refusal(self, reason: str) -> BadInput:
        return BadInput(f"{self.path} {reason}, so it was left alone.")

    def _mode(self) -> int:
        return stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else 0o600

    def _write(self, path: Path, content: bytes, mode: int) -> None:
        try:
            disk.replace(path, content)
            path.chmod(mode)
        except OSError as error:
            raise self.refusal(f"could not be written ({error.strerror})") from error

    def _edited(self, text: str) -> None:
        try:
            self._text, self._data = text, self._syntax.loads(text)
        except ValueError as error:
            raise self.refusal("has a layout that Everlog cannot edit safely") from error

    def _expect(self, value: object, kind: type, keys: Keys) -> None:
        if not isinstance(value, kind):
            place = f"`{'.'.join(map(str, keys))}`" if keys else "its top"
            raise self.refusal(f"has no {'list' if kind is list else 'object'} at {place}")
