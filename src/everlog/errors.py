"""Errors that a user can act on: one sentence each, with a stable exit code."""


class Error(Exception):
    """Base of every error that Everlog raises on purpose."""

    exit_code = 1


class BadInput(Error, ValueError):
    """An argument, setting or file that cannot be used as given."""

    exit_code = 2


class NotFound(Error, LookupError):
    """A record, session or path that does not exist."""

    exit_code = 3


class ModelUnavailable(Error):
    """A model that cannot be fetched, converted or loaded. Words still work."""

    exit_code = 4


class StorageFailed(Error):
    """The home could not be read or written: a full disk, missing permissions, a broken index."""

    exit_code = 10


class ArchiveDamaged(Error):
    """Stored bytes that do not match their checksum, or are missing."""

    exit_code = 11


class ArchiveTooNew(Error):
    """An archive written in a later format. It is left untouched."""

    exit_code = 12
