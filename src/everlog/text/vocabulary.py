"""Words that name no subject, and irregular forms."""

# The index leaves these out of its counts, and ranking's weights are fitted to exactly this list.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could d did didn do does doesn doing don done for from had has have having he her here
    hers him his how i if in into is isn it its just ll m me more most my of on once or our ours
    re s she should so some such t than that the their theirs them then there these they this
    those to too us ve very was wasn we were what when where which while who whom whose why will
    with would you your yours""".split()
)
# Filler and courtesy, which do not make a clause worth a headline.
FILLER = STOP_WORDS | frozenset(
    """actually ahead already anything aren back bash commit continue cool else fine following get
    give going good got great hello hey hmm implement know let lets like look looks make maybe might
    much need nice nope not now okay one only other out perfect please proceed push quick really
    right run see something sorry sounds still sure take thank thanks thing things think though try
    use want way well wonder wondering yea yeah yep yes yet""".split()
)
# Verbs that any subject takes, and the words that frame a fact.
LIGHT = STOP_WORDS | frozenset(
    """actually ago already always another anymore approximately around back big called change
    changed close currently decided definitely different dont downgraded dropped especially even
    ever every everything fan far few finally get getting go going good got gotten great im instead
    ive keep keeping kept know last lately let like little live lives longer lot made make making
    managed migrated move moved much must need never new no not now off one only out over past plan
    planning please prefer pretty quite rather really recently remember renamed replaced since spend
    spent started still stop stopped switch switched take taking thing things think thinking today
    took total trying under up upgraded use used uses using usually want way well went won yet
    今 私 僕 俺 今後 必 常 使 使用 変更 移動 移行 移 好 大好 嫌 苦手 一番 最近 自分 住 引 越 置
    切 替 変""".split()
)
# Words that frame a question and say nothing of its subject.
ASKING = frozenset(
    """ask asked chat chats chatted chatting conversation conversations discuss discussed discussing
    discussion discussions many mention mentioned much please recall remember remind said say talk
    talked talking tell told""".split()
)
# With only these beside a time, a question gets that time's conversation unranked. They are so
# common that a match says nothing. Any other word that matches little gives it too, with a notice.
TALK = ASKING | frozenset(
    """anything detail details everything happen happened kind kinds lines list messages session
    sessions show sort sorts stuff summarise summarize summary thing things topic topics type types
    work worked working""".split()
)

# The stemmer joins regular forms only.
_IRREGULAR = """
    begin began begun, bite bitten, blow blew blown, break broke broken, bring brought, build built,
    buy bought, catch caught, child children, choose chose chosen, come came, deal dealt, dig dug,
    draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
    feed fed, feel felt, fight fought, find found, fly flew flown, foot feet,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made,
    man men, mean meant, meet met, mouse mice, pay paid, rebuild rebuilt, rewrite rewrote rewritten,
    ride rode ridden, run ran, see saw seen, sell sold, send sent, shoot shot, show shown,
    sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
    steal stole stolen, stick stuck, swim swam swum, take took taken, teach taught, think thought,
    throw threw thrown, tooth teeth, understand understood, wake woke woken, wear wore worn,
    woman women, write wrote written
"""
_FORMS = {form: group.split() for group in _IRREGULAR.split(",") for form in group.split()}


def forms(word: str) -> list[str]:
    """The irregular forms of a word, the base form first, or else just the word."""
    return _FORMS.get(word) or [word]
