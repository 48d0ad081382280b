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
