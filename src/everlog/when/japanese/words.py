"""Japanese names of days, units and holidays, and the checks on what stands around a phrase."""

from collections.abc import Sequence

from everlog.when.grammar import Definitions, not_after, not_before
from everlog.when.times import clock, compose
from everlog.when.times.dates import MONDAY, SUNDAY, THURSDAY, month_day
from everlog.when.times.holidays import easter, equinox, floating
from everlog.when.tokens import Token

_HOLIDAYS = {
    "元日|元旦|正月|お正月": month_day(1, 1),
    "成人の日": floating(1, 2, MONDAY),
    "節分": month_day(2, 3),
    "建国記念の日|建国記念日": month_day(2, 11),
    "バレンタイン|バレンタインデー": month_day(2, 14),
    "天皇誕生日": month_day(2, 23),
    "ひな祭り|ひなまつり|雛祭り": month_day(3, 3),
    "国際女性デー": month_day(3, 8),
    "ホワイトデー": month_day(3, 14),
    "春分の日": equinox(3),
    "エイプリルフール": month_day(4, 1),
    "イースター|復活祭": easter(),
    "アースデー|アースデイ": month_day(4, 22),
    "昭和の日": month_day(4, 29),
    "メーデー": month_day(5, 1),
    "憲法記念日": month_day(5, 3),
    "みどりの日": month_day(5, 4),
    "こどもの日|子供の日|子どもの日": month_day(5, 5),
    "母の日": floating(5, 2, SUNDAY),
    "父の日": floating(6, 3, SUNDAY),
    "独立記念日": month_day(7, 4),
    "七夕": month_day(7, 7),
    "海の日": floating(7, 3, MONDAY),
    "山の日": month_day(8, 11),
    "敬老の日": floating(9, 3, MONDAY),
    "秋分の日": equinox(9),
    "スポーツの日|体育の日": floating(10, 2, MONDAY),
    "ハロウィン|ハロウィーン": month_day(10, 31),
    "文化の日": month_day(11, 3),
    "七五三": month_day(11, 15),
    "勤労感謝の日": month_day(11, 23),
    "感謝祭|サンクスギビング": floating(11, 4, THURSDAY),
    "ブラックフライデー": floating(11, 4, THURSDAY, 1),
    "クリスマスイブ|クリスマス・イブ|クリスマスイヴ": month_day(12, 24),
    "クリスマス|クリスマスの日": month_day(12, 25),
    "大晦日|大みそか|おおみそか": month_day(12, 31),
}

_HAPPENINGS = (
    *"話言聞直決作書行起会何来帰",
    "修正",
    "相談",
    "議論",
    "あっ",
    "やっ",
    "戻っ",
    "戻り",
)


def _at_an_end(tokens: Sequence[Token], position: int) -> bool:
    """No kanji or katakana follows to make a compound, as in 一時ファイル."""
    if position == len(tokens):
        return True
    text = tokens[position].text
    return not text.isalnum() or "ぁ" <= text <= "ゖ" or text in ("中", "頃")


def _at_a_start(tokens: Sequence[Token], position: int) -> bool:
    return position == 0 or _at_an_end(tokens, position - 1)


def _from_now(tokens: Sequence[Token], position: int) -> bool:
    """Whether an amount counts from now, unlike リリースの3日前 and 出勤1時間前."""
    before = "".join(token.text for token in tokens[max(position - 2, 0) : position])
    owned = before.endswith("の") and before not in ("あの", "例の")
    return _at_a_start(tokens, position) and not owned


def _before_a_particle(tokens: Sequence[Token], position: int) -> bool:
    """15日に is a date, but 3日で, 3日かかる and 1日に3回 are amounts."""
    following = tokens[position : position + 2]
    texts = "".join(token.text for token in following)
    if len(following) == 2 and following[1].number is not None and texts[0] == "に":
        return False
    particles = ("に", "は", "から", "まで", "以", "です", "でし")
    return not texts[:1].isalnum() or texts.startswith(particles)


def _before_ni(tokens: Sequence[Token], position: int) -> bool:
    """3/4に話した is a date, but 1/2にする and 2-3に増やす are amounts: only the verb tells."""
    ahead = "".join(token.text for token in tokens[position : position + 4])
    return ahead.startswith("に") and ahead[1:].startswith(_HAPPENINGS)


def _before_a_time_particle(tokens: Sequence[Token], position: int) -> bool:
    """夏に is a time, but 夏の曲 and GWの設定 need not be."""
    ahead = "".join(token.text for token in tokens[position : position + 3])
    times = ("に", "は", "中", "から", "以", "頃", "ごろ", "あたり", "の間", "の頃", "何")
    return ahead.startswith(times) and not ahead.startswith("につい")


def _after_no_stem(tokens: Sequence[Token], position: int) -> bool:
    """A word in kana can begin here, unlike けさ in 続けさせる and これだけさ."""
    before = tokens[position - 1].text if position else " "
    return not before.isalnum() or before in "はがをにのでもと"


