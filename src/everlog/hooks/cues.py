"""Whether a prompt points at the past, judged without opening the index."""

import re

# Plain strings, since compiling a pattern for them would take longer than the rest of a hook.
_PHRASES = """you remember|remember when|remember that time|remember how we|remember what we
    |remember why we|you recall|remind me what|remind me how|remind me why|remind me which
    |remind me where|remind me when|remind me of|remind me about|like last time|as last time
    |last time we|last time you|last time i|from last time|did last time|do last time
    |last session|previous session|earlier session|last conversation|previous conversation
    |earlier conversation|previous chat|last chat|we discussed|we talked about|we spoke about
    |we agreed|i told you|you told me|i mentioned|you mentioned|you suggested|you recommended
    |did we|didn t we|did i say|did i tell|did i mention|did i ask|did you say|have we ever
    |have we seen|have we discussed|have we talked|have i ever|like before|we did before
    |we had before|where were we|we left off|we leave off|the other day|the other night
    |a while ago|a while back"""
_LAST = "night week weekend month year monday tuesday wednesday thursday friday saturday sunday"
_AGO = ("day", "days", "week", "weeks", "month", "months")
# "The sales for last month" is a task, and no memory.
_SPAN = ("for", "the", "of", "since", "than", "over", "in", "to", "until", "and", "vs")
_JAPANESE = """この前 このあいだ この間 こないだ 前回 先日 以前 前に話 前に言 覚えてる 覚えてい
    覚えてます おぼえてる 思い出せ っけ 昨日 きのう 昨夜 おととい 先週 先月 去年 あの時 あのとき
    日前 週間前"""
_READ = 600  # characters at each end: a cue deep inside a pasted text is not the user's
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|[.!?](?=\S))+[.!?。！？]?")
_ENOUGH = 40  # characters, under which a sentence needs its neighbours to name a subject


def question(prompt: str) -> str | None:
    """The part of a prompt that points at the past, if any does."""
    prose = "\n".join(prompt.split("```")[::2])
    ends = prose if len(prose) <= 2 * _READ else f"{prose[:_READ]}\n{prose[-_READ:]}"
    sentences = _SENTENCE.findall(ends)
    for number, sentence in enumerate(sentences):
        if _points_back(sentence):
            near = sentences[max(number - 1, 0) : number + 2]
            return (sentence if len(sentence) >= _ENOUGH else " ".join(near)).strip()
    return None


def _points_back(sentence: str) -> bool:
    words = re.findall("[a-z]+", sentence.lower())
    spaced = f" {' '.join(words)} "
    if any(f" {phrase.strip()} " in spaced for phrase in _PHRASES.split("|")):
        return True
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        dated = word == "yesterday" or (word == "last" and after in _LAST.split())
        if (dated and before not in _SPAN) or (word == "ago" and before in _AGO):
            return True
    return not sentence.isascii() and any(cue in sentence for cue in _JAPANESE.split())
