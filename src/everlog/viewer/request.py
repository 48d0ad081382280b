"""One request: its values, and the way from a template to a safe page."""

import re
from collections.abc import Mapping
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup, escape
from starlette.responses import HTMLResponse, RedirectResponse, Response

from everlog import Filters, Memory, display, secrets, thread
from everlog.episodes.episodes import gist
from everlog.errors import BadInput
from everlog.folders import full_path
from everlog.records import is_undated
from everlog.sources import artifacts
from everlog.text import excerpts
from everlog.viewer import gists, listing, markup, masking, matches, wording
from everlog.when import Window


class PageRequest:
    def __init__(
        self, memory: Memory, path: str, values: Mapping[str, str], parts: Mapping[str, str]
    ) -> None:
        """`values` come from the query or the form, and `parts` from the path."""
        self.memory, self.path, self.values = memory, path, values
        self.id = parts.get("id", "")
        self.project, self.client = self.get("project") or None, self.get("client") or None
        self.filters: Filters = {"project": self.project, "client": self.client}

    def get(self, name: str) -> str:
        return self.values.get(name, "").strip()

    def number(self, name: str, default: int = 0) -> int:
        if not re.fullmatch(r"[0-9]{0,9}", given := self.get(name)):
            raise BadInput(f"The {name} must be a whole number of up to nine digits.")
        return int(given or default)

    def here(self, **changes: object) -> Markup:
        """This page's address, with some values changed."""
        return link(self.path, **{**self.values, **changes})

    def to(self, where: str, /, **values: object) -> Markup:
        """Another page's address, under the same filters."""
        return link(where, **{**self.filters, **values})

    @cached_property
    def choices(self) -> tuple[dict[str, str], list[str]]:
        found = self.memory.choices()
        return wording.project_names(found.names), found.clients

    @cached_property
    def root(self) -> str | None:
        """The project as the lists offer it, although the address may give its name."""
        named = (root for root, name in self.choices[0].items() if name == self.project)
        return next(named, self.project)

    @cached_property
    def sought(self) -> matches.Sought:
        return matches.Sought.of(self.get("q"), exact=bool(self.get("exact")))

    def undated(self, id: str) -> bool:
        return is_undated(self.memory.show(id, context=0).record)

    def render(self, template: str, status: int = 200, /, **values: Any) -> Response:
        values["pending"] = self.memory.take_notices()
        return _render(template, status, request=self, zone=self.memory.zone, **values)

    def redirect(self, address: Markup) -> Response:
        return RedirectResponse(address.unescape(), 303)


def link(where: str, /, **values: object) -> Markup:
    """As markup, since an address that was masked would lead nowhere."""
    query = urlencode({name: value for name, value in values.items() if value}, safe="/")
    return escape(display.joined("?", quote(where), query))


@jinja2.pass_context
def _link(context: Context, where: str, /, **values: object) -> Markup:
    """Every link that a template makes, so that none can drop the filters by omission."""
    request: PageRequest | None = context.get("request")
    return request.to(where, **values) if request else link(where, **values)


def failure(status: int, message: str) -> Response:
    return _render("failure.html", status, request=None, pending=[], code=status, message=message)


def _render(template: str, status: int, /, **values: Any) -> Response:
    return HTMLResponse(masking.finish(_TEMPLATES.get_template(template).render(values)), status)


@jinja2.pass_context  # which also keeps Jinja from applying it to a template's own text
def _masked(_: Context, value: object) -> object:
    """Every string that a template prints, so that no page can leak a secret by omission."""
    return masking.mask(value) if type(value) is str else value


@jinja2.pass_context
def _local(context: Context, value: datetime | Window) -> datetime | Window:
    zone: tzinfo = context["zone"]
    if isinstance(value, datetime):
        return value.astimezone(zone)
    return Window(value.start.astimezone(zone), value.end.astimezone(zone))


def _start(text: str, length: int) -> str:
    shown = masking.mask(text, 0, length)
    return f"{shown}…" if len(text) > length else shown


def _title(text: str) -> str:
    return excerpts.one_line(display.without_escapes(secrets.mask_slice(text, 0, 8000)), 90)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("everlog.viewer"),
    autoescape=True,
    finalize=_masked,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"link": _link, "Window": Window, "step_listing": listing.of_step}
_TEMPLATES.filters |= {
    "artifact": artifacts.written,
    "below": wording.below,
    "change": gists.change,
    "client": wording.client,
    "code": markup.code,
    "counted": display.count,
    "day": wording.day,
    "ending": gist,
    "full": full_path,
    "gist": gists.gist,
    "is_typed": thread.is_typed,
    "local": _local,
    "markdown": markup.markdown,
    "masked": secrets.mask,  # for a title or an option, which can hold no button
    "moment": wording.moment,
    "name": wording.name,
    "matches": matches.marked,
    "picked_from": lambda text, record: markup.plain(masking.mask_lines(text, record.text)),
    "pieces": artifacts.pieces,
    "plain": markup.plain,
    "sentence": lambda text: markup.sentence(masking.mask(text)),
    "responds_to": display.about,
    "speaker": thread.speaker,
    "start": _start,
    "title": _title,
    "typed": markup.typed,
    "undated": is_undated,
    "window": wording.window,
}
