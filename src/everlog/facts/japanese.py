"""The Japanese clauses that plainly state something lasting. Their endings decide."""

import re
from collections.abc import Iterator

from everlog.facts import cues
from everlog.facts.cues import Clause, Cue, cue
from everlog.text.cues import pattern

KIN = (
    "(?:妻|嫁|夫|主人|旦那|息子|娘|[長次][男女]|子供|子ども|祖?[母父]|両親|兄|姉|弟|妹|実家|犬|猫)"
)
_KANA = re.compile("[ぁ-ゖ]")
_OPENER = pattern(
    r"""(?:(?:はい|いいえ|いえ|いや|うん|ええ|あ|えっと|そうですね|なるほど|でも|訂正(?:です|します)?
        |すみません|ごめん(?:なさい)?|覚えて(?:おいて|て|といて)(?:ください|ね)?)ー*[、,:：\s]+
    | (?:ちなみに|ところで|実は|やっぱり|やはり|あと(?!で)|それと)、?)*"""
)
# What is said before "because" or "but" is stated, even if a request or a question follows.
_JOINT = pattern(
    r"""(?:な?ん(?:だ|です)(?:けど|が|から)|な?ので(?![すはも])|だから|だけど|(?<=[るたいす）])(?:から|けど)
    | (?<=[でま]す)が | (?<=んでて|ってて|めてて) | (?<=ていて|でいて|ており)(?=、))、?"""
)
_SUPPOSES = pattern(
    "もし|仮に|たとえば|例えば|(?:たら|なら|れば)(?!ない|な[いり])|として、|とする[と。]"
)
# Questions, guesses, hearsay, wishes, other people, and what passes or points at its context.
_NOT_LASTING = pattern(
    r"""(?:[?？]|(?:か|かな|かね|っけ|よね|ですね|でしょう?|だろう|そう(?:です|だ)?|ようです|の)
        [ぁあぇえー〜～]*[。！!]*)$
    | かも|らしい|みたい|と思|気がし|たい(?:です|な)?。?$|予定|つもり|って(?:言|い[うわ]|聞)
    | [でて]い?た。?$
    | あなた|お好き|されて|いらっしゃ|友[達人だ]|同僚|上司|[先後]輩|知り合い|彼|さん[はがも]
    | [そこあ](?:れ(?!から)|ういう|っち|ちら|んな)|その|[そこ]こ|同じ|といえば
    | ^[前はが]、|以前|昔(?!から)|この(?!プロジェクト|リポジトリ)|さっき
    | 今日|今夜|[今来]週|明日|今回|今だけ|とりあえず|一旦|いったん|当面|しばらく"""
)

_END = r"(?:んです|のです|です|だ)?(?:よ|ね|で)?(?:（[^）]*）)?[ー〜～ｗw]*[。！!]*$"
_DOING = rf"(?:い?ます|い?る|おり(?:ます)?|い?て){_END}"
_ASKING = rf"""(?:ください|下さい|[てで](?:ほしい|欲しい)|お願い(?:します)?)(?:、|{_END})
    | (?:こと|ないで|ように|(?<![てで])て){_END}"""
MOVED = rf"[にへ](?:引っ?越し|移住し)(?:ました|た|てきた|てきました){_END}"
# fmt: off
_SELF = (
    cue("name", "personal", 0.9, rf"""^(?:私|わたし|僕|俺|{KIN})の名前は.+ | と申します
        | (?:と|って)呼んで(?:ください|ほしい)?{_END} | (?:誕生日|記念日)は\d+月"""),
    cue("health", "personal", 0.9, rf"""
        (?:.アレルギー|花粉症|喘息|糖尿病|不耐症|色弱|左利き|ベジタリアン|ヴィーガン|ビーガン)
        (?:持ち|もち|が?あ(?:る|ります|って|り)|だった|でした|で、.*)?{_END} | 持病[はで]
        | (?:肉|酒|魚|卵|乳製品)[はが](?:一切|全く)?
            (?:食べ(?:られ|れ)?|飲[まめ])(?:ない|ません){_END}"""),
    cue("home", "personal", 0.8, rf"[にで]住んで{_DOING} | (?:.出身|.在住){_END} | ^出身は."),
    cue("job", "personal", 0.8, rf"""(?:に勤めて|[でて]働いて|の仕事をして){_DOING} | ^職業は.
        | ^(?:私|わたし|僕|俺)は.{{1,10}}(?:師|士|員|エンジニア|学生){_END}
        | に(?:転職|就職)し(?:ました|た){_END}
        | (?:師|士|員|エンジニア)を?(?:して|やって){_DOING}"""),
    cue("family", "personal", 0.7, rf"""飼って{_DOING}
        | {KIN}が(?:[\d一二三ふたひとり]+[人匹]?|.{{1,5}}に)?(?:います|いる){_END}"""),
    cue("taste", "preference", 0.7, rf"""..[がは](?:昔から|一番)?(?:大好き|大?嫌い|苦手){_END}
        | ^好きな.{{1,8}}は.+です""", everywhere=True),
)
_IN_CHAT = (
    cue("move", "personal", 0.8, MOVED),
    cue("given up", "personal", 0.7, rf"(?:酒|タバコ|たばこ|煙草).{{0,6}}やめ(?:ました|た){_END}"),
)
_RULES = (
    cue("standing order", "constraint", 0.8, rf"""
        (?:必ず|常に|いつも|毎回|今後|以後|これから[はも]|次から|絶対に?|決して).{{3,}}(?:{_ASKING})"""),
    cue("decision", "decision", 0.65, rf"(?:ことに|[にと]決め)(?:しました|した|ました|た){_END}"),
)
_IN_PROJECT = (
    cue("rule", "constraint", 0.7, rf"""(?:禁止|厳禁)(?:、|{_END}) | [はも].*(?:必須|NG){_END}
        | [はをにで].*(?:ては|ちゃ)(?:いけない|いけません|ならない|だめ|ダメ)
        | ..(?:ルール|決まり|方針|規約){_END}
        | ^今後.+[はを] | は.*(?:必ず|常に).+[うくすつむる]{_END}"""),
    cue("decision", "decision", 0.65, rf"""ことに(?:する|します|なった|なりました){_END}
        | (?:[にへ](?:移行|統一|決定)|を採用)(?:しました|した|します|する){_END}
        | に(?:切り替え|乗り換え)(?:ました|た){_END}"""),
    cue("practice", "decision", 0.6, rf"""は.*(?:使って|使用して|統一して|管理して){_DOING}
        | は.*[\w/]/に(?:あります|ある|置く|置きます|置いて)"""),
)
# fmt: on


def is_japanese(sentence: str) -> bool:
    return not sentence.isascii() and bool(_KANA.search(sentence))


def split(sentence: str) -> Iterator[Clause]:
    """The clauses up to the first that supposes."""
    opener = _OPENER.match(sentence)
    start = opener.end() if opener else 0
    said = sentence[:start]
    for joint in [*_JOINT.finditer(sentence, start), None]:
        end = joint.start() if joint else len(sentence)
        if _SUPPOSES.match(sentence, start) or (joint and _SUPPOSES.search(sentence, start, end)):
            return
        yield Clause(start, end, said)
        start = joint.end() if joint else end


def read(clause: str, opener: str, *, in_project: bool) -> Cue | None:
    """The cue that makes it a fact, else `CORRECTION`; or None if it can be neither."""
    if _NOT_LASTING.search(clause):
        return None
    found = cues.first(_SELF + _RULES + (_IN_PROJECT if in_project else _IN_CHAT), clause)
    return found or (cues.REMINDER if "覚えて" in opener else cues.CORRECTION)
