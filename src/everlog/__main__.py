"""The entry point of the `everlog` command."""

import atexit
import gc
import sys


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

    cli.main()


def _are_names(*words: str) -> bool:
    return not any(word.startswith("-") for word in words)


def _hook(home: str | None, client: str, event: list[str], *, plugin: bool = False) -> None:
    from everlog.hooks import entry

    entry.main(home, client, *event[:1], plugin=plugin)


if __name__ == "__main__":
    main()
