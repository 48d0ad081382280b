"""Keys are assembled here, so that no scanner takes this file for a leak."""

import json
import random
import string
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from everlog import secrets
from everlog.secrets import names, rules

ALNUM = string.ascii_letters + string.digits


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{seed} {length}").choices(alphabet, k=length))


HEX = noise(32, "0123456789abcdef")
TOKENS = {
    "sk-ant-api03-" + noise(93, ALNUM + "_-"): "Anthropic key",
    "sk-proj-" + noise(120, ALNUM + "_-"): "API key",
    "sk-or-v1-" + HEX * 2: "API key",
    "AKIA" + noise(16, string.ascii_uppercase + "234567"): "AWS key id",
    "AKIA" + noise(16, string.ascii_uppercase): "AWS key id",
    "ghp_" + noise(36): "GitHub token",
    f"github_pat_{noise(22)}_{noise(59)}": "GitHub token",
    "glpat-" + noise(20): "GitLab token",
    "AIza" + noise(35): "Google credential",
    "hf_" + noise(34, string.ascii_letters): "Hugging Face token",
    f"xoxb-{noise(12, string.digits)}-{noise(24)}": "Slack token",
    "sk_live_" + noise(24): "Stripe key",
    "npm_" + noise(36): "package registry token",
    f"SG.{noise(22)}.{noise(43)}": "SendGrid key",
    f"eyJ{noise(33)}.eyJ{noise(80)}.{noise(43)}": "JSON web token",
}
KEY_LINES = [noise(64, ALNUM + "+/", seed) for seed in range(4)] + [noise(22) + "=="]
PEM = ["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_LINES, "-----END RSA PRIVATE" + " KEY-----"]


@pytest.mark.parametrize(("token", "kind"), TOKENS.items(), ids=TOKENS.values())
def test_a_vendors_token_is_masked_wherever_it_stands(token, kind):
    assert secrets.find(token) == [(0, len(token), kind)]
    for place in ("Use {}.", '"a\\n{}"', "キーは{}です", "-{}\n", "\x1b[32m{}\x1b[0m", "İ?k%3D{}&"):
        assert secrets.mask(place.format(token)) == place.format("[masked]")


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("postgres://app:{}@db.internal/shop", "t1ger-lily"),
        ("redis://:{}@cache:6379", noise(20)),
        ("curl -H 'Authorization: Bearer {}' localhost", noise(40)),
        ('{{"Authorization": "Basic {}"}}', noise(30) + "=="),
        ("curl -s -u admin:{} localhost", "hunter22"),
        ("aws_secret_access_key = {}", noise(40, ALNUM + "+/")),
        ("export DD_API_KEY={}\nexport A=b", HEX),
        ('{{\\"apiKey\\": \\"{}\\"}}', HEX),
        ("İİ client_secret: {}", "3f2b8c1e-9a4d-4e7f-b6c5-0d1e2f3a4b5c"),
        ("https://api.test/v1?access_token={}&page=2", noise(32)),
        ("**API key:** `{}`", noise(32)),
        ("DB_PASSWORD={}", "Summer2024!"),
        ("password = '{}'", "a;b(c)&9zq"),
        ("Server=db;Pwd={};", "P@ssword"),
        ("my password is {} by the way", "hunter22"),
        ("API_KEY_PROD={}", noise(24)),
        ('const apiKey: string = "{}";', noise(24)),
        ("SECRET_KEY = '{}'", "k#2v!b9@r(e7+zq^w$t6n&h1_c8"),
        ("   12\t- name: DB_PASSWORD\n   13\t  value: {}", "walnut4412"),
        ("<password>{}</password>", "Maple#Tree7"),
        ("CREATE ROLE app WITH PASSWORD '{}';", "Maple#Tree7"),
        ("mysql -uroot -p{} shop", "walnut4412"),
        ("https://maps.test/a?key={}&zoom=2", noise(24)),
        ("パスワード: {}", "walnut4412"),
        ("Пароль от базы: {}", "walnut4412"),
        ("postgres://app:{}@db/shop", "p@ss1word"),
        ("old_{}_backup", "ghp_" + noise(36)),
        ('os.getenv("SECRET_KEY", "{}")', noise(24)),
        ("user,password\nbob,{}\nend", "walnut4412"),
        ("--passphrase '{}' -d", "blue whale song"),
        ("app:{}@tcp(db:3306)/shop", "walnut4412"),
        ("INSERT INTO users (mail, password)\nVALUES ('bo42@corp.io', '{}');", "walnut4412"),
        ('string ApiKey {{ get; set; }} = "{}";', HEX),
        ('jwt.sign({{ sub: id }}, "{}", {{ expiresIn: "1h" }})', noise(24)),
        ("Use {} as the token.", noise(24)),
        ("Here is the token:\n\n{}", noise(24)),
        ("the token is {} now", noise(900)),
        ("log in as admin / {} and look", "Maple#Tree7"),
        ("password: {}", "flowers22"),
        ("api_key={} next", noise(900)),
        ("https://hooks.slack.com/services/{}", f"T0AB12CD3/B0EF45GH6/{noise(24)}"),
    ],
)
def test_a_credential_is_known_by_what_stands_before_it(place, value):
    assert secrets.mask(place.format(value)) == place.format("[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PEM),
        "\r\n".join(PEM),
        json.dumps({"private_key": "\n".join(PEM)}),
        "\n".join(f"{number:6}→{line}" for number, line in enumerate(PEM)),
        "\n".join(PEM[:3]),
    ],
    ids=["plain", "crlf", "json", "numbered", "cut short"],
)
def test_no_line_of_a_private_key_survives(text):
    masked = secrets.mask(f"before {text}\nand the talk goes on")
    assert not any(line in masked for line in KEY_LINES)
    assert masked.count("[masked]") == 1
    assert masked.startswith("before ")
    assert masked.endswith("and the talk goes on")


