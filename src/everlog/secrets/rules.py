"""What credentials look like. docs/privacy.md says why these rules are our own.

A rule is tried only where one of its plain-text cues stands, and compiled only then. Every
pattern either has a bounded length or stops where its next cue could start, so time stays linear.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from everlog.secrets.judge import chosen, given, issued, random


class Rule(NamedTuple):
    kind: str
    cues: list[str]
    rest: str  # follows a cue; the secret is the group that matched, or else both together
    plausible: Callable[[str], bool]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _token(kind: str, prefixes: str, rest: str = r"[\w-]{20,}") -> Rule:
    return Rule(kind, prefixes.split(), rest, issued)


# Anything but another armour line, such as headers, line numbers and escaped line breaks.
_GAP = r"(?:(?!-----)[\s\S]){0,200}?"
_BASE64_LINE = r"[A-Za-z0-9+/]{40,}+=*+"

# These cues are the start of a word, in exactly this letter case.
BY_PREFIX = (
    _token("Anthropic key", "sk-ant-"),
    _token("AWS key id", "AKIA ASIA", r"[A-Z0-9]{16}(?![^\W_])"),
    _token("AWS Bedrock key", "ABSK", r"[A-Za-z0-9+/]{80,}=*"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{20,}|\w{20,}"),
    _token("GitHub token", "github_pat_", r"\w{20,}"),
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
    _token("service token", "dapi", r"[0-9a-f]{32}(?![^\W_])"),
    _token("API key", "gsk_ pplx- nvapi- tvly- lsv2_ pcsk_"),
    # Ordinary names start like this too.
    Rule("API key", ["sk-", "sk_", "xai-", "r8_"], r"[\w-]{20,}", random),
    _token("SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    _token("Django key", "django-insecure-", r"""[^\s"'\\]{20,}"""),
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

QUOTE = r"""\\{0,3}["'`]"""
_KEY = r"([\w%+/~-][\w%+/~.:-]{15,}={0,2})"
# A shell's word, and a string in code.
_WORD = r"""(?:'([^'\n]{4,200}+)'|\\?"([^"\\\n]{4,200}+)\\?"|([^\s"'`\\;|]{4,200}+))"""
_STRING = rf"""{QUOTE}([^\s"'`\\]{{4,200}}+){QUOTE}"""
_USER = r'[^\s:/"]{0,64}+:(?!\d+[/?#])'
_SERVER = r"(?:\w+\(|[\w.-]+(?::\d+\b|/\w))"  # which an e-mail address does not end in
_ARGUMENTS = r"(?:[^\n|;]|\\\n){0,200}?"


def _option(programs: str, option: str) -> Rule:
    """A password that follows an option too short to say so itself."""
    return Rule("password", programs.split(), rf"{_ARGUMENTS} {option}(?!-){_WORD}", given)


# These cues count anywhere, in any letter case. A credential with a name is found by `values`.
BY_CONTEXT = (
    Rule("password in an address", ["://"], rf'{_USER}([^\s/"]{{4,200}})@[\w\[]', given),
    Rule("password in an address", [":"], rf'(?<=\w:)([^\s/":]{{4,200}})@{_SERVER}', given),
    Rule("password in an address", ["://"], r"([\w-]{20,200}+)(?::[\w-]{0,20})?@\w", random),
    Rule("authorization header", ["bearer "], _KEY, random),
    Rule("authorization header", ["authorization"], rf"[^\w\n]{{1,9}}\w{{3,12}} {_KEY}", random),
    Rule("cookie", ["cookie"], rf"[^\n]{{0,200}}?(?i:sess(?:ion)?(?:_?id)?|sid)={_KEY}", random),
    _option("mysql mariadb 7z unrar", "-p"),
    _option("sshpass mongo rabbitmqadmin login", "-p ?"),
    _option("sqlcmd bcp zip mosquitto_ ipmitool", "-P ?"),
    _option("redis-cli valkey-cli", "-a "),
    _option("ldap", "-w ?"),
    _option("openssl", "(?:-k |pass:)"),
    _option(
        "curl smbclient", r"(?:-[uUa]|--user|--auth|--proxy-user)[ =]?[\"']?[\w.@\\-]{1,64}[:%]"
    ),
    _option("htpasswd", r"-\w{0,4}b\w{0,4} (?:\S{1,99} ){1,2}(?=\S{4,200}(?:\n|$))"),
    Rule("password", ["sqlplus ", "pdp ", ":thin:"], r"(?:-\w )?\w{1,64}/([^\s@]{4,200}+)", given),
    Rule(
        "password",
        ["net user ", "/user:", "add_user ", "change_password ", ":5432:"],
        r"(?:[\w\\.@-]{1,64} |[\w*-]{1,64}:[\w*-]{1,64}:)" + _WORD,
        chosen,
    ),
    Rule("password", ["identified "], rf"(?i:with \w{{1,40}} )?(?i:by) {_WORD}", given),
    Rule("password", ["securestring "], rf"(?:-String )?{_STRING}", given),
    Rule(
        "password",
        ["echo ", "printf "],
        r"""(?:-n |'%s' )?["']?(?:\w{1,32}:)?([^\s"']{4,200}+)["']? ?\|"""
        r"[^\n|]{0,200}?(?:passw|-stdin|sudo -S|with-token)",
        given,
    ),
    # The last string after a user's name, in a call that signs in.
    Rule(
        "password",
        ["login", "signin", "auth", "credential", "connect", "new pdo", "jwt.", "wifi."],
        rf"\w{{0,30}}+(?: ?[=:] ?)?[(\[][^\n()]{{1,200}}, ?{_STRING}",
        chosen,
    ),
)
