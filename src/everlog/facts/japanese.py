"""The Japanese clauses that plainly state something lasting. Their endings decide."""

import re
from collections.abc import Iterator

from everlog.facts import cues
from everlog.facts.cues import Clause, Cue, cue
from everlog.text.cues import JAPANESE_MOVE, pattern

KIN = """(?:妻|嫁|奥さん|夫|主人(?!公)|旦那|息子|娘|[長次][男女]|子供|子ども|[上下]の子|孫|親父
    |[祖義]?[母父]|両親|兄|姉|弟|妹|実家|(?<!に)[犬猫])"""
ROLE = """(?:[師士員職]|[業農]家|運転手|[店課部]長|教諭|主[婦夫]|学生|自営業|事務|経理|営業|パート
    |バイト|エンジニア|デザイナー|ライター|プログラマー?|フリーランス|の仕事)"""
_KANA = re.compile("[ぁ-ゖ]")
_OPENER = pattern(
    r"""(?:(?:はい|いいえ|いえ|いや|うん|ええ|あ|えっと|そうですね|なるほど|でも|訂正(?:です|します)?
        |すみません|ごめん(?:なさい)?|覚えて(?:おいて|て|といて)(?:ください|ね)?)ー*[、,:：\s]+
    | (?:ちなみに|ところで|実は|やっぱり|やはり|あと(?!で)|それと)、?)*"""
)
# What is said before "because" or "but" is stated, even if a request or a question follows.
_JOINT = pattern(
    r"""(?:(?:な?ん|やねん)(?:だ|です|や)?(?:けど|から)|な?んですが|な?ので(?![すはも])|なんで(?=、)
    | [だや](?:から|けど) | (?<=[るたいす）])(?:から|けど|んで(?!す)) | (?<=[でま]す)(?:が|(?=、))
    | (?<=んでて|ってて|めてて|してて) | (?<=ていて|でいて|ており|がいて|あって)(?=、)
    | (?<=[しくいっ]て)(?<!として|ついて|よって|おいて|対して)(?=、?[^ぁ-ん、]{2,10}は)
    | (?<=.[師士員症病身住]|ギー|苦手|[持も]ち)で(?=、))、?"""
)
_SUPPOSES = pattern(
    "もし|仮に|たとえば|例えば|(?:たら|なら|れば)(?!ない|な[いり])|として、|とする[と。]"
)
# Questions, guesses, hearsay, wishes, other people, and what passes or points at its context.
_NOT_LASTING = pattern(
    r"""(?:[?？]|(?:か|かな|かね|っけ|(?<!んです)よね|ですね|でしょう?|だろう|そう(?:です|だ)?|の
        |ようです)[ぁあぇえー〜～]*[。！!]*)$ | [でて]い?た。?$ | (?<![嫁奥那母父])さん[はがも]
    | かも|らしい|みたい|と思|気がし|たい(?:です|な)?。?$|予定|つもり|って(?:言|い[うわ]|聞)
    | あなた|お好き|されて|いらっしゃ|友[達人だ]|同僚|上司|[先後]輩|知り合い|彼
    | [そこあ](?:れ(?!から)|ういう|っち|ちら|んな)|その|[そこ]こ|同じ|といえば
    | ^[前はが]、|以前|昔(?!から)|この(?!プロジェクト|リポジトリ)|さっき
    | 今朝|今日|今夜|[今来]週|明日|今回|今だけ|とりあえず|一旦|いったん|当面|しばらく"""
)
# A subject that is neither the writer nor their family.
_OTHERS = pattern(rf"(?![^はが]*(?:[私僕俺今職身住]|自分|現在|仕事|{KIN}))[^、]*[^ぁ-ん、][はが]")
_END = r"""(?:な?んです|のです|です|な?んだ|だ|や)?(?:よね?|ねん|ね|で|わ|んよ)?(?:（[^）]*）)?
    [ー〜～ｗw]*[。！!…]*$"""
_DOING = rf"(?:い?ます|い?る|おり(?:ます)?|い?て){_END}"
_ASKING = rf"""(?:ください|下さい|[てで](?:ほしい|欲しい)|お願い(?:します)?)(?:、|{_END})
    | (?:こと|ないで|ように|(?<![てで])て){_END}"""
