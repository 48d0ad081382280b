"""The `everlog` command."""

from everlog.cli.app import everlog, main

__all__ = ["everlog", "main"]
