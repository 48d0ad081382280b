"""The viewer's pages. Each function reads from `Memory` and renders a template."""

import re
from datetime import date, timedelta
from urllib.parse import quote

import msgspec
from markupsafe import Markup
from starlette.responses import PlainTextResponse, Response

from everlog import Answer, Conversation, Fact, Hit, arguments, secrets, thread
from everlog.briefing.marks import LONGEST_TOPIC, PRIORITIES
from everlog.errors import BadInput, NotFound
from everlog.facts.fact import Quotation
from everlog.origin import is_prompt
from everlog.viewer import calendar, listing, markup, masking, wording
from everlog.viewer.request import PageRequest

_LATEST_SESSIONS = 5
_YEAR = timedelta(364)
_HITS = 20
_MOST_HITS = 200  # in one list
_SESSIONS = 40
_FILES = 50
_CHANGES = 100  # on a page
_EPISODES = 20
_DECISIONS = 30
_COMMANDS = 15
_FACTS = 50
_SWITCH = {"yes": True, "no": False}


def home(request: PageRequest) -> Response:
    memory = request.memory
    activity, now = memory.activity(**request.filters), memory.now(project=request.project)
    last, years = now.time.date(), sorted({day.year for day in activity}, reverse=True)
    year = request.number("year")
    if year and not 1970 <= year < 9999:
        raise BadInput("The year must be 1970 or later.")
    # An old export would otherwise open on an empty calendar.
    if not year and years and not any(last - _YEAR <= day <= last for day in activity):
        year = years[0]
    span = (date(year, 1, 1), date(year, 12, 31)) if year else (last - _YEAR, last)
    sessions = memory.sessions(limit=_LATEST_SESSIONS + 1, **request.filters)
    return request.render(
        "home.html",
        calendar=calendar.year(activity, *span),
        dated=bool(activity),
        year=year,
        years=years,
        now=now,
        name=memory.choices().names.get(now.project or ""),
        topics=[topic for topic in reversed(now.topics) if request.client in (None, topic.client)],
        sessions=[one for one in sessions if one.id or one.turns][:_LATEST_SESSIONS] or sessions,
    )


def briefing(request: PageRequest) -> Response:
    """A page of its own that the home page takes in, since it may wait for a language model."""
    found = request.memory.brief(project=request.project)
    html = markup.briefing(masking.mask(found.text), lambda id: request.to(f"/record/{id}"))
    return request.render("briefing.html", briefing=found, html=html)


def search(request: PageRequest) -> Response:
    (text, exact), offset, memory = request.sought, request.number("offset"), request.memory
    order, size = request.get("order") or "rank", _HITS
    if not text:
        answer = Answer()
    elif exact:
        answer = memory.search(
            text, limit=size, offset=offset, whole_first=False, **request.filters
        )
        answer.hits.reverse()  # the next page goes further back
    else:
        if order == "time":  # the next best lie between these, so the one list grows
            size, offset = min(offset + size, _MOST_HITS), 0
        answer = memory.recall(
            text, limit=size, offset=offset, mode="auto", order=order, **request.filters
        )
    pattern = request.sought.pattern
    return request.render(
        "search.html",
        answer=answer,
        hits=[(hit, _excerpt(hit, pattern)) for hits in answer.exchanges for hit in hits],
        text=text,
        exact=exact,
        order=order,
        offset=offset,
        size=size,
        growing=not exact and order == "time" and size < _MOST_HITS,
    )


def _excerpt(hit: Hit, pattern: str) -> Markup:
    """Masked as part of the whole text, since the cut may have taken half of a secret."""
    if hit.run and hit.type == "action":
        return markup.highlighted(masking.mask(hit.run.command), pattern)
    shown = hit.excerpt if hit.excerpt == hit.text else hit.excerpt.strip("…")
    start = max(hit.text.find(shown), 0)
    end, cut = start + len(shown), start > 0
    if not cut and hit.text.startswith(f"{hit.tool}\n"):  # the hit's heading names the tool
        start = len(f"{hit.tool}\n")
    masked = re.sub(r"\n\s*\n", "\n", masking.mask(hit.text, start, end).strip("\n"))
    before, after = "…" if cut else "", "…" if end < len(hit.text) else ""
    return markup.highlighted(before + masked + after, pattern)


def sessions(request: PageRequest) -> Response:
    day, offset = request.get("day") or None, request.number("offset")
    filters = request.filters.copy()
    filters.update({"since": day, "until": day})
    found = request.memory.sessions(
        starred=bool(request.get("starred")),
        tag=request.get("tag"),
        limit=_SESSIONS + 1,
        offset=offset,
        **filters,
    )
    found = [one for one in found if not (day and one.undated)]
    return request.render("sessions.html", found=found, day=day, offset=offset, size=_SESSIONS)


def session(request: PageRequest) -> Response:
    """A page by its number or, coming from the calendar, the one on which that day starts."""
    memory, id, day = request.memory, request.values.get("id", ""), request.get("day")
    first = id and day and memory.timeline(session=id, since=day, limit=1, everything=True).hits
    page, around = request.number("page", 1), first[0].id if first else None
    return _conversation(request, memory.conversation(id, around=around, page=page), around)


def record(request: PageRequest) -> Response:
    id = request.memory.show(request.id, context=0).record.id
    return _conversation(request, request.memory.conversation(around=id), id)


def raw(request: PageRequest) -> Response:
    found = request.memory.show(request.id, context=0).record
    fields = {
        name: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for name, value in msgspec.to_builtins(found).items()
        if name != "text"
    }
    return request.render("raw.html", record=found, fields=fields)


def secret(request: PageRequest) -> Response:
    return PlainTextResponse(masking.reveal(request.id))


