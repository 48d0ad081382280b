"""Cues for what people say of themselves."""

from everlog.facts.cues import cue
from everlog.facts.english.words import HABIT, KIN, MONTH, NUMBER, PAST, WEEKDAY
from everlog.text.cues import ADVERBS

# fmt: off
# True of the person wherever it is said, so these are global even inside a project.
SELF = (
    cue("identity", 0.8, rf"""
        \bmy (?:name|birthday|pronouns|time ?zone|(?:native|first) language|home ?town|blood type
            |(?:github )?(?:username|handle)) (?:is|are)\b | ^call me\b
        | ^i(?:'m| am) {ADVERBS}(?:not )?(?:an? )?(?:allergic|vegan|vegetarian|pescatarian|diabetic
            |colou?r[- ]?blind|dyslexic|left-handed|pregnant|married|retired|based in|from \w
            |\d+ years old|lactose|gluten|new to (?!this|the|it))
        | ^i (?:can't|cannot) (?:eat|drink)\b
        | ^i have (?:\w+ )?(?:asthma|diabetes|adhd|\w+ allergy)\b
        | ^i(?:'ve| have) (?:\w+ )?(?:\d+|{NUMBER})\+? years of\b
        | ^i(?:'m| am) an? (?!bit|little|lot|big|huge)(?:[\w-]+ ){{0,3}}(?:developer|engineer
            |scientist|designer|student|teacher|nurse|doctor|manager|researcher|writer|lawyer
            |analyst|freelancer)\b
        | ^as an? (?!result|rule|test|start|first|next|follow|last|reminder|side|user|workaround)
            (?:[\w-]+ ){{0,3}}(?:\w+(?:ist|ian|ic|ent|er|or)|vegan|nurse|mom|mum|dad)$
        | ^i {ADVERBS}(?:live in|work (?:at|for|as)|grew up|was born)\b
        | ^my {KIN}(?:'s (?:name|birthday) is| is (?:called|named|allergic))\b""", "personal"),
    cue("taste", 0.7, rf"""
        ^i {ADVERBS}(?:much |do )?(?:prefer|hate|dislike|can't stand)\b(?! (?:the|option|your)\b)
        | ^i (?:always|never) (?!{PAST}\b|\w+ly\b|thought|knew|seem|get|forget|know|said)\w+ \w
        | ^my (?:all-time )?(?:favou?rite|preferred|preference)\b""", "preference"),
    cue("family", 0.45, rf"""^my {KIN}\b(?! (?:says|said|was))
        | ^i have (?:an?|{NUMBER}|\d) (?:\S+ )?{KIN}s?\b""", "personal"),
    cue("tools", 0.45, rf"""
        ^i {ADVERBS}use\b | ^my (?:editor|shell|os|laptop|machine|terminal) is\b
        | ^i(?:'m| am) on (?:an? )?(?:mac|windows|linux|ubuntu|debian|fedora|arch|nixos|wsl)
        """, "preference"),
    cue("move", 0.4, rf"^i(?:'ve| have)? {ADVERBS}(?:moved|relocated) to [\w ]+\.? \^$",
        "personal"),
)

# These count outside projects only: "I adopted a dog" lasts, where "I updated the branch" does not.
LIFE = (
    cue("musing", 0.05, rf"""
        ^i(?:'m| am| was|'ve {ADVERBS}been| have been) {ADVERBS}(?:a bit |not |so |more )?
            (?:thinking|wondering|looking|trying|considering|curious|interested|sure|glad|excited
            |hoping|meaning|wanting|open|leaning|worried|concerned|sorry|feeling|happy|having
            |struggling|surprised|going to)\b
        | ^i(?:'ll|'d| will| would| might| should| could| can)\b
        | ^i(?:'ve| have)? {ADVERBS}(?:do |don't |didn't |had )?(?:think(?! i(?:'m|'ve| have) )
            |thought|guess|wonder|hope|feel|know|mean|see|want|wanted|need (?:to|some|help|you|a)
            |heard|appreciate|agree|find|apologi[sz]e|understand|realize|believe|no idea
            |(?:like|love) (?:the|that|this|these|those|your|how|it))\b""", "personal"),
    cue("plan", 0.25, rf"^(?:i|we)(?:'m|'re| am| are|'ve been) {ADVERBS}planning\b", "personal"),
    cue("ongoing", 0.42, rf"""\b(?:i|we)(?:'ve| have) {ADVERBS}been\b | ^been \w+ing\b
        | \b(?:i'm|i am|we're|we are) {ADVERBS}\w+ing\b""", "personal"),
    cue("event", 0.5, rf"\b(?:i|we)(?:'ve| have)? {ADVERBS}(?:{PAST}|was|were)\b", "personal"),
    cue("liking", 0.6, rf"""\bi {ADVERBS}(?:don't |do not )?(?:love|like|enjoy)\b | \bfavou?rite\b
        | \bi'm {ADVERBS}(?:into|a (?:big |huge )?fan)\b""", "preference"),
    cue("trait", 0.6, rf"^i {ADVERBS}{HABIT}", "personal"),
    cue("state", 0.45, r"^(?:[^,]{1,30}, )?(?:i|we|my|our)\b", "personal"),
    cue("mention", 0.25, r"\b(?:i|my|our|me)\b", "personal"),
    cue("figure", 0.05, r"^(?:it|they|he|she)\b.*\d", "personal"),
)
MODIFIERS = (
    cue("number", 0.25, rf"\d|\b{NUMBER}\b"),
    cue("name", 0.17, r'\^$|"'),
    cue("date", 0.12, rf"""\b(?:{WEEKDAY}s?|{MONTH}|ago|yesterday|today|tonight
        |(?:last|past|next) (?:\w+ )?(?:night|week|weekend|month|year|summer|winter|spring|fall)s?
        )\b"""),
    cue("news", 0.08, r"\b(?:just|recently|finally|new|now|currently|already|so far|since)\b"),
    cue("habit", 0.1, r"""\b(?:usually|always|used to|every|daily|weekly|each|typically
        |(?:a|per) (?:day|week|month))\b"""),
    cue("own", 0.08, r"\b(?:my|our)\b"),
    cue("belonging", 0.12, r"\b(?:my|our) (?:[\w-]+ ){0,4}\$?\d"),
    cue("people", 0.08, rf"\b(?:{KIN}|family|friend|neighbou?r|roommate|boss|colleague)s?\b"),
    cue("done", 0.15, rf"(?<=\w )(?:i|we)(?:'ve)? {ADVERBS}{PAST}\b"),
    cue("addressed", -0.3, r"\byour?\b"),
    cue("supposed", -0.4, r"""^(?:let's say|suppose|please|imagine|if)\b | \b(?:we|i) will\b
        | \b(?:write|give|tell|show|suggest to) me\b"""),
    cue("hedged", -0.1, r"\b(?:maybe|might|perhaps|probably|would|could|if)\b"),
    cue("vague", -0.05, r"\b(?:some|something|things?|stuff|ideas?|more)\b"),
    cue("pointing", -0.08, r"^(?:\S+ ){1,3}(?:it|them|that|this)\b | ^(?:\S+ ){1,3}\S+$"),
    cue("debugging", -0.4, r"""\b(?:errors?|exceptions?|bugs?|code|function|script|file|command
        |branch|variable|query|array)\b"""),
)
# fmt: on
