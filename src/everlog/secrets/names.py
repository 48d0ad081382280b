"""Which names announce a credential, in code, settings and prose."""

import re
from functools import lru_cache
from typing import Literal

# A password may be anything that a person makes up. A secret usually comes from a machine. A name
# such as `key` has other meanings, and only "hints": its value must look random.
Meaning = Literal["password", "secret", "hint"]

_PASSWORDS = (
    *("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord"),
    *("storepass", "keypass", "requirepass", "masterauth", "sshpass", "dbpass", "rootpw", "bindpw"),
)
_SHORT_PASSWORDS = frozenset("pass pwd pw pword psw pswd psk pin senha".split())
_SECRETS = (
    *("secret", "apikey", "accesskey", "secretkey", "privatekey", "accountkey", "authkey"),
    *("authtoken", "apitoken", "accesstoken", "credential", "credentials", "creds", "pepper"),
)
_HINTS = frozenset(
    """key keys token tokens secrets auth authorization bearer sig signature salt pat login
    cookie sessionid jsessionid phpsessid jwt hmac fernet license""".split()
)
# Before `key`, `token` or `pass`, these words make it certain, and those make it something else.
_CERTAIN = frozenset(
    """access account admin api app auth bearer bot client deploy encryption license master
    private refresh secret service session shared signing subscription""".split()
)
_HARMLESS = frozenset(
    """cache continuation dedup dedupe first foreign has host idempotency is last max min next
    object page pagination partition primary pub public recv publishable render routing row s3
    second site sort sync tests""".split()
)
# After the telling word, these make it the name of something about a credential.
_ABOUT = frozenset(
    """address alg algo algorithm alias arn at attempts backend by class column commit cost count
    digest dir email encoder endpoint env error expires expiry field file fingerprint format hash
    hasher header hint host id ids index input issuer iterations kind label len length lifetime
    limit manager message method mode name names path pattern placeholder policy port prefix prompt
    provider rate ref regex region request reset rounds rule scheme scope size sock source stdin
    store strength time timeout title trace ttl type uri url usage user username uuid validator var
    version""".split()
)
_FILE_ENDINGS = tuple(
    ".js .jsx .ts .tsx .json .yml .yaml .toml .txt .md .py .go .rs .rb .java .sh .html".split()
)
# Phrases, and names in other languages, which are found by their spelling alone.
BY_SPELLING: dict[str, Meaning] = {
    **dict.fromkeys(("パスワード", "パスフレーズ", "暗証番号", "密码", "密碼", "口令"), "password"),
    **dict.fromkeys(("비밀번호", "암호", "пароль", "contraseña", "mot de passe"), "password"),
    **dict.fromkeys(("hasło", "lösenord", "salasana", "şifre", "mật khẩu", "heslo"), "password"),
    **dict.fromkeys(("シークレット", "秘密鍵", "密钥", "密鑰", "秘钥", "секрет"), "secret"),
    **dict.fromkeys(("キー", "トークン", "令牌", "토큰", "키", "ключ", "токен"), "hint"),
    **dict.fromkeys(("clave", "chave", "clé", "schlüssel", "jeton", "log in", "sign in"), "hint"),
}
# Every name in English holds one of these.
CUES = (
    *("pass", "pw", "psw", "psk", "pin", "secret", "key", "token", "auth", "cred", "bearer", "sig"),
    *("salt", "pepper", "_pat", "login", "cookie", "sessionid", "sessid", "jwt", "hmac", "license"),
    *("fernet", "kennwort", "wachtwoord", "senha"),
)


def describes(text: str) -> bool:
    """Whether the text ends in a word such as `id`, so that what follows is no credential."""
    return not _ABOUT.isdisjoint(words(text)[-1:])


def words(name: str) -> list[str]:
    """The words of a name in any style, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning | None:
    """What a name says of its value. Its last telling word decides: `DB_PASSWORD_PROD`."""
    if name.endswith(_FILE_ENDINGS):
        return None
    parts = words(name)
    if "".join(parts).endswith(_PASSWORDS):  # such as passWord, or `hasPassword`
        return None if parts[0] in ("has", "is") else "password"
    count = len(parts)
    while parts:
        word = parts.pop()
        after = len(parts) + 1 < count
        before = parts[-1] if parts else ""
        if word.endswith(_PASSWORDS):
            return "password"
        if word.endswith(_SECRETS):
            return "secret"
        if word in _SHORT_PASSWORDS:
            return None if before in _HARMLESS or (word == "pin" and after) else "password"
        if word in ("key", "keys", "token", "tokens") and before in _CERTAIN:
            return "secret"
        if word in _HINTS or word.endswith("token"):
            return None if before in _HARMLESS or "public" in parts else "hint"
        if word in _ABOUT:
            return None
    return None
