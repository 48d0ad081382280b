"""Facts and marks: the pages on which the user writes."""

from markupsafe import Markup
from starlette.responses import Response

from everlog import arguments
from everlog.briefing.marks import LONGEST_TOPIC, PRIORITIES
from everlog.errors import BadInput, NotFound
from everlog.facts.fact import Fact
from everlog.viewer import masking
from everlog.viewer.visit import Visit

_FACTS = 50
_SWITCH = {"yes": True, "no": False}


def facts(visit: Visit) -> Response:
    dismissed, offset = bool(visit.get("dismissed")), visit.number("offset")
    found = visit.memory.facts(visit.project, limit=_FACTS + 1, offset=offset, dismissed=dismissed)

    def said(fact: Fact) -> str:
        return masking.cover(visit.memory.show(fact.record, context=0).record.text, *fact.span)

    return visit.render(
        "facts.html", found=found, said=said, dismissed=dismissed, offset=offset, size=_FACTS
    )


def change_fact(visit: Visit) -> Response:
    memory = visit.memory
    changes = {"pin": memory.pin_fact, "dismiss": memory.dismiss_fact, "reset": memory.reset_fact}
    arguments.choose("change", visit.get("change"), changes)
    changes[visit.get("change")](visit.get("id"))
    back = visit.to("/facts", dismissed=visit.get("dismissed"), offset=visit.number("offset"))
    return visit.redirect(back)


def marks(visit: Visit, problem: str | None = None) -> Response:
    found = visit.memory.marks(done=True)
    return visit.render(
        "marks.html",
        400 if problem else 200,
        marks=[mark for mark in found if not mark.done],
        done=[mark for mark in found if mark.done],
        priorities=PRIORITIES,
        longest=LONGEST_TOPIC,
        problem=problem,
    )


def change_mark(visit: Visit) -> Response:
    memory, id = visit.memory, visit.get("id")
    # `mark` would take an unknown id for a new topic.
    if id and all(mark.id != id for mark in memory.marks(done=True)):
        raise NotFound("That mark no longer exists.")
    try:
        mark = memory.mark(
            id or visit.get("topic"),
            priority=visit.get("priority") or None,
            flag=_SWITCH.get(visit.get("flag")),
            done=_SWITCH.get(visit.get("done")),
            cwd=visit.get("folder") or None,
        )
    except BadInput as error:
        return marks(visit, str(error))  # with what was typed still in the box
    return visit.redirect(
        visit.to("/marks") + Markup(f"#{mark.id}" if id and not mark.done else "")
    )
