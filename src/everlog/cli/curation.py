"""The `curate` command, and the offer of a language model that `setup` makes."""

from datetime import tzinfo
from typing import TYPE_CHECKING

import click

from everlog import config
from everlog.cli import options, render
from everlog.display import count, rounded

if TYPE_CHECKING:
    from everlog import Memory
    from everlog.curation.api import Curation


def _lines(done: "Curation", _: tzinfo) -> render.Lines:
    if done.requests:
        yield (
            f"Curated {count(done.sessions, 'session')} in {count(done.requests, 'request')}: "
            f"{count(done.stored, 'item')} stored, {len(done.dropped):,} dropped for want of proof."
        )
    yield from render.summary(_backlog(done), done.notices)


def _backlog(done: "Curation") -> str:
    if not done.waiting:
        return "No finished session is waiting."
    return (
        f"Waiting: {count(done.waiting, 'finished session')}, about {rounded(done.tokens)} tokens."
    )


@click.command()
@click.option("--project", metavar="NAME", help="A project's name or folder.")
@click.option("--session", metavar="ID", help="A session's id, or the start of it.")
@options.number("--limit", help="At most N sessions; 0 only says what is waiting.")
@click.option("--again", is_flag=True, help="Also the sessions whose reply could not be read.")
@options.prints(_lines)
def curate(
    memory: "Memory", project: str | None, session: str | None, limit: int | None, again: bool
) -> "Curation":
    """Have the optional language model read finished sessions, newest first."""
    with render.progress("Curating") as progress:
        return memory.curate(project, session, limit=limit, again=again, progress=progress)


def offer(memory: "Memory", *, ask: bool) -> list[str]:
    """Offer a language model, unless one is set up. Only an answer turns it on. Gives notices."""
    from everlog.install import language_model

    if language_model.is_chosen(memory.home):
        return []
    if not ask:
        return ["No language model is set up; `setup` without --yes offers one at a terminal."]
    cap = config.load(memory.home).llm.daily_tokens
    click.echo(
        "\nOptional: a language model can read each finished session once, and note its outcome,\n"
        "decisions, rules and what is left. It is sent your prompts, the assistant's answers,\n"
        "the plans and calls that you responded to, and standing facts, of every assistant and\n"
        "project. Likely secrets are masked, and tool output is not sent.\n"
        f"{_backlog(memory.curate(limit=0))} It uses at most {cap:,} tokens a day.",
        err=True,
    )
    if not options.confirmed("Turn that on?"):
        return []
    if language_model.has_claude_code() and options.confirmed(
        "Use Claude Code without tools? The text goes to its provider, on your plan or key."
    ):
        language_model.use_claude_code(memory.home)
    elif endpoint := _ask_for_endpoint(language_model.OLLAMA):
        language_model.use_endpoint(memory.home, *endpoint)
    else:
        return ["No language model was set up."]
    return ["Past sessions are curated in the background; `everlog curate` does it now."]


def _ask_for_endpoint(default: str) -> tuple[str, str] | None:
    try:
        url = click.prompt("The address of an OpenAI-compatible endpoint", default, err=True)
        model = click.prompt(
            "The model's name there (empty to cancel)", "", show_default=False, err=True
        )
    except click.Abort:
        click.echo(err=True)
        return None
    return (url.strip(), model.strip()) if model.strip() else None
