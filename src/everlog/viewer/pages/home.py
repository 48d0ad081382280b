"""The calendar, where we are, and the briefing."""

import re
from datetime import date, timedelta

from markupsafe import Markup
from starlette.responses import Response

from everlog.errors import BadInput
from everlog.viewer import heat, markup, masking
from everlog.viewer.visit import Visit

_SESSIONS = 5
_CITED = re.compile(r"\[([0-9a-f]{8})\](?![^<]*>)")
_YEAR = timedelta(364)


def home(visit: Visit) -> Response:
    memory = visit.memory
    activity, now = memory.activity(**visit.filters), memory.now(project=visit.project)
    last, years = now.time.date(), sorted({day.year for day in activity}, reverse=True)
    year = visit.number("year")
    if year and not 1970 <= year < 9999:
        raise BadInput("The year must be 1970 or later.")
    # An old export would otherwise open on an empty calendar.
    if not year and years and not any(last - _YEAR <= day <= last for day in activity):
        year = years[0]
    span = (date(year, 1, 1), date(year, 12, 31)) if year else (last - _YEAR, last)
    sessions = memory.sessions(limit=_SESSIONS + 1, **visit.filters)
    return visit.render(
        "home.html",
        heat=heat.year(activity, *span),
        year=year,
        years=years,
        now=now,
        topics=[topic for topic in reversed(now.topics) if visit.client in (None, topic.client)],
        sessions=[one for one in sessions if one.id or one.turns][:_SESSIONS] or sessions,
    )


def briefing(visit: Visit) -> Response:
    """A page of its own that the home page takes in, since it may wait for a language model."""
    found = visit.memory.brief(project=visit.project)
    # Its first lines tell a model how to read it.
    html = markup.markdown(
        masking.cover(found.text[max(found.text.find("\n## "), 0) :]), lines=True
    )
    linked = _CITED.sub(r'<a class="id" href="/record/\1">\1</a>', str(html))
    return visit.render("briefing.html", briefing=found, html=Markup(linked))
