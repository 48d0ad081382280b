"""The group of all commands, and the boundary at which an error becomes one sentence."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from everlog import paths
from everlog.cli.options import Settings
from everlog.display import harmless
from everlog.errors import Error, NotFound

# The commands of each module, by job. Only the module that is called gets imported.
_COMMANDS = {
    "keep": "ingest sync embed restore export rebuild reparse",
    "find": "recall search commands show sessions timeline stats",
    "organise": "label tokens",
    "connect": "setup uninstall doctor mcp hook serve",
    "reconstruct": "replay history commits episodes status",
    "briefing": "now mark note brief decisions facts remember",
    "resume": "resume",
    "curation": "curate",
    "trust": "verify forget secrets backup",
}
_MODULES = {name: module for module, names in _COMMANDS.items() for name in names.split()}
_HEADINGS = {"resume": "Resume", "briefing": "Continue", "curation": "With a language model"}


class _ByJob(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return getattr(import_module(f"everlog.cli.{_MODULES[cmd_name]}"), cmd_name, None)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            near = get_close_matches(args[0], _MODULES, 1)
            hint = f"did you mean {near[0]!r}?" if near else "`everlog --help` lists them."
            ctx.fail(f"There is no command {args[0]!r}; {hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for module, names in _COMMANDS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names.split()))
            with formatter.section(_HEADINGS.get(module, module.capitalize())):
                formatter.write_dl([(f"{c.name:9}", c.get_short_help_str(70)) for c in commands])


@click.group(cls=_ByJob, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--home",
    metavar="DIR",
    help="The memory's folder. [default: $EVERLOG_HOME, or your data folder]",
)
@click.option("--user", metavar="ID", help="Use the memory of this user of an app.")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Berlin. [default: this machine's]")
@click.version_option(package_name="everlog")
@click.pass_context
def everlog(ctx: click.Context, home: str | None, user: str | None, timezone: str | None) -> None:
    """Keep every word of your AI conversations, and find it again.

    \b
      everlog sync
      everlog recall "that webhook fix from last Tuesday night"
    """
    if user is not None:
        folder = paths.user_home(paths.find_home(home), user)
        if not (folder / paths.USER_ID).exists():
            raise NotFound(f"No user {user!r} has stored anything in {paths.find_home(home)}.")
        home = str(folder)
    ctx.obj = Settings(home, timezone)


def main() -> NoReturn:
    # Nothing here multiplies matrices, and starting BLAS's threads takes longer than a recall.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        sys.exit(everlog.main(prog_name="everlog", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        sys.exit(0)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("Interrupted; run the command again to carry on.", 130)
    except Error as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error}.", 1)
    except Exception as error:  # the last boundary: a bug, which still gets one sentence
        if os.environ.get("EVERLOG_DEBUG"):
            raise
        _fail(f"Unexpected {error!r}; set EVERLOG_DEBUG=1 for a traceback to report.", 70)


def _fail(message: str, code: int) -> NoReturn:
    click.echo(f"everlog: {harmless(message)}", err=True)
    sys.exit(code)
