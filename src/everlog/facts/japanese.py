"""Japanese cues. The verb comes last and the subject is often left out, so endings decide."""

import re
from collections.abc import Iterator

from everlog.facts import cues
from everlog.facts.cues import Reading, cue
from everlog.facts.prose import Clause
from everlog.text.cues import JAPANESE_DECISION, pattern

_KANA = re.compile("[ぁ-ゖ]")
_OPENER = pattern(
    r"""(?:(?:はい|いいえ|いえ|いや|ええ|あ|えっと|そうですね|そうなんです[よね]?|なるほど|あと
        |それと|でも|訂正(?:です|します)?|すみません|ごめん(?:なさい)?
        |覚えておいて(?:ください)?)ー*[、,:：\s]+
    | (?:ちなみに|ところで|実は|やっぱり|やはり)、?)*"""
)
# Questions, agreement, guesses, hearsay, and the honorifics that speak of the listener.
_NOT_STATED = pattern(
    r"""(?:[?？]|(?:か|かな|かね|っけ|よね|んですね|でしょう?|だろう|かも(?:しれ\w+|です)?ね?
        |そうです|ようです|らしいです|みたいです)[ぁあぇえー〜～]*[。！!]*)$
    | あなた|お好き|されて|いらっしゃ|ありがとう|よろしく"""
)
_JOINT = re.compile(r"(?<=ていて|ており|ですが|ますが)、(?=[^、。]{1,12}は)")

_END = r"(?:んです|のです|です|だ)?(?:よ|ね)?[ー〜～]*[。！!]*$"
_I = r"(?:私|わたし|僕|ぼく|俺|自分|うち|我が家)"
_KIN = r"(?:妻|夫|主人|旦那|息子|娘|子供|子ども|母|父|両親|兄|姉|弟|妹|実家|犬|猫)"
# fmt: off
_SELF = (
    cue("identity", 0.75, rf"""(?:{_I}の名前|出身|誕生日|職業|趣味|専門|血液型)は.+(?:です|だ){_END}
        | と申します | と呼んで
        | (?:に住んで|に勤めて|で働いて|を飼って)(?:い?ます|い?る{_END}|おり|い?て、)
        | に(?:引っ越|転職)し(?:ました|た{_END})
        | (?:出身|在住|アレルギー|人家族|一人暮らし)(?:です|なん|なので|で、|があ|持ち)
        | {_KIN}が.{{0,3}}(?<!て)(?:います|いる{_END})""", "personal"),
    cue("taste", 0.6, rf"""[がは](?:一番|とても|すごく|結構|あまり)?
            (?:大?好き|大?嫌い|苦手|好み|お気に入り)
            (?:で、|なので|では(?:ない|ありません)|じゃない|な?{_END})
        | (?<!立)派(?:です|なん|だ) | に(?:はまって|ハマって|夢中)(?:い?ます|い?る|です)
        | を好みます | 好きな.{{1,8}}は.+です""", "preference"),
)
_WORK = (
    cue("standing order", 0.75, rf"""(?:必ず|常に|いつも|毎回|今後|これからは|絶対|決して).*
            (?:ください|下さい|こと|ないで|[てで]ほしい|[てで]欲しい|ように|お願いします
            |して|使って|書いて){_END}
        | (?:禁止|厳禁){_END} | ては(?:いけない|いけません|ならない|だめ|ダメ){_END}""",
        "constraint"),
    cue("decision", 0.6, JAPANESE_DECISION, "decision"),
    cue("practice", 0.45, r"""を(?:使って|使用して|利用して)(?:い?ます|い?る|おり|いて)
        | [でに]統一して(?:い?ます|い?る) | は毎(?:日|朝|晩|週|月).+ます
        | を使います | は使(?:わない|いません)
        | は.+(?:に(?:あります|ある|置いて|置きます|保存して)|で(?:動いて|管理して|書いて))
        """, "decision"),
)
_LIFE = (
    cue("habit", 0.45, rf"""(?:毎日|毎朝|毎晩|毎週|毎年|普段|いつも|週に?\d).+
        (?:ます|ません|てる|ている){_END}""", "personal"),
    cue("state", 0.35, rf"^(?:{_I}|{_KIN})[はもの].+(?:てい?ます|てい?る){_END}", "personal"),
)
_REMARK = cue("remark", 0.05, rf"(?:です|ます|ません|ました|だ){_END}", "personal")
_MODIFIERS = (
    cue("own", 0.1, rf"{_I}[はもの]|{_KIN}|この(?:プロジェクト|リポジトリ)"),
    cue("name", 0.08, r'[A-Za-z\d"]|[ァ-ヶー]{3}'),
    cue("pointing", -0.3, r"[そこあ](?:れ(?!から)|ういう|っち|ちら|んな)|その|そこ"),
    cue("passing", -0.3, r"今日|今朝|今夜|さっき|とりあえず|一旦|いったん|今回"),
    cue("hedged", -0.2, r"たら、|かも|と思|気がし|たい(?:です|な)|ですね"),
    # "I like it too": what is liked was named by the other speaker.
    cue("bare", -0.3, rf"^{_I}[はも]、?(?:大?好き|大?嫌い|苦手)"),
)
# fmt: on


def is_japanese(sentence: str) -> bool:
    return not sentence.isascii() and bool(_KANA.search(sentence))


def split(sentence: str) -> Iterator[Clause]:
    opener = _OPENER.match(sentence)
    start = opener.end() if opener else 0
    said = sentence[:start]
    for joint in _JOINT.finditer(sentence):
        yield Clause(start, joint.start(), said)
        start = joint.end()
    yield Clause(start, len(sentence), said)


def read(clause: str, opener: str, *, in_project: bool) -> tuple[Reading | None, bool]:
    """The clause's reading, and whether it holds in every project."""
    if _NOT_STATED.search(clause):
        return None, False
    if own := cues.read(clause, _SELF, _MODIFIERS):
        return own, True
    reading = cues.read(clause, (*_WORK, *(() if in_project else _LIFE), _REMARK), _MODIFIERS)
    if reading and not in_project and reading.kind == "decision":
        reading.cues["no project"] = -0.15
    if reading and "覚えて" in opener:
        reading.cues["reminder"] = 0.5
    return reading, False
