"""Cheap tests of whether a sentence refers to an earlier conversation, or may name a time."""

import re
import unicodedata

from everlog.text import spelling

# Plain strings, since compiling a pattern for them would take longer than the rest of a hook.
_RECALLING = """you remember|remember when|remember that time|remember how we|remember what we
    |remember why we|you recall|remind me what|remind me how|remind me why|remind me which
    |remind me where|remind me when|remind me of|remind me about|like last time|as last time
    |last time we|last time you|last time i|from last time|did last time|do last time
    |last session|previous session|earlier session|last conversation|previous conversation
    |earlier conversation|previous chat|last chat|we discussed|we talked about|we spoke about
    |we agreed|i told you|you told me|i mentioned|you mentioned|you suggested|you recommended
    |did we|didn t we|did i say|did i tell|did i mention|did i ask|did you say|have we ever
    |have we seen|have we discussed|have we talked|have i ever|like before|we did before
    |we had before|where were we|we left off|we leave off|the other day|the other night
    |a while ago|a while back|days ago|weeks ago|months ago|この前|このあいだ|この間|こないだ|前回
    |先日|以前|前に話|前に言|覚えてる|覚えてい|覚えてます|おぼえてる|思い出せ|っけ|あの時|あのとき"""

# Every phrase that `when` reads holds one of these words or figures. A test generates phrases
# from its grammar to keep that true.
_TIME_WORDS = """january|february|march|april|may|june|july|august|september|october|november
    |december|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|monday|tuesday|wednesday|thursday
    |friday|saturday|sunday|mondays|tuesdays|wednesdays|thursdays|fridays|saturdays|sundays|mon|tue
    |tues|wed|weds|thu|thur|thurs|fri|sat|sun|yesterday|yday|today|tonight|tomorrow|tmr|tmrw|ago
    |just now|from now|day|days|week|weekend|month|quarter|year|years|spring|summer|autumn|fall
    |weeks|fortnight|fortnights|months|quarters|workday|workdays|winter|dawn|morning|lunch
    |lunchtime|noon|midday|afternoon|evening|night|midnight|hours|am|pm|a m|p m|o clock|oclock
    |easter|christmas|xmas|halloween|thanksgiving|juneteenth|valentine|mayo|last|past|previous
    |prior|compaction|compacted|compacting|nineteen|twenty|thirty|thousand|session|conversation
    |chat|discussion|convo|talk|sessions|conversations|chats|discussions|convos|talks|日|月|年|週
    |曜|時|前|後|昨|今朝|今夜|今晩|午|春|夏|秋|冬|期|元旦|節分|七夕|七五三|祭|まつり|みそか|おとと
    |おとつ|きのう|ゆうべ|あした|あさって|まえ|さっき|先ほど|先程|会話|対話|やり取り|やりとり
    |セッション|チャット|コンパク|圧縮|デー|デイ|バレンタイン|フール|イースター|ハロウィ|ギビング
    |クリスマス|springs|summers|autumns|falls|winters|holidays|gw|けさ|しゅう|げつ|きょねん|盆
    |ウィーク|ウイーク"""
_FIGURES = (
    r"\d ?[-/.:\\] ?\d|\d +\d+ +\d|(?<!\d)(?:19|20)\d\d|' ?\d\d|q\d|\d ?(?:st|nd|rd|th)(?![a-z])"
    r"|the (?:\d\d?|[a-z]+th|[a-z]+teen|four|five|six|seven|eight|nine|ten|eleven|twelve)(?![a-z])"
    r"|the (?:first|second|third) ?(?:[^ a-z\d]|$)"
    r"|(?<![a-z])(?:[dhw]|sec|second|min|minute|hour|hr|wk|mo|yr|half)s? back"
    r"|[\d数何一二三四五六七八九十百千] ?[分秒]"
)


def recalls(sentence: str) -> bool:
    """Whether it refers to an earlier conversation in so many words: "do you remember"."""
    return _holds(_RECALLING, sentence.lower())


def may_name_a_time(sentence: str) -> bool:
    """False only if `when` would find no time in it, which spares a hook importing that."""
    folded = unicodedata.normalize("NFKC", sentence).lower().replace("’", "'").replace("–", "-")
    if _holds(_TIME_WORDS, folded) or re.search(_FIGURES, folded):
        return True
    said = set(re.findall("[a-z]+", folded))
    return any(word in spelling.ABBREVIATIONS or spelling.corrected(word) for word in said)


def _holds(phrases: str, text: str) -> bool:
    """English phrases must be whole words, and Japanese ones may stand anywhere."""
    said = re.findall("[a-z]+", text)
    spaced = f" {' '.join(said)} "
    listed = set(map(str.strip, phrases.split("|")))
    return (
        not listed.isdisjoint(said)
        or any(f" {each} " in spaced for each in listed if " " in each)
        or (not text.isascii() and any(each in text for each in listed if not each.isascii()))
    )
