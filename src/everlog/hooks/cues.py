"""Whether a prompt calls for a look at the index, judged without opening it."""

import re

# Plain strings, since compiling a pattern for them would take longer than the rest of a hook.
_PAST = """do you remember|you remember|remember when|remember that time|remember how we
    |remember what|remember the|do you recall|you recall|remind me what|remind me how
    |remind me why|remind me which
    |remind me where|remind me when|remind me of|last time|the other day|the other night|a while ago
    |a while back|days ago|weeks ago|months ago|week ago|month ago|last session|previous session
    |earlier session|previous conversation|last conversation|earlier conversation|previous chat
    |we discussed|we talked about|we spoke about|we agreed|i told you|you told me|i mentioned
    |you mentioned|you suggested|you recommended|did we|did i say|did i tell|did i mention
    |did i ask|have we ever|have we seen|have we discussed|have we talked|like before|as before
    |we did before|we had before|where were we|we left off|where we left|yesterday|last night
    |last week|last month|last year|last monday|last tuesday|last wednesday|last thursday
    |last friday|last saturday|last sunday"""
_PAST_JAPANESE = """この前|このあいだ|この間|こないだ|前回|先日|以前|前に話|前に言
    |覚えて|おぼえて|思い出|っけ|昨日|きのう|昨夜|一昨日|おととい|先週|先月|去年
    |あの時|あのとき|日前|週間前"""
_ERRORS = ("error", "exception", "traceback", "fail", "panic", "fatal", "cannot ", "undefined",
           "not found", "denied", "refused", "no such ")  # fmt: skip
_READ = 600  # characters at each end: a cue deep inside a pasted text is not the user's


def past(prompt: str) -> list[str]:
    """The phrases by which a prompt points at the past."""
    text = f"{prompt[:_READ]}\n{prompt[_READ:][-_READ:]}".lower()
    words = f" {' '.join(re.findall('[a-z]+', text))} "
    found = [cue for cue in _listed(_PAST) if f" {cue} " in words]
    return found + [cue for cue in _listed(_PAST_JAPANESE) if cue in text]


def error(prompt: str) -> bool:
    """Whether a prompt may hold an error message."""
    text = prompt[:20_000].lower()
    return any(word in text for word in _ERRORS)


def _listed(cues: str) -> list[str]:
    return [cue.strip() for cue in cues.split("|")]
