"""What the pages show, read over plain HTTP."""

import html
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_sessions import Claude
from viewer.texts import KEY

from everlog import Memory
from everlog.viewer import formulas, listing, markup, matches

LISTS = ["/", "/briefing", "/search", "/sessions", "/files", "/episodes", "/facts", "/marks"]
LISTS += ["/decisions", "/commands"]


def words(page):
    assert page.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page.text)).split())


def test_an_empty_memory_says_what_to_do(fresh):
    assert "everlog sync" in words(fresh.get("/"))
    for path in LISTS:
        assert re.search('class="empty"|nothing to brief on', fresh.get(path).text), path


def test_new_records_and_a_replaced_index_show_without_a_restart(fresh, tmp_path):
    for text in ("The heron came back.", "The owl came back."):
        with Memory(tmp_path / "home") as memory:
            memory.add(text, session="birds")
        assert text in words(fresh.get("/session?id=birds"))
        shutil.rmtree(tmp_path / "home" / "index")


def test_a_session_says_how_to_continue_it(fresh, tmp_path):
    with Memory(tmp_path / "home") as memory:
        memory.add("The heron came back.", session="<b>birds")
    assert "everlog resume --in CLIENT '<b>birds'" in words(fresh.get("/session?id=<b>birds"))


def test_the_home_page_follows_its_filters(client):
    shop, station = (words(client.get(f"/?project={name}")) for name in ("bookshop", "weather"))
    assert "same receipt" in shop and "same receipt" not in station
    assert "653 degrees" in station and "653 degrees" not in shop
    assert "400 turns on 4 days in 2023" in words(client.get("/?client=generic"))


def test_a_day_in_the_calendar_leads_to_where_that_day_starts(client):
    calendar = client.get("/?year=2023").text
    address = re.search(r'href="([^"]*)" title="Fri 17 Nov 2023: 101 turns"', calendar)[1]
    session = re.search(r'class="row" href="([^"]*)"', client.get(address).text)[1]
    assert "Stanza 299." in words(client.get(html.unescape(session)))


def test_the_briefing_links_each_line_to_its_record(client):
    page = client.get("/briefing?project=bookshop").text
    address = re.search(r'Last request.*?href="([^"]*)"', page)[1]
    assert "pick that up next time" in words(client.get(address))


def test_quotes_ask_for_exact_text(client):
    exact = client.get("/search", params={"q": '"atabase is lock"'}).text
    assert "<mark>atabase is lock</mark>" in exact
    assert "Nothing found" in words(client.get("/search", params={"q": '"locked is database"'}))


def test_a_command_is_shown_with_its_prompt_and_outcome_and_without_its_secret(client):
    page = client.get("/search", params={"q": "pytest token", "project": "vault"})
    assert "Prompt: Use the staging key" in words(page)
    assert "failed" in words(page) and "pytest --token masked" in words(page)
    assert "FAILED test_a.py" in words(page) and KEY[:12] not in page.text


def test_a_widened_answer_says_so(client):
    page = words(client.get("/search", params={"q": "herons yesterday"}))
    assert "widened" in page and "outside the window" in page


@pytest.mark.parametrize("query", ["(", '"', "a/b'c*", "\x00", "日本語のテスト", "\\", "z" * 9000])
def test_any_string_is_a_query(client, query):
    for exact in ("", "1"):
        assert client.get("/search", params={"q": query, "exact": exact}).status_code == 200


def test_the_pages_of_a_long_session_hold_each_record_once(client):
    pages = [client.get("/session", params={"id": "long/one?", "page": n}) for n in (1, 2, 3)]
    found = [re.findall(r"<p[^>]*>Stanza (\d+)", page.text) for page in pages]
    assert [len(page) for page in found] == [150, 150, 100]
    assert [int(n) for page in found for n in page] == list(range(400))


def test_every_record_has_a_link_that_opens_it(client, memory):
    session = memory.search("sort_keys").hits[0].session
    page = client.get("/session", params={"id": session}).text
    for record in memory.records(session=session):
        assert f'href="/record/{record.id}"' in page
        assert re.search(
            f'id="{record.id}" class="[^"]*target', client.get(f"/record/{record.id}").text
        )


def test_a_shortened_record_says_so_and_can_be_read_whole(fresh, tmp_path):
    with Memory(tmp_path / "home") as memory:
        record = memory.add("**long** " * 3000 + "the end", session="s", role="assistant")
    page = fresh.get("/session?id=s")
    assert "7,007 more characters" in words(page) and "the end" not in words(page)
    assert record.text in fresh.get(f"/raw/{record.id}").text


def test_an_episode_shows_its_dead_end_and_its_fix(client, memory):
    episode = memory.episodes("sort_keys")[0]
    assert f"/episode/{episode.id}" in client.get("/episodes?status=resolved").text
    assert f"/episode/{episode.id}" not in client.get("/episodes?status=open").text
    page = words(client.get(f"/episode/{episode.id}"))
    assert re.search("dead end.*sort_keys=True.*The fix.*passed", page)


