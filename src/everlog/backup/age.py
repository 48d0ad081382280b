"""The outer layer of a backup: the age format, through pyrage."""

import io
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyrage  # type: ignore[import-untyped]

from everlog.errors import ArchiveDamaged, BadInput

# pyrage streams for keys, but takes a passphrase only with the whole content in memory.
LARGEST_WITH_PASSPHRASE = 1 << 30
_MAGIC = b"age-encryption.org/v1\n"

Encrypt = Callable[[Iterator[bytes], IO[bytes]], None]


def encryptor(recipients: Sequence[str], passphrase: str | None) -> Encrypt:
    """A function that writes chunks to a file. Bad keys are refused here, before any work."""
    if recipients and passphrase is not None:
        raise BadInput("A backup takes recipients or a passphrase, not both.")
    if recipients:
        return partial(_for_keys, [_recipient(text.strip()) for text in recipients])
    if passphrase == "":
        raise BadInput("The passphrase is empty.")
    if passphrase:
        return partial(_for_passphrase, passphrase)
    return lambda chunks, out: out.writelines(chunks)


@contextmanager
def opened(
    file: Path, identity: Path | None, passphrase: str | None, scratch: Path
) -> Iterator[IO[bytes]]:
    """The file's content, decrypted if it is encrypted."""
    with file.open("rb") as raw, tempfile.TemporaryFile(dir=scratch) as plain:
        encrypted = raw.readline(len(_MAGIC)) == _MAGIC
        by_passphrase = raw.readline(200).startswith(b"-> scrypt ")
        raw.seek(0)
        if not encrypted:
            yield raw
            return
        if not (passphrase if by_passphrase else identity):
            needed = "--passphrase" if by_passphrase else "--identity and your key file"
            raise BadInput(f"{file} is encrypted; open it with {needed}.")
        try:
            if by_passphrase:
                _check_size(file.stat().st_size, "decrypt it with `age -d` first")
                plain.write(pyrage.passphrase.decrypt(raw.read(), passphrase))
            elif identity:
                pyrage.decrypt_io(raw, plain, _identities(identity))
        except pyrage.DecryptError as error:
            secret = "passphrase" if by_passphrase else "key"
            raise BadInput(f"That {secret} does not open {file}, or it is damaged.") from error
        except OSError as error:
            raise ArchiveDamaged(f"{file} could not be decrypted to its end: {error}.") from error
        plain.seek(0)
        yield plain


class _Chunks(io.RawIOBase):
    """Chunks as a file to read from."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        while not (data := self._current.read(size)):
            if (chunk := next(self._chunks, None)) is None:
                break
            self._current = io.BytesIO(chunk)
        return data


def _for_keys(keys: list[Any], chunks: Iterator[bytes], out: IO[bytes]) -> None:
    try:
        pyrage.encrypt_io(_Chunks(chunks), out, keys)
    except pyrage.EncryptError as error:
        raise OSError(error) from error


def _for_passphrase(passphrase: str, chunks: Iterator[bytes], out: IO[bytes]) -> None:
    whole = io.BytesIO()
    for chunk in chunks:
        whole.write(chunk)
        _check_size(whole.tell(), "use --recipient, which has no limit")
    out.write(pyrage.passphrase.encrypt(whole.getvalue(), passphrase))


def _check_size(size: int, advice: str) -> None:
    if size > LARGEST_WITH_PASSPHRASE:
        limit = LARGEST_WITH_PASSPHRASE >> 30
        raise BadInput(f"A passphrase serves backups of up to {limit} GB; {advice}.")


def _recipient(text: str) -> Any:
    kind = pyrage.ssh if text.startswith("ssh-") else pyrage.x25519
    try:
        return kind.Recipient.from_str(text)
    except pyrage.RecipientError as error:
        # Never quoted: it may be a private key, given by mistake.
        raise BadInput("A recipient must be a public key: age1… or ssh-….") from error


def _identities(path: Path) -> list[Any]:
    try:
        text = path.read_text("utf-8-sig")
        if text.startswith("-----BEGIN"):
            return [pyrage.ssh.Identity.from_buffer(text.encode())]
        lines = [line.strip() for line in text.splitlines()]
        return [pyrage.x25519.Identity.from_str(line) for line in lines if line and line[0] != "#"]
    except OSError as error:
        raise BadInput(f"{path} could not be read: {error.strerror}.") from error
    except (pyrage.IdentityError, UnicodeError) as error:
        raise BadInput(f"{path} is not an unencrypted age or SSH private key in UTF-8.") from error
