"""The entry point of the `everlog` command."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    # A hook runs on every prompt and must exit 0, so it bypasses the command-line framework.
    match sys.argv[1:]:
        case ["hook", client, *event] if _are_names(client, *event):
            _hook(None, client, event)
        case ["hook", client, "--plugin"] if _are_names(client):
            _hook(None, client, [], plugin=True)
        case ["--home", home, "hook", client, *event] if _are_names(client, *event):
            _hook(home, client, event)

    # Most commands are over in a blink, of which collecting garbage would take a tenth.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from everlog import cli

    try:
        cli.main()
    except SystemExit as end:
        match sys.argv[1:]:
            case ["recall", *_] | ["--home", _, "recall", *_] if not end.code:
                _leave_at_once()
        raise


def _leave_at_once() -> None:
    """The home is closed, and taking the interpreter apart would only make the user wait."""
    import threading

    if threading.active_count() == 1:
        atexit._run_exitfuncs()
        with suppress(OSError):  # the ordinary exit reports that
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(0)


def _are_names(*words: str) -> bool:
    return not any(word.startswith("-") for word in words)


def _hook(home: str | None, client: str, event: list[str], *, plugin: bool = False) -> None:
    from everlog.hooks import entry

    entry.main(home, client, *event[:1], plugin=plugin)


if __name__ == "__main__":
    main()
