"""The HTML page, and masking in every format."""

import json
from html.parser import HTMLParser

import msgspec
import pytest
from click.testing import CliRunner
from scripted_sessions import Claude
from viewer.texts import HOSTILE, KEY, PRIVATE_KEY

from everlog import Memory, Record
from everlog.cli.app import everlog
from everlog.export import FORMATS
from everlog.export.masking import Masker
from everlog.records import EPOCH, Part, Step

TYPED = "\n__init__.py src/**/*.py 2*3*4 &amp; <b>\r\n3. c\n7. a\n\n    indented\tcode  "
PASSWORD = "vX7-plum-91qz"
KEY_LINE = PRIVATE_KEY.splitlines()[6]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.typed, self._inside = set(), [], [], False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        self._inside = ("class", "typed") in attributes

    def handle_endtag(self, tag):
        self._inside = False

    def handle_data(self, data):
        if self._inside:
            self.typed.append(data)


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    shown, secret = Claude("shown"), Claude("secret", cwd=f"/work/{KEY}")
    shown.user(TYPED)
    shown.user(HOSTILE)
    shown.write("<img src=x onerror=hurt()>.html", HOSTILE)
    shown.run(HOSTILE, HOSTILE, code=1)
    shown.say(f"**Done.** ![a](https://example.invalid/a.png) [b](file:///etc/x)\n\n{HOSTILE}")
    secret.user(f"Try {PASSWORD} and {KEY}")
    secret.write(".env", f"DB_PASSWORD={PASSWORD}\nPORT=5432\n")
    secret.write("id.pem", PRIVATE_KEY)
    secret.edit("id.pem", KEY_LINE, "removed")
    secret.run(f"deploy --token {KEY} && echo deployed", "deployed")
    with Memory(folder / "home", "UTC") as memory:
        memory.ingest([shown.save(folder), secret.save(folder)])
        memory.label("shown", name="An old name")
        memory.label("shown", name="</title><script>hurt()</script>", tag="private-tag")
        memory.label("secret", name=f"About {KEY}")
        yield memory


def test_the_page_has_the_exact_words_and_nothing_that_acts(memory):
    html = "".join(memory.export("html", session="shown"))
    page = Page(html)
    assert page.typed == [TYPED, HOSTILE.replace("\0", "␀")]
    assert "<strong>Done.</strong>" in html
    assert "<title>&lt;/title&gt;&lt;script&gt;" in html
    assert ("class", "badge failed") in page.attributes
    assert not page.tags & {"script", "img", "link", "iframe", "object", "form", "svg", "base"}
    harmless = {"class", "id", "title", "dir", "href", "lang", "charset", "name", "content"}
    assert {name for name, _ in page.attributes} <= harmless | {"http-equiv", "style"}
    assert all(v.startswith("text-align:") for name, v in page.attributes if name == "style")
    links = [value for name, value in page.attributes if name == "href"]
    assert all(link.startswith(("#", "https://", "http://")) for link in links)
    assert "private-tag" not in html
    assert "An old name" not in html


def test_several_sessions_or_none_make_one_page(memory):
    assert "".join(memory.export("html")).count("<section") == 2
    assert "0 sessions" in "".join(memory.export("html", until="2020-01-01"))


@pytest.mark.parametrize("format", FORMATS)
def test_masking(memory, format):
    masked, bare, usual = (
        "".join(memory.export(format, mask=mask)) for mask in (True, False, None)
    )
    assert usual == (masked if format == "html" else bare)
    for secret in (KEY, PASSWORD, KEY_LINE):
        assert secret in bare
        assert secret not in masked
    assert "PORT=5432" in masked


def test_masked_lines_can_be_taken_back_with_their_steps(memory, tmp_path):
    path = tmp_path / "masked.jsonl"
    path.write_text("".join(memory.export("jsonl", mask=True, session="secret")), "utf-8")
    with Memory(tmp_path / "home") as other:
        assert not other.ingest(path).problems
        last = list(other.records(type="action"))[-1]
        assert last.value(last.steps[0].text) == "deploy --token [masked] && echo deployed"
        assert other.replay(".env").content == "DB_PASSWORD=[masked]\nPORT=5432\n"


def test_every_field_that_holds_text_is_masked():
    texts = {f.name: KEY for f in msgspec.structs.fields(Record) if f.type in (str, str | None)}
    record = Record(
        ts=EPOCH,
        steps=[Step("edit", KEY, (0, 20), KEY)],
        data={KEY: [{"about": KEY}], "password": PASSWORD, "count": 3},
        part=Part("whole", 99, [(0, len(KEY))]),
        **texts,
    )
    masked = Masker([]).record(record)
    assert KEY[:20] not in msgspec.json.encode(masked).decode()
    assert masked.data == {"[masked]": [{"about": "[masked]"}], "password": "[masked]", "count": 3}


def test_the_command(memory, tmp_path):
    def run(*arguments):
        start = ["--home", str(memory.home), "export", "--session", "secret"]
        return CliRunner().invoke(everlog, [*start, *arguments]).output

    run("--out", str(tmp_path / "one.HTML"))
    assert (tmp_path / "one.HTML").read_text("utf-8") == run("--format", "html")
    assert KEY not in run("--format", "html") + run("--mask")
    assert KEY in run("--format", "html", "--no-mask")
    first = json.loads(run("--format", "jsonl", "--mask").splitlines()[0])
    assert first["text"] == "Try [masked] and [masked]"
