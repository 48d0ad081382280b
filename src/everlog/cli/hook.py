"""The command that clients call. `everlog.__main__` serves its usual spellings without click."""

import click

from everlog.cli.options import Settings


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("client", default="")
@click.pass_obj
def hook(settings: Settings, client: str) -> None:
    """Answer a client's hook event, given as JSON on standard input.

    CLIENT is claude-code, codex, gemini-cli or cursor. The exit status is always 0.
    """
    from everlog.hooks import entry

    entry.main(settings.home, client)