def _conversation(request: PageRequest, found: Conversation, target: str | None) -> Response:
    items = thread.arrange(found.records + found.later)
    return request.render(
        "conversation.html",
        conversation=found,
        items=items,
        prompts=[item.record for item in items if item.said and is_prompt(item.record)],
        target=target,
        raw=bool(request.get("raw")),
    )


def files(request: PageRequest) -> Response:
    offset = request.number("offset")
    found = request.memory.files(
        request.get("name"), limit=_FILES + 1, offset=offset, **request.filters
    )
    return request.render("files.html", found=found, offset=offset, size=_FILES)


def file(request: PageRequest) -> Response:
    """The state after the record `at`, or the latest; with `outside`, what that record revealed."""
    story = request.memory.file_story(request.values.get("path", ""), request.get("at") or None)
    state, changes, at = story.state, story.changes, story.position
    if at is not None and request.get("outside") and changes[at + 1 :]:
        # A call that reveals a change from outside, and then makes its own, stands for both.
        at += changes[at + 1].id == changes[at].id
    change = None if at is None else changes[at]
    known = secrets.secret_lines(story.before, state.content)
    return request.render(
        "file.html",
        state=state,
        changes=changes,
        change=change,
        newer=changes[at - 1] if at else None,
        older=None if at is None else next(iter(changes[at + 1 :]), None),
        offset=request.number("offset", (at or 0) // _CHANGES * _CHANGES),
        size=_CHANGES,
        diff=change and listing.of_diff(change.diff, state.path, known),
        content=state.content and listing.of_file(state.content, state.path, state.known),
    )


def file_content(request: PageRequest) -> Response:
    """One state, whole and unmasked, for Copy and Download."""
    state = request.memory.file_story(
        request.values.get("path", ""), request.get("at") or None
    ).state
    if state.content is None or state.status == "partial":
        raise NotFound("The record does not hold the whole of this file at that time.")
    name = quote(wording.name(state.path), safe="")
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(state.content, headers=headers, media_type="application/octet-stream")


def episodes(request: PageRequest) -> Response:
    status, offset = request.get("status") or None, request.number("offset")
    found = request.memory.episodes(
        request.get("words"), status=status, limit=_EPISODES + 1, offset=offset, **request.filters
    )
    return request.render(
        "episodes.html", found=found, status=status, offset=offset, size=_EPISODES
    )


def episode(request: PageRequest) -> Response:
    id = request.memory.show(request.id, context=0).record.id
    found = request.memory.episodes_of([id]).get(id)
    if found is None:
        raise NotFound("That record is part of no episode.")
    return request.render("episode.html", episode=found, Item=thread.Item)


def decisions(request: PageRequest) -> Response:
    offset = request.number("offset")
    found = request.memory.decisions(
        request.get("words"), limit=_DECISIONS + 1, offset=offset, **request.filters
    )
    return request.render("decisions.html", found=found, offset=offset, size=_DECISIONS)


def commands(request: PageRequest) -> Response:
    offset = request.number("offset")
    found = request.memory.commands(
        request.get("words"), limit=_COMMANDS + 1, offset=offset, **request.filters
    )
    return request.render("commands.html", found=found, offset=offset, size=_COMMANDS)


def resume(request: PageRequest) -> Response:
    """How to continue a session. The viewer starts nothing, and puts no file back."""
    found = request.memory.conversation(request.values.get("id", ""), size=1).session
    if not (found.id and found.resume):
        raise NotFound("That session holds no conversation, so there is nothing to continue.")
    return request.render("resume.html", session=found, handoff=request.memory.handoff(found.id))


def facts(request: PageRequest) -> Response:
    dismissed, offset = bool(request.get("dismissed")), request.number("offset")
    found = request.memory.facts(
        request.project, limit=_FACTS + 1, offset=offset, dismissed=dismissed
    )

    def said(fact: Fact | Quotation) -> str:
        return masking.mask(request.memory.show(fact.record, context=0).record.text, *fact.span)

    return request.render(
        "facts.html", found=found, said=said, dismissed=dismissed, offset=offset, size=_FACTS
    )


def change_fact(request: PageRequest) -> Response:
    memory = request.memory
    changes = {"pin": memory.pin_fact, "dismiss": memory.dismiss_fact, "reset": memory.reset_fact}
    arguments.choose("change", request.get("change"), changes)
    changes[request.get("change")](request.get("id"))
    back = request.to("/facts", dismissed=request.get("dismissed"), offset=request.number("offset"))
    return request.redirect(back)


def marks(request: PageRequest, problem: str | None = None) -> Response:
    found = request.memory.marks(done=True, project=request.project)
    return request.render(
        "marks.html",
        400 if problem else 200,
        marks=[mark for mark in found if not mark.done],
        done=[mark for mark in found if mark.done],
        priorities=PRIORITIES,
        longest=LONGEST_TOPIC,
        problem=problem,
    )


def change_mark(request: PageRequest) -> Response:
    memory, id = request.memory, request.get("id")
    # `mark` would take an unknown id for a new topic.
    if id and all(mark.id != id for mark in memory.marks(done=True)):
        raise NotFound("That mark no longer exists.")
    # A topic that is added again keeps its priority, unless the user has picked one.
    picked = id or request.get("priority") != "normal"
    try:
        mark = memory.mark(
            id or request.get("topic"),
            priority=(picked and request.get("priority")) or None,
            flag=_SWITCH.get(request.get("flag")),
            done=_SWITCH.get(request.get("done")),
            cwd=request.get("folder") or None,
            literal=not id,
        )
    except BadInput as error:
        return marks(request, str(error))  # with what was typed still in the box
    return request.redirect(
        request.to("/marks") + Markup(f"#{mark.id}" if id and not mark.done else "")
    )
