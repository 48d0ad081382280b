"""Words of time as people abbreviate and mistype them. The grammar and the hook share this."""

_ABBREVIATED = """nite:night tonite:tonight yday:yesterday yest:yesterday ystd:yesterday tdy:today
    tmrw:tomorrow tmw:tomorrow wknd:weekend wkend:weekend wkd:weekend wk:week wks:weeks mth:month
    mths:months mnth:month mnths:months yr:year yrs:years morn:morning arvo:afternoon aft:afternoon
    evng:evening prev:previous cpl:couple"""
ABBREVIATIONS = dict(pair.split(":") for pair in _ABBREVIATED.split())

_WORDS = """yesterday today tonight tomorrow monday tuesday wednesday thursday friday saturday
    sunday january february march april august september october november december morning afternoon
    evening night midnight weekend week weeks month months year years last summer autumn winter
    christmas thanksgiving halloween""".split()
_BY_INITIAL = {word[0]: [each for each in _WORDS if each[0] == word[0]] for word in _WORDS}
# Words in their own right, which are as near to one of those as a typing error is.
_OTHER_WORDS = frozenset(
    "mourning moaning mooning morphing eventing toady moth moths christians wees lat".split()
)
_GLUED_AFTER = ("last", "this")
_LONG, _VERY_LONG = 7, 8  # letters, from which any one edit, and any two, leave a word recognisable


def corrected(word: str) -> str | None:
    """The word of time, or the two run together, that a lower-case word is a typing error for."""
    if len(word) < 3 or word in _OTHER_WORDS:
        return None
    near = [each for each in _BY_INITIAL.get(word[0], ()) if abs(len(each) - len(word)) <= 2]
    if word in near or word.removesuffix("s") in near:
        return None
    if word.startswith(_GLUED_AFTER) and (rest := ABBREVIATIONS.get(word[4:], word[4:])) in _WORDS:
        return f"{word[:4]} {rest}"
    for meant in near:
        if _within(word, meant, 1) if len(meant) >= _LONG else _is_slip(word, meant):
            return meant
    alike = (each for each in near if len(each) >= _VERY_LONG and each[-1] == word[-1])
    return next((meant for meant in alike if _within(word, meant, 2)), None)


def _is_slip(typed: str, meant: str) -> bool:
    """Whether an inner letter is missing, a letter is doubled, or two are swapped.

    Other edits of a short word mostly give another word, as "winner" is to "winter".
    """
    at = _first_difference(typed, meant)
    missing = at < len(meant) - 1 and typed[at:] == meant[at + 1 :]
    doubled = typed[at - 1 :] == typed[at - 1] + meant[at - 1 :]
    return missing or doubled or typed[at:] == meant[at : at + 2][::-1] + meant[at + 2 :]


def _within(one: str, other: str, edits: int) -> bool:
    """Whether so many insertions, deletions, substitutions or swaps turn one into the other."""
    if one == other or not edits or abs(len(one) - len(other)) > edits:
        return one == other
    at = _first_difference(one, other)
    one, other = one[at:], other[at:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[:2][::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(*rest, edits - 1) for rest in rests)


def _first_difference(one: str, other: str) -> int:
    at, shorter = 0, min(len(one), len(other))
    while at < shorter and one[at] == other[at]:
        at += 1
    return at
