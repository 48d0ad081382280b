"""Whether a prompt points at the past, judged without opening the index."""

from datetime import datetime, timedelta

from everlog.text import cues, past, sentences

_ENOUGH = 40  # characters, under which a sentence needs its neighbours to name a subject
# "The sales for last month" is a task, and no memory.
_LIMITING = frozenset("for of since than over in to until and vs by before after".split())
_PART_OF_A_DAY = timedelta(hours=12)


def question(prompt: str, now: datetime) -> str | None:
    """The part of a prompt that points at the past, if any does."""
    found = sentences.split(sentences.own_words(prompt))
    for number, sentence in enumerate(found):
        if past.recalls(sentence) or _names_a_past_time(sentence, now):
            near = found[max(number - 1, 0) : number + 2]
            return sentence if len(sentence) >= _ENOUGH else " ".join(near)
    return None


def _names_a_past_time(sentence: str, now: datetime) -> bool:
    if sentences.is_output(sentence) or not past.may_name_a_time(sentence):
        return False
    from everlog import when  # slow to import, and most prompts do not get this far

    if (
        cues.tense(sentence) == "past"
        and (event := when.event_phrase(sentence))
        and not event.loose
    ):
        return True
    reading = when.read(sentence, now)
    if not reading.phrase:
        return False
    tense, phrase = cues.tense(sentence), reading.phrase.lower()
    lead = "".join(sentence.partition(reading.phrase)[0].lower().split()[-1:])
    if tense != "past" and (lead in _LIMITING or phrase.split()[0] in _LIMITING):
        return False
    if tense == "future":  # "I'll send it on Monday", but also "let's do it like last week"
        return any(mention.window.end <= now for mention in when.mentions(sentence, now))
    if reading.window is None:  # it counts sessions, which only the index can place
        return not phrase.startswith(("this", "our current", "この", "今", "現在"))
    start, end = reading.window
    if start <= now < end and end - start > _PART_OF_A_DAY:
        # "Today" and "this year" mostly mean the present.
        return tense == "past" or lead in ("from", "like")
    return start <= now
