"""Whether a text is in a language that the rules for facts and time phrases do not know."""

import re
from collections import Counter
from collections.abc import Iterable

from everlog.text import sentences, words
from everlog.text.regex import Regex
from everlog.text.vocabulary import STOP_WORDS

NO_FACTS = (
    "Much of this history is in neither English nor Japanese, so its facts are not picked "
    "unasked. `remember` and `add_fact` store them in any language."
)
NO_TIME_PHRASES = (
    "Time phrases are understood in English and Japanese only, so any in this question set no "
    "window. `since` and `until` take dates."
)

_READ = 400  # characters
# Patterns of other scripts are slow to compile, and most texts need none of them.
_KANA = "[\u3041-\u30ff]"
_HAN = "[\u3400-\u9fff]"
_CHINESE = (
    "[吗嗎么麼们們这這你什哪呢说說过吧个]|[没沒]有|昨天|"
    "今天(?!気)|上[周个個]|我[的在对對是有喜住叫想]"
)
_OTHER_SCRIPT = "[\u0370-\u1cff\uac00-\ud7af]"
_CODE = Regex(r"\S*\w[/\\_.]\w\S*")
_NAME = Regex(r"(?<=[^.?!\s] )[A-Z]\w*|\b[A-Z]{2,}\b")
_LATIN = Regex("[A-Za-z]")
_ACCENTED = "[\u00df-\u00f6\u00f8-\u021b]"
# The commonest words of the larger languages in Latin script, folded, where they are not English.
_FOREIGN = frozenset(
    """el los las una del por para con como soy mi es la de en un le les des une est pas ai dans sur
    mon der das und ist ein mit wie wo uber bin eu uma meu sou foi il che di non ho mio het een wat
    och att det ar nie jest sie co mam na ve bir bu ne ben dun yang apa dan toi gi hom em si
    que""".split()
)
# One of these is enough, since English has no such word, name or abbreviation.
_PLAINLY_FOREIGN = frozenset(
    """cuando donde estoy tengo dije ayer hemos suis je nous vous avec quand quoi hier habite
    ich nicht wir habe haben eine wann mein meine gestern nao voce minha ontem sono cosa abbiamo
    della ieri ik niet heb hebben zijn mijn gisteren jag jeg inte ikke vad hva hvad czy jestem
    wczoraj jsem icin saya tidak kemarin khong cua olen mita eilen""".split()
)


def is_unsupported(text: str) -> bool:
    """Judged by its script, or else by its commonest words. In doubt, it is supported."""
    prose = sentences.unquoted(sentences.without_code_blocks(text[: 10 * _READ]))[:_READ]
    if not prose.isascii():
        if re.search(_KANA, prose):
            return False
        latin = len(_LATIN.findall(prose))
        if len(re.findall(_OTHER_SCRIPT, prose)) > latin / 2:
            return True
        if re.search(_CHINESE, prose):
            return len(re.findall(_HAN, prose)) > latin / 4
    said = set(words.split(_NAME.sub("", _CODE.sub("", prose))))
    foreign = len(said & _FOREIGN) + 2 * len(said & _PLAINLY_FOREIGN)
    foreign += bool(re.search(_ACCENTED, _NAME.sub("", prose)))
    return foreign >= max(2, len(said & STOP_WORDS) + 1)


def much_is_unsupported(texts: Iterable[str]) -> bool:
    """Many short texts show no language at all, so a third is much."""
    found = Counter(map(is_unsupported, texts))
    return 3 * found[True] > found.total()
