"""How English and Japanese say that something has changed, or cannot change."""

import re

from everlog.facts.english.words import PAST
from everlog.text.cues import ADVERBS, CORRECTING_OPENERS, pattern

CORRECTS = pattern(
    r"""\b(?:no longer|any ?more|instead|rather than|moved|switch(?:ed|ing)?|migrat(?:ed|ion)
        |renamed|replaced|changed|(?:up|down)graded|dropp(?:ed|ing)(?! (?:off|by))|stopped|quit
        |gave up|ditched|g[eo]t(?:ting)? rid of|nowadays|these days|increased|reduced|raised
        |lowered|bumped|i meant
        |(?:went|gone) back to|reverted|prefer .{1,30} over|use \S+ not
        |now(?<!while now)(?<!right now)(?<!for now)(?<!days now)(?<!weeks now)(?<!months now)
            (?<!years now))\b | (?:,| and) not \w
    | ^(?:my|our|the) new \w+ is\b
    | ではなく|じゃなく|やめ|変更|変え|切り替え|乗り換え|移[しっ動行]|引っ越|今は|今後
    | もう.+(?:ない|ません)"""
)
CORRECTING_OPENER = pattern(rf"\b(?:{CORRECTING_OPENERS})\b|sorry|訂正|やっぱり|やはり|いや")
_THING = r"(?:(?!(?:to|with|for|in|and|because|by|as) )[^\s,;]+(?: |\b|$)){1,3}"
DROPPED = pattern(
    rf"""(?:\b(?:instead of|rather than|no longer|stopped|quit|gave up|dropp(?:ed|ing)|replaced
        |ditched|g[eo]t(?:ting)? rid of|away from
        |(?:switch|mov|migrat|chang|upgrad|renam)\w+ (?:\S+ ){{0,3}}?from)
        |(?:,| and|use \S+) not|prefer .{{1,30}} over) (?P<english>{_THING})
    | (?:n't|\bnot) (?P<ended>(?:\S+ ){{1,3}})any ?more
    | (?P<japanese>[^\s、。はがをもに]{{1,30}})\s?(?:ではなく|じゃなく|[はを](?:やめ|廃止)
        |から.{{1,20}}[にへ](?:移|変|切|乗|引))""",
    re.IGNORECASE,
)
# Only in the main clause: "we use X, but it isn't fast" does not deny X.
NEGATED = pattern(
    r"""^(?:(?!\b(?:but|because|so|which)\b|(?:,| and) (?:not|never)\b).)*?
        (?:n't\b | (?<!, )(?<!and )\b(?:not|never)\b | \b(?:no|stopped|quit|hate|dislike|avoid)\b)
    | ない|ません|嫌い|苦手|禁止"""
)
PERMITS = pattern(
    r"\b(?:is|are) (?:now )?(?:fine|ok(?:ay)?|allowed)\b | \b(?:can|may) (?:now )?use\b"
)
EVENT = pattern(rf"\b(?:i|we) {ADVERBS}(?!moved|switched|decided|used to|changed){PAST}\b")
INTENDED = pattern(
    r"\bi'll\b(?! (?:\w+ly )?have\b) | \b(?:planning|thinking (?:of|about)|considering|want to)\b"
)
# A Japanese clause is about its speaker unless it names another subject.
_OWN = "^(?:[^はが]|(?<=[私僕俺今在実])[はが])*"
ONE_EACH = pattern(
    rf"""(?P<home>^(?:i|we)(?:'ve|'m| am)? (?:\w+ )?(?:live in|(?:moved|relocated) to|based in)\b
        | {_OWN}に(?:住んで|引っ越))
    | (?P<employer>^i(?:'m| am)? (?:\w+ )?work(?:ing)? (?:at|for)\b | \bnew job at\b
        | {_OWN}に(?:勤めて|転職))
    | (?P<car>^i (?:\w+ )?drive an? ) | (?P<name>^(?:my name is|call me)\b | ^(?:私|僕)の名前は)"""
)
KEPT = pattern(
    r"^(?:i|we) (?:\w+ )?(?:keep|store) (?:my|our|the) ((?:\w+ ){1,2})(?:in|on|under|at) "
)
# A project that "switched to" one of these has left the other, though it does not say which.
RIVALS = {
    "database": "postgres postgresql mysql mariadb sqlite mongodb dynamodb",
    "node packages": "npm pnpm yarn bun",
    "python packages": "pip poetry uv pipenv conda pdm",
    "python web": "fastapi flask django litestar",
    "front end": "react vue svelte angular",
    "node tests": "jest vitest mocha",
    "python tests": "pytest unittest",
    "cloud": "aws gcp azure heroku vercel netlify",
    "editor": "vim neovim emacs vscode zed",
    "indent": "tabs spaces タブ スペース",
}
