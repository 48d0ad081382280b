"""What a shell command is for: looking, checking, changing files, or working with git."""

import re
from functools import lru_cache

from everlog.index.activity import Does
from everlog.index.activity.shell import Program, programs
from everlog.text.regex import Regex

GIT_COMMITS = frozenset("commit cherry-pick revert merge rebase am pull".split())
GIT_OPERATIONS = GIT_COMMITS | {"push", "checkout", "switch", "reset", "restore", "stash", "tag"}
_GIT_SWEEPS = GIT_OPERATIONS - {"commit", "push", "tag"} | {"apply", "clean"}

# When one of these fails, it has answered a question: there is no such file, line or process.
_LOOKS = frozenset(
    """[ [[ ag awk base64 basename bat cat cd cmp column curl cut date df diff dig dirname done
    du echo esac exit export false fd fi file find for get-childitem get-content gh grep
    head hexdump jq kill less ls lsof md5 nl od open pgrep ping pkill popd printenv printf
    ps pushd pwd read readlink realpath rg sed select-string set sleep sort source stat
    strings tail tee test tr tree true type uniq unset wait wc which whoami xargs xxd yq""".split()
)
_ASKS = frozenset("--version -h doc env help list show version".split())
_WRITERS = frozenset(
    "chmod cp install ln mkdir mv patch perl rm rsync tee touch truncate unlink".split()
)
_SCRATCH = Regex(r"/tmp/[^/]+(?:/[^/]+)?|\$\{?(?i:te?mp).*")
_FILE = Regex(r"[^*]*\w\.\w+$")
_SCRIPTS = Regex(r"python[\d.]*|node|ruby")
_FORMATS = Regex(
    r"\b(?:\w*fmt|format|prettier|black|isort|goimports|tidy|generate)\b|--(?:fix|write)\b"
)
_INSTALLS = frozenset("install add get sync tidy update upgrade download".split())
_FAMILIES = {
    "test": Regex(
        r"(?:py|vi|unit|c|next)?tests?|jest|mocha|rspec|phpunit|tox|nox|e2e|prove|ava|tap|bats"
    ),
    "lint": Regex(r"\w*lint|ruff|flake8|clippy|vet|shellcheck|rubocop|check"),
    "build": Regex(r"\w*build|compile|tsc|mypy|pyright|typecheck|gcc|g\+\+|javac|rustc"),
}
_FILLER = frozenset(
    """run go npm npx pnpm yarn bun uv cargo dotnet mvn gradle gradlew bundle exec poetry mise make
    python python3 all ci""".split()
)
_OPTION = Regex(r"^--?[\w-]+=?")
_NAME = Regex(r"[a-z][a-z_\d+]*")
# What turns on tests that a plain run leaves out: `E2E=1`, `-tags=slow` or `test:integration`.
_SWITCH = Regex(
    r"\b([A-Z][A-Z\d_]{2,})=(?:1|true)\b|-tags[= ]['\"]?(\w+)|\btest:(?!ci\b|unit\b|all\b)(\w+)"
)
_FILTERS = frozenset("awk grep jq rg sed wc".split())
_TEST_FILE = Regex(r"(?:^|/)(?:tests?|spec|__tests__|testdata)/|/test_|[._](?:test|spec)\.\w+$")


@lru_cache(maxsize=512)
def purpose(command: str) -> tuple[Does, str]:
    """What a command does, and the checks that it runs.

    Each check is a line: `test`, `lint`, `build` or another program's name, then the words that
    say what it covers, and then any `switches`.
    """
    does = Does.RUNS
    checks: list[str] = []
    for program in programs(command):
        effect = _effect(program)
        does |= effect
        if checks and program.after != "&&":
            does |= Does.HIDES_EXIT
            does |= Does.FILTERS if program.words[0] in _FILTERS else 0
        if is_inline(program):
            # A throwaway script fails for its own reasons, and hides how what feeds it ended.
            checks = checks[:-1] if program.after == "|" else checks
        elif check := _check(program, effect):
            if check.split()[0] == "test":
                check = " ".join([check, *switches(command)])
            checks.append(check)
    return does, "\n".join(dict.fromkeys(checks))[:400]


