"""The entry point of the `everlog` command."""

import atexit
import gc
import sys


def main() -> None:
    # A hook runs on every prompt and must exit 0, so it bypasses the command-line framework.
    match sys.argv[1:]:
        case ["hook", client] if not client.startswith("-"):
            _hook(None, client)
        case ["--home", home, "hook", client] if not client.startswith("-"):
            _hook(home, client)

    # Most commands are over in a blink, of which collecting garbage would take a tenth.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from everlog import cli

    cli.main()


def _hook(home: str | None, client: str) -> None:
    from everlog.hooks import entry

    entry.main(home, client)


if __name__ == "__main__":
    main()
