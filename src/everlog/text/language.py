"""Whether a text is in a language that the rules for facts and time phrases do not know."""

import re
from collections import Counter
from collections.abc import Iterable

from everlog.text import sentences, words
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
_KANA = re.compile("[\u3041-\u30ff]")
_HAN = re.compile("[\u3400-\u9fff]")
_CHINESE = re.compile("[吗嗎么麼们們这這你什哪呢说說过没沒吧]|昨天|今天|上周|我[的在对對是有喜]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\uac00-\ud7af]")
_CODE = re.compile(r"\S*\w[/\\_.]\w\S*")
_LATIN = re.compile("[A-Za-z]")
# The commonest words of the larger languages in Latin script, folded, where they are not English.
_FOREIGN = frozenset(
    """que el los las una del por para con como cuando donde soy estoy tengo mi dije ayer hemos es
    la de en un le les des une est suis je nous vous pas avec quand quoi ai dans sur mon hier
    der das und ich nicht ist wir habe haben ein eine mit wie wann wo uber bin mein meine gestern
    eu nao uma voce meu minha sou foi ontem il che di non sono ho cosa abbiamo della mio ieri
    het een ik niet wat heb hebben zijn mijn gisteren och jag jeg inte ikke vad hva hvad att det ar
    nie jest sie co czy jestem mam wczoraj jsem ve bir bu ne ben icin dun yang saya apa tidak dan
    kemarin toi khong cua gi hom olen mita eilen""".split()
)


def is_unsupported(text: str) -> bool:
    """Judged by its script, or else by its commonest words. In doubt, it is supported."""
    prose = sentences.unquoted(sentences.without_code_blocks(text[: 10 * _READ]))[:_READ]
    if _KANA.search(prose):
        return False
    latin = len(_LATIN.findall(prose))
    if len(_OTHER_SCRIPT.findall(prose)) > latin / 2:
        return True
    if _CHINESE.search(prose):
        return len(_HAN.findall(prose)) > latin / 4
    said = set(words.split(_CODE.sub("", prose)))
    return len(said & _FOREIGN) >= max(2, len(said & STOP_WORDS) + 1)


def much_is_unsupported(texts: Iterable[str]) -> bool:
    """Many short texts show no language at all, so a third is much."""
    found = Counter(map(is_unsupported, texts))
    return 3 * found[True] > found.total()
