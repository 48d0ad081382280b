"""What credentials look like. docs/privacy.md says why these rules are our own.

A rule is tried only where one of its plain-text cues stands, and compiled only then. Every
pattern either has a bounded length or stops where its next cue could start, so time stays linear.
"""

from collections.abc import Callable
from typing import NamedTuple

from everlog.secrets.judge import chosen, issued, random


class Rule(NamedTuple):
    kind: str
    cues: list[str]
    rest: str  # follows a cue; the secret is its group or, if it has none, both together
    plausible: Callable[[str], bool]


def _token(kind: str, prefixes: str, rest: str = r"[\w-]{20,}") -> Rule:
    return Rule(kind, prefixes.split(), rest, issued)


# Anything but another armour line, such as headers, line numbers and escaped line breaks.
_GAP = r"(?:(?!-----)[\s\S]){0,200}?"
_BASE64_LINE = r"[A-Za-z0-9+/]{40,}+=*+"

# These cues are the start of a word, in exactly this letter case.
BY_PREFIX = (
    _token("Anthropic key", "sk-ant-"),
    _token("AWS key id", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    _token("AWS Bedrock key", "ABSK", r"[A-Za-z0-9+/]{80,}=*"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    _token("GitLab token", "glpat- gldt- glrt- glptt-", r"[\w-]{20,}(?:\.\w+){0,2}"),
    _token("Google credential", "AIza GOCSPX- 1//0"),
    _token("Google credential", "ya29.", r"(?:c\.)?[\w-]{20,}"),
    _token("Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}"),
    _token("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", r"[\w-]{16,}"),
    _token("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"\w{16,}"),
    _token("package registry token", "npm_", r"[A-Za-z0-9]{36,}"),
    _token("package registry token", "pypi-Ag rubygems_ dckr_pat_"),
    _token("service token", "dop_v1_ doo_v1_ glsa_ shpat_ shpss_ lin_api_ ntn_ figd_ PMAK-"),
    _token("service token", "sbp_ sb_secret_ nfp_ tskey- hvs. dp.pt. dp.st. pul- ATATT3 sntryu_"),
    _token("service token", "dapi", r"[0-9a-f]{32}\b"),
    _token("API key", "gsk_ pplx- nvapi- tvly- lsv2_ pcsk_"),
    # Ordinary names start like this too.
    Rule("API key", ["sk-", "sk_", "xai-", "r8_"], r"[\w-]{20,}", random),
    _token("SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    _token("age key", "AGE-SECRET-KEY-", r"[A-Z0-9-]{50,}"),
    _token("JSON web token", "eyJ", r"[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{16,}"),
    Rule(
        "webhook address",
        ["hooks.slack.com/", "discord.com/api/webhooks/", "api.telegram.org/"],
        r"(?:services/|workflows/|bot)?([\w/:-]{40,})",
        issued,
    ),
    Rule(
        "private key",
        ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"],
        # A key that was cut short has no closing line, and is still worth hiding.
        rf"{_GAP}({_BASE64_LINE}(?:{_GAP}{_BASE64_LINE})*+(?:{_GAP}(?=\s?-----END))?)",
        issued,
    ),
)

_QUOTE = r"""\\{0,3}["'`]"""
# The end of a name, then `=`, `:`, `:=` or `=>` as in code, settings files, headers and Markdown.
_GETS = rf"(?:{_QUOTE}\]?|\*\*)?[ \t]{{0,20}}(?:: ?str ?=|:=|=>|[:=](?:\*\*)?)[ \t]{{0,20}}"
_KEY = r"([\w+/~-][\w+/~.-]{15,}={0,2})"
_PASSWORD = r"""([^\s"'`\\,;&<>(){}\[\]]{6,200}+)(?![(\[{<])"""
_QUOTED_PASSWORD = rf"""{_QUOTE}([^\s"'`\\]{{6,200}}+){_QUOTE}"""
_PASSWORD_NAMES = ["password", "passwd", "passphrase", "_pass", "_pwd", ";pwd"]

# These cues count anywhere, in any letter case.
BY_CONTEXT = (
    Rule("password in an address", ["://"], r"""[^\s:/@"]{0,64}+:([^\s/@"]{4,200}+)@\w""", chosen),
    Rule("authorization header", ["bearer "], _KEY, random),
    Rule("authorization header", ["authorization"], rf"{_GETS}(?:{_QUOTE})?\w+ {_KEY}", random),
    Rule("password", _PASSWORD_NAMES, _GETS + _QUOTED_PASSWORD, chosen),
    Rule("password", _PASSWORD_NAMES, _GETS + _PASSWORD, chosen),
    Rule("password", ["--password ", "password is "], rf"(?:{_QUOTE})?{_PASSWORD}", chosen),
    Rule(
        "password",
        ["curl "],
        rf"[^\n]{{0,120}}?(?:-u|--user) (?:{_QUOTE})?[\w.@-]{{1,64}}:{_PASSWORD}",
        chosen,
    ),
    Rule(
        "key or token",
        [
            *("secret", "token", "credential", "apikey", "api-key", "api key", "accountkey"),
            *("secretkey", "accesskey", "privatekey", "_key", "key_base", "_auth", '"auth'),
        ],
        rf"(?:{_GETS}| is )(?:{_QUOTE})?{_KEY}",
        random,
    ),
    Rule("key or token", ["--token ", "--api-key "], rf"(?:{_QUOTE})?{_KEY}", random),
)