def switches(text: str) -> list[str]:
    """The names, each after a `+`, of what a command turns on for its tests."""
    return [f"+{''.join(names).lower()}" for names in dict.fromkeys(_SWITCH.findall(text))]


def of_edited(paths: list[str]) -> Does:
    """What kind of files a call edits."""
    if all(path.endswith((".md", ".rst")) or _SCRATCH.fullmatch(path) for path in paths):
        return Does.ONLY_NOTES
    return Does.ONLY_TESTS if all(map(_TEST_FILE.search, paths)) else Does(0)


def only_looks(program: Program) -> bool:
    if git := program.git:
        return git[0] not in GIT_OPERATIONS
    asks = _ASKS.intersection(program.words[1:2]) or "--help" in program.words
    return program.words[0].lower() in _LOOKS or bool(asks)


def is_inline(program: Program) -> bool:
    name, *args = program.words
    scripted = _SCRIPTS.fullmatch(name) and {"-c", "-e", "-"}.intersection(args)
    return bool(scripted or (program.stdin and not program.git))


def _effect(program: Program) -> Does:
    name, *args = program.words
    does = Does(0) if only_looks(program) else Does.WORKS
    in_place = name == "sed" and any(re.match(r"-[a-zA-Z]*i|--in-place", arg) for arg in args)
    inline = _SCRIPTS.fullmatch(name) and re.search(r"write|open\(", program.stdin or str(args))
    targets = program.outputs + (args[-1:] if name in _WRITERS else [])
    if not all(map(_SCRATCH.fullmatch, targets)) or in_place or inline:
        does |= Does.WRITES
    if program.git or program.words[:2] == ["gh", "pr"]:
        does |= Does.USES_GIT
    if git := program.git:
        harmless = {"-b", "-c", "list", "show", "--soft"}.intersection(git[1:2]) and len(git) < 4
        does |= Does.GIT if git[0] in GIT_OPERATIONS else 0
        does |= Does.SWEEPS if git[0] in _GIT_SWEEPS and not harmless else 0
        does |= Does.WRITES if git[0] in ("mv", "rm") else 0
    elif program.words[:2] == ["gh", "pr"]:
        does |= Does.USES_PULLS
    elif does & Does.WORKS and name not in _WRITERS:
        if _FORMATS.search(" ".join(w for w in program.words if w != "--format" and " " not in w)):
            does |= Does.WRITES if args and _FILE.match(args[-1]) else Does.SWEEPS
            does |= Does.FORMATS if "tidy" not in args else 0
        elif "lint" in args[:2]:  # a project's own task, which may fix what it finds
            does |= Does.SWEEPS
        elif _INSTALLS.intersection(args[:3]):
            does |= Does.WRITES
    return does


def _check(program: Program, effect: Does) -> str | None:
    name = program.words[0]
    if git := program.git:
        verb = "merge" if git[0] in GIT_COMMITS - {"commit"} else git[0]
        return f"git-{verb}" if git[0] in GIT_COMMITS or verb == "push" else None
    if not effect & Does.WORKS or name in _WRITERS:
        return None
    plain = [word for word in program.words if len(word) < 200 and "\n" not in word]
    # A folder says less than a file, and `./...` says nothing.
    named = [_OPTION.sub("", word).rstrip("./").rpartition("/")[2] for word in plain]
    names = [word for word in _NAME.findall(" ".join(named).lower()) if word not in _FILLER]
    names = ["test", *names[1:]] if program.words[:2] == ["node", "--test"] else names
    own_script = name.endswith(".sh") and len(program.words) > 1  # with verbs of its own
    for family, pattern in _FAMILIES.items():
        if not own_script and any(pattern.fullmatch(word) for word in names[:3]):
            return " ".join([family, *(word for word in names if not pattern.fullmatch(word))])
    return (
        None
        if effect & (Does.FORMATS | Does.SWEEPS)
        else " ".join(["-".join(names[:1]) or name, *names[1:8]])
    )