@pytest.mark.parametrize(
    "text",
    [
        "the task-runner-configuration-v2-final is in disk-usage-2024-report-final",
        "sk-learn-compatible-estimator-classes",
        f"commit {HEX}12345678, id 3f2b8c1e-9a4d-4e7f-b6c5-0d1e2f3a4b5c",
        "api_key = os.environ['OPENAI_API_KEY']; token = get_oauth2_access_token()",
        "token: OAuth2AuthenticationToken, secret_key: settings.S3_SECRET_KEY",
        "password = request.form2.password\npassword: string;\npassword=hash2(raw)",
        "DB_PASSWORD=${DB_PASSWORD_2} postgres://user:password@localhost:5432/db",
        "ANTHROPIC_API_KEY=sk-ant-api03-" + "x" * 40,
        "Authorization: Bearer YOUR_ACCESS_TOKEN_1234",
        "https://example.com:8080/a@b http://localhost:3000/@scope/package",
        "cache_key: 2024-01-15-release-notes; max_token: 1000000000000000000",
        "password: argon2id\nfirst_pass=step1_output\npassword_rounds=100000",
        "--- PASS: TestGetSessionByID/7_hex_chars (0.00s)",
        f"Session: 2026-01-05-{HEX}, nextPageToken: {noise(24)}, PublicKey = {noise(44)}",
        "Sun 2026-03-01 10:00 | get_secret | id=a1b2c3d4e5f6 | password | session=s1a2b3c4",
        "DB_PASSWORD=\nDB_HOST=db1.internal\ncredentials.go:120:func Get()",
        '"password": "Enter your password", "hint": "Mot de passe"',
        "the password reset broke on Windows11; tests pass with `GOMAXPROCS=1`",
        f"auth failed for request {HEX}, PublicKeyToken={HEX[:16]}",
        "mailto:bob42@corp.io, node:20-alpine3@sha256:5e1c, password | b64enc",
        "the password is required, and hf_hub_download fetches npm_config_registry",
        f"if line == '{PEM[0]}': read_until('{PEM[-1]}')",
    ],
)
def test_code_names_and_placeholders_stay(text):
    assert secrets.mask(text) == text


def test_random_keys_are_seldom_taken_for_names():
    for alphabet in (ALNUM, ALNUM + "+/", ALNUM + "_-", "0123456789abcdef"):
        keys = [noise(32, alphabet, seed) for seed in range(500)]
        assert sum(key in secrets.mask(f"API_KEY={key}") for key in keys) <= 5


CUES = [cue for rule in (*rules.BY_PREFIX, *rules.BY_CONTEXT) for cue in rule.cues]
CUES += ["password", "value", ",", "|", *names.CUES, *names.BY_SPELLING]
PARTS = st.sampled_from([*CUES, *TOKENS, *PEM, HEX, *" \n=:@'\"İ\ud800"]) | st.text(max_size=4)


@given(st.lists(PARTS).map("".join))
def test_spans_are_ordered_and_masking_changes_nothing_else(text):
    edges = [0, *(edge for span in secrets.spans(text) for edge in span), len(text)]
    assert edges == sorted(edges)
    kept = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    assert secrets.mask(text) == "[masked]".join(kept)


def test_text_without_a_cue_compiles_no_rule():
    code = (
        "from everlog import secrets; secrets.mask('What did we decide on Tuesday?');"
        "print(secrets.rules.compiled.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0\n"
