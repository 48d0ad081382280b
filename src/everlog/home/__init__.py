"""An open home: its archive and its index, and the transactions that read and write them."""

from everlog.home.home import Home

__all__ = ["Home"]
