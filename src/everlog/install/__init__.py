"""Add Everlog to the clients' own settings, and remove it again. See docs/clients.md."""

from everlog.install.connections import Connection, connect, disconnect

__all__ = ["Connection", "connect", "disconnect"]