MOVED = rf"{JAPANESE_MOVE}(?:ました|た|てきた|てきました|まして|て、.*){_END}"
POST = rf"で.{{0,8}}{ROLE}を?(?:して|やって){_DOING}"
HIRED = rf"(?:転職|就職|退職)(?:しました|した|して、.*){_END}"
# fmt: off
_SELF = (
    cue("name", "personal", 0.9, rf"""^(?:私|わたし|僕|俺|.*{KIN})の名前は.+ | と申します
        | (?:と|って)呼んで(?:ください|ほしい)?{_END} | (?:誕生日|記念日)[はが]\d+月"""),
    cue("health", "personal", 0.9, rf"""(?:.アレルギー|(?<![重軽中])症|..病|喘息|高血圧|アトピー
            |痛風|色弱|痛(?=[持も]ち)|左利き|下戸|ベジタリアン|ヴィーガン|ビーガン)
        (?:持ち|もち|が?あ(?:る|ります|って|り)|だった|でした|(?:と|って)診断され(?:まし)?た)?{_END}
        | 持病[はでが] | (?:肉|酒|魚|卵|乳製品|コーヒー|タバコ|[ァ-ー]{{3}}だけ|もの)[はが].{{0,8}}
            (?:食べ(?:られ|れ)?|食え|飲[まめみ]|吸[わい])(?:ない|ません|ん){_END}"""),
    cue("home", "personal", 0.8, rf"""[にで](?:住んで|暮らして){_DOING}
        | .(?:出身|在住|人暮らし){_END} | ^(?:出身|住まい|住んでい?るの)は."""),
    cue("job", "personal", 0.8, rf"""(?:に勤めて|[でて]働いて|{ROLE}を?(?:して|やって)){_DOING}
        | ^職業は. | (?:^(?:私|わたし|僕|俺|仕事|本職|{KIN}(?:さん)?)は.{{0,12}}{ROLE}|.勤務){_END}
        | .{HIRED}"""),
    cue("family", "personal", 0.7, rf"""飼って{_DOING} | {KIN}が(?:生|産)まれ(?:まし)?た{_END}
        | {KIN}が(?:[\d一二三ふたひとり]+[人匹]?|.{{1,5}}に)?(?:います|いる|いて|おる){_END}"""),
    cue("taste", "preference", 0.7, rf"""^好きな.{{1,8}}は.+です | ^趣味[はで].
        | ..(?<!方|う)[がは](?:昔から|一番|どうしても|本当に|ほんと)*(?:大好き|大?嫌い|苦手){_END}
        """, everywhere=True),
)
_IN_CHAT = (
    cue("move", "personal", 0.8, rf"{MOVED} | に異動(?:になり|になっ|し)(?:まし)?た{_END}"),
    cue("job", "personal", 0.8, rf"^(?!担当|相手)[^はがもを]{{0,12}}{ROLE}(?:です|なんです)。?$"),
    cue("family", "personal", 0.7, rf"^{KIN}は(?:今年で?|[小中高]学?校?)?\d+(?:歳|年生){_END}"),
    cue("taste", "preference", 0.7, rf"..(?<!方|う|番)が(?:好き|趣味){_END}"),
    cue("given up", "personal", 0.7, rf"(?:酒|タバコ|たばこ|煙草).{{0,6}}やめ(?:ました|た){_END}"),
)
_RULES = (
    cue("standing order", "constraint", 0.8, rf"""
        (?:必ず|常に|いつも|毎回|今後|以後|これから[はも]|次から|絶対に?|決して).{{2,}}(?:{_ASKING})"""),
    cue("decision", "decision", 0.65, rf"""(?:ことに|[にと]決め)(?:しました|した|ました|た){_END}
        | [にと]決めて{_DOING} | (?:ルール|決まり|方針)にし(?:ます|ましょう|ました|た|よう)"""),
)
_IN_PROJECT = (
    cue("rule", "constraint", 0.7, rf"""(?:禁止|厳禁)(?:、|{_END}) | [はも].*(?:必須|NG){_END}
        | [はをにで].*(?:ては|ちゃ)(?:いけない|いけません|ならない|だめ|ダメ)
        | ..(?:ルール|決まり|方針|規約|大前提|原則){_END}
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
    if found and found.name in ("home", "move", "job") and _OTHERS.match(clause):
        return None
    reminds = "覚えて" in opener or "ことを覚えてお" in clause
    return found or (cues.REMINDER if reminds else cues.CORRECTION)
