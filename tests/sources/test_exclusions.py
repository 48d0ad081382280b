"""An entry of `exclude` excludes what its writer meant, or is refused."""

import json
import os

import pytest
from sources import writers as w
from sources.writers import claude, claude_path, lines, uid, write

from everlog.errors import BadInput
from everlog.hooks import settings
from everlog.ingest.exclusions import Exclusions


def covers(entry, folder):
    return Exclusions([entry], {}).covers(str(folder))


def configure(memory, text):
    (memory.home / "config.toml").write_text(text)


@pytest.mark.parametrize(
    "entry",
    [
        *(f"~/clients{end}" for end in ("", "/", "/*", "/**", "/**/*", "/*/", "/.", "/a*", "\n")),
        *(f"{home}/clients" for home in ("$HOME", "${HOME}", "%USERPROFILE%", "$env:UserProfile")),
        *(f"{a}~/clients{b}" for a, b in ("''", '""', "“”", "  ", " '", "\u202a\u200b", "\xa0 ")),
        *("~\\clients\\*", "~//clients", "~/other/../clients", "~/CLIENTS", "~/*/acmé co"),
        *("~/**/src", "~/clients/**/acm? co", "~/{tax,clients}", "~/[a-c]lients", "clients/*"),
        *("**/clients/**", "*/clients/*", "* co", "acme\u0301 co", "~/clients/acmé\\ co"),
        *("https://example.com/us/shop", "https://me:token@example.com/us/shop.git/", "us/*"),
        *("git@example.com:us/shop.git", "ssh://git@example.com:22/us/shop", "example.com:us/*"),
        *("https://example.com", "example.com/us/shop.git", "https://example.com/us/shop/tree/a"),
    ],
)
def test_an_entry_excludes_however_it_is_written(user_home, entry):
    project = user_home / "clients/acmé co"
    write(project / ".git/config", b'[remote "origin"]\nurl = git@example.com:us/shop.git\n')
    (project / "src").mkdir()
    assert covers(entry, project / "src")
    assert not covers(entry, user_home / "clients-old/acme")


@pytest.mark.parametrize(
    ("entry", "folder"),
    [
        ("C:\\Work\\*", "c:/work/shop"),
        ("c:/work", "\\\\?\\C:\\Work\\shop"),
        ("/c/work", "C:\\work\\shop"),
        ("\\\\wsl$\\Ubuntu\\srv", "//wsl$/ubuntu/srv/shop"),
        ("file:///srv/my%20shop", "/srv/my shop"),
        ("/srv/café", "/srv/cafe\u0301"),
        ("/srv/[old] shop", "/srv/[old] shop"),
        ("/srv/Acme, Inc", "/srv/Acme, Inc"),
        ("/srv/kids'", "/srv/kids'"),
        ("/srv/*", "/srv"),
    ],
)
def test_a_folder_need_not_be_on_this_machine(entry, folder):
    assert covers(entry, folder)
    assert not covers(entry, "/other/shop")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_are_followed_and_an_existing_folder_is_taken_at_its_name(user_home, tmp_path):
    real = tmp_path / "$odd|name"
    real.mkdir()
    (user_home / "clients").mkdir()
    (user_home / "clients/acme").symlink_to(real)
    assert covers("~/clients/*", real)
    assert covers(str(real), user_home / "clients/acme")
    assert not covers("", real)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (f"[capture]\nexclude = [{json.dumps(entry)}]", cause)
            for entry, cause in [
                ("./shop", "relative"),
                ("'../shop'", "relative"),
                (".", "relative"),
                ("$WORK/shop", "variable"),
                ("%WORK%\\shop", "variable"),
                ("~clients/shop", "unknown user"),
                ("~/a, ~/b", "several paths"),
                ("/srv/a;/srv/b", "several paths"),
                ("!~/shop", "exception"),
                ("^/srv/.*$", "regular expression"),
                ("C:\temp", "single quotes"),
                ("/srv/\0", "control character"),
                ("{a,b}" * 30, "alternatives"),
            ]
        ),
        ('[capture]\nexclude = ["C:\\Users\\me"]', "single quotes"),
        ('[capture]\nexclude = "shop, diary"', "as a list"),
        ('Excludes = ["shop"]', "belongs under"),
        ('[exclude]\npaths = ["shop"]', "belongs under"),
        ('[projects.moved]\nexclude = "shop"', "belongs under"),
    ],
)
def test_what_cannot_match_is_refused_and_nothing_is_captured(memory, user_home, text, cause):
    write(claude_path(user_home), lines(claude(1, "user", "private")))
    configure(memory, text)
    with pytest.raises(BadInput, match=cause):
        memory.sync()
    for cwd in (w.SHOP, None):
        with pytest.raises(BadInput, match=cause):
            settings.load(memory.home, cwd)
    configure(memory, "")
    assert w.prompts(memory) == []


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_settings_behind_a_broken_link_do_not_count_as_none(memory, tmp_path):
    (memory.home / "config.toml").symlink_to(tmp_path / "unmounted/config.toml")
    with pytest.raises(BadInput, match="link"):
        memory.sync()


@pytest.mark.parametrize("entry", ["sho*", "*op", "**/s?op/**"])
def test_a_single_pattern_holds_for_capture_and_hooks(memory, user_home, entry):
    queued = {"type": "queue-operation", "operation": "enqueue", "content": "names no folder"}
    write(claude_path(user_home, uid(1)), lines(queued))
    write(claude_path(user_home, uid(2)), lines(claude(2, "user", "private")))
    write(claude_path(user_home, uid(3)), lines(claude(3, "user", "open", cwd="/srv/blog")))
    configure(memory, f"[capture]\nexclude = '{entry}'")
    assert (memory.sync().excluded, w.prompts(memory)) == (2, ["open"])
    assert settings.load(memory.home, w.SHOP).excluded
    assert not settings.load(memory.home, "/srv/blog").excluded