def test_a_mark_can_belong_to_one_project(client, memory):
    client.post("/marks", data={"topic": "Calibrate the vane", "folder": "/home/user/weather"})
    for project, shown in (("weather", True), ("bookshop", False)):
        assert ("Calibrate the vane" in memory.now(project=project).text) is shown


def test_lines_keep_their_numbers_across_hunks_and_gaps():
    diff = listing.of_diff("@@ -9,2 +9,2 @@\n a\n-b\n+c\n@@\n+d\n", "x.txt")
    assert [(row.number, row.html) for row in diff.rows if row.kind != "hunk"] == [
        (9, "a"), (None, "b"), (10, "c"), (None, "d")
    ]  # fmt: skip
    file = listing.of_file("gap\na\nb\ngap\nc\ngap\n", "x.txt", [(3, 4), (9, 9)])
    assert [row.number for row in file.rows] == [None, 3, 4, None, 9, None]


PIECES = ["<img src=x>", "<script>", "![", "[", "](", "javascript:a", "https://a.invalid", ")", '"']


@given(st.lists(st.sampled_from([*PIECES, "```", "`", "\n", "> ", "<", ">", "|-:|", " "])))
def test_markdown_makes_no_element_that_loads_or_runs(pieces):
    for tag in re.findall("<[^>]*>", markup.markdown("".join(pieces))):
        assert not re.match("<(?:img|script)", tag)
        assert not re.search(r'href="(?!https://)| style="', tag)


def test_a_curated_fact_shows_its_quotation(fresh, tmp_path):
    with Memory(tmp_path / "home") as memory:
        said = memory.add("Staging is off limits for <b>migrations.")
        memory.remember("No migrations on staging", kind="rule", quote=said.text)
    page = fresh.get("/facts")
    assert "worded by assistant" in words(page)
    assert f'<a href="/record/{said.id}"><q>Staging is off limits for &lt;b&gt;' in page.text


def test_an_episode_goes_by_its_title(client, memory):
    episode = memory.episodes("sort_keys")[0]
    heading = re.search("<h1>(.*)</h1>", client.get(f"/episode/{episode.id}").text)[1]
    assert html.unescape(heading) == episode.title
    assert episode.title in words(client.get("/episodes"))


def test_a_match_is_marked_across_elements_and_never_inside_a_tag(memory):
    record = memory.search("sort_keys").hits[0]
    body = '<p class="a b">a <b>b &amp; c</b></p>'
    assert matches.marked(body, record, matches.Sought("A B &", exact=True)) == (
        '<p class="a b"><mark class="best">a </mark><b><mark class="best">b &amp;</mark> c</b></p>'
    )


@pytest.mark.parametrize(
    ("latex", "drawn"),
    [
        (r"\frac12", "<mfrac><mn>1</mn><mn>2</mn></mfrac>"),
        (r"\sqrt[3]\pi", "<mroot><mi>π</mi><mn>3</mn></mroot>"),
        (r"\text{<b>&#60;i}", "<mtext>&lt;b&gt;&lt;i</mtext>"),
        (r"\def\a{\a\a}\a", "<code"),
        (r"\begin{aligned}a&=1\\b&=2\end{aligned}", "</mtr><mtr>"),
        (r"\frac{1}{", "<code"),
    ],
)
def test_latex_becomes_mathml(latex, drawn):
    assert drawn in re.sub('</?mrow>| stretchy="false"', "", formulas.render(latex, block=False))


LATEX = r"\frac \sqrt \left \right \text{ \begin{ cases} \end{cases} \mathbb { } [ ] ^ _ & \\ \ 1.5"
HOSTILE = ["<img src=x>", r"\href{javascript:x}{y}", r"\style{color:red}{y}", r"\text{</math>}"]


@given(st.lists(st.sampled_from([*LATEX.split(), *HOSTILE, '"', "a"])))
def test_any_latex_gives_a_formula_or_its_own_text(pieces):
    drawn = formulas.render("".join(pieces), block=True)
    assert not re.search("<[^>]* (?:href|style)=", drawn)
    tags = re.findall("</?([^ >]*)", drawn)
    assert tags and all(re.fullmatch("m[a-z]+|code", tag) for tag in tags)


def test_a_file_of_an_undated_session_is_listed_last_and_without_a_date(fresh, tmp_path):
    dated, loose = Claude("dated"), Claude("loose")
    for session in (dated, loose):
        session.user("Write it.")
        session.write(f"{session.name}.py", "pass\n")
    for line in loose.lines:
        del line["timestamp"], line["cwd"]
    with Memory(tmp_path / "home") as memory:
        for session in (dated, loose):
            memory.ingest(session.save(tmp_path))
    assert re.search("dated.py .* May 2025.*loose.py 1 edit Undated", words(fresh.get("/files")))
    assert "Written Undated" in words(fresh.get("/file?path=/work/shop/loose.py"))


def test_the_briefing_keeps_its_levels_and_the_quoted_characters():
    shown = markup.briefing("# Briefing\n## Last\n- 3. *a*\n  - Reply: <b>", str)
    assert shown == (
        '<h2>Last</h2><ul><li>3. *a*</li><li class="nested">Reply: &lt;b&gt;</li></ul>'
    )
