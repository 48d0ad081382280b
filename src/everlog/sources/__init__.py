"""One adapter for each client: a pure function from archived lines to records.

`registry` lists the adapters. Hooks import `client_syntax`, `client_folders` and `context_usage`
on every prompt, so those need only the standard library, and `ADAPTERS` is imported on first use.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from everlog.sources.registry import ADAPTERS as ADAPTERS
else:

    def __getattr__(name: str) -> Any:
        if name != "ADAPTERS":
            raise AttributeError(name)
        from everlog.sources.registry import ADAPTERS

        return ADAPTERS