RULES: Definitions = {
    "_END": _at_an_end,
    "_START": _at_a_start,
    "_FROM_NOW": _from_now,
    "_PARTICLE": _before_a_particle,
    "_BEFORE_NI": _before_ni,
    "_NO_HABIT": not_after("毎|週|第"),
    "_NO_NAME": not_before("子|香|ち|まく"),
    "_AS_A_TIME": _before_a_time_particle,
    "_NO_STEM": _after_no_stem,
    "_NO_CAUSATIVE": not_before("せ|れ|ん|え"),
    "_NO_WEEKLY": not_before("婚|料|割|祝|起業"),
    "_NO_RATIO": not_before("比"),
    "_NO_AMOUNT": not_before("間|分|目|おき|ごと|以上|以内|以下|かか|経"),
    "_NO_ARTIFACT": not_before(
        "値|比|のコミット|のビルド|の実行|のリリース|のデプロイ|"
        "のバージョン|の値|のログイン|のセッション"
    ),
    "HOLIDAY": _HOLIDAYS,
    "DAY_NAME": {name: number for number, name in enumerate("月火水木金土日")},
    "NEAR_DAY": {
        "一昨昨日|一昨々日|さきおととい": -3,
        "一昨日|おととい|おとつい": -2,
        "昨日|きのう": -1,
        "今日|本日": 0,
        "明日|あした": 1,
        "明後日|あさって": 2,
        "明々後日|しあさって": 3,
    },
    "NEAR_WEEK": {
        "先々週|先先週": -2,
        "先週|せんしゅう|前週|前の週": -1,
        "今週|こんしゅう": 0,
        "来週": 1,
        "再来週": 2,
    },
    "NEAR_MONTH": {
        "先々月|先先月": -2,
        "先月|せんげつ|前月": -1,
        "今月|こんげつ|本月": 0,
        "来月": 1,
        "再来月": 2,
    },
    "NEAR_YEAR": {
        "一昨年|おととし": -2,
        "去年|きょねん|昨年|前年": -1,
        "今年|本年": 0,
        "来年": 1,
        "再来年": 2,
    },
    "WHICH": {
        "この前の|このまえの|この間の|こないだの|前の|先の|前回の|去る|過去の": -1,
        "この": 0,
        "次の|今度の": 1,
    },
    # The year before each era's first.
    "ERA": {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018},
    "UNIT": {
        "秒|秒間": "second",
        "分|分間": "minute",
        "時間": "hour",
        "日|日間": "day",
        "営業日": "workday",
        "週|週間": "week",
        "か月|ヶ月|ヵ月|カ月|ケ月|箇月|か月間|ヶ月間|ヵ月間|カ月間": "month",
        "年|年間": "year",
    },
    "PART": {
        "未明": clock.SMALL_HOURS,
        "早朝|明け方": clock.DAWN,
        "朝|あさ|朝方": clock.MORNING,
        "午前|午前中": clock.FORENOON,
        "昼|ひる|おひる|お昼|昼休み": clock.MIDDAY,
        "昼間|日中": clock.DAYTIME,
        "午後": clock.Part(12, 24),
        "夕方|ゆうがた": clock.DUSK,
        "夜|よる|晩|夜間": clock.NIGHT,
        "深夜|夜中|真夜中|夜遅く": clock.LATE_NIGHT,
    },
    "SEASON": {"春": 3, "夏": 6, "秋": 9, "冬": 12},
    # The first day, and how many follow it.
    "TIME_OFF": {
        "ゴールデンウィーク|ゴールデンウイーク|gw": (month_day(4, 29), 7),
        "シルバーウィーク|シルバーウイーク": (floating(9, 3, MONDAY, -2), 6),
        "お盆|お盆休み|盆休み": (month_day(8, 10), 6),
        "年末年始|正月休み|お正月休み": (month_day(12, 28), 7),
        "春休み": (month_day(3, 20), 18),
        "夏休み": (month_day(7, 20), 42),
        "冬休み": (month_day(12, 24), 14),
    },
    "SEASON_SHARE": {"初": compose.EARLY, "真": compose.MIDDLE, "晩": compose.LATE},
    "SHARE": {
        "上旬|初旬|初め|はじめ|始め|初頭|頭": compose.EARLY,
        "中旬|半ば|中頃": compose.MIDDLE,
        "下旬|末|終わり": compose.LATE,
        "前半|上半期": compose.FIRST_HALF,
        "後半|下半期": compose.SECOND_HALF,
    },
    "DIRECTION": {"前|まえ": -1, "後": 1},
    "_ABOUT": {"頃|ごろ|ころ|くらい|ぐらい|ほど|あたり|前後|過ぎ|すぎ": True},
    "_TO": {"から|~|-|より": True},
    "_SESSION": {"会話|セッション|チャット|やり取り|やりとり|対話": True},
}
