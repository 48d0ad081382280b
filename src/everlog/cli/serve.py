"""The command that opens the viewer."""

import click

from everlog.cli.options import Settings


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="0 is any free one. [default: 7341, or any free one if that is taken]",
)
@click.option("--no-open", is_flag=True, help="Only print the address; start no browser.")
@click.pass_obj
def serve(settings: Settings, port: int | None, no_open: bool) -> None:
    """Look through your memory in a browser, until you press Ctrl-C."""
    from everlog.viewer.server import Server

    with Server(*settings, port=port) as server:
        click.echo(server.url)
        click.echo("The address is private, and works until you press Ctrl-C.", err=True)
        if not no_open:
            server.open_browser()
        server.run()
