"""The `everlog` command."""

import io
import os
import sys
from typing import NoReturn

import click

from everlog.cli import find, keep, render
from everlog.cli.options import Settings
from everlog.errors import Error

_JOBS = {"Keep": keep.COMMANDS, "Find": find.COMMANDS}


class _ByJob(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, commands in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(f"{c.name:8}", c.get_short_help_str(70)) for c in commands])


@click.group(
    cls=_ByJob,
    commands=[command for commands in _JOBS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--home",
    metavar="DIR",
    help="The memory's folder. [default: $EVERLOG_HOME, or your data folder]",
)
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Berlin. [default: this machine's]")
@click.version_option(package_name="everlog")
@click.pass_context
def everlog(ctx: click.Context, home: str | None, timezone: str | None) -> None:
    """Keep every word of your AI conversations, and find it again.

    \b
      everlog sync
      everlog recall "that webhook fix from last Tuesday night"
    """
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
    click.echo(f"everlog: {render.harmless(message)}", err=True)
    sys.exit(code)
