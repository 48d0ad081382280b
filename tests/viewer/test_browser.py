"""The viewer in a real browser. One module, since Playwright holds its thread's event loop."""

import html
import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from viewer import stories
from viewer.texts import HOSTILE, KEY

CLIPBOARD = ["clipboard-read", "clipboard-write"]
FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()


@pytest.fixture(scope="module")
def context(server, client):
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("no Chromium is on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        context = browser.new_context(base_url=str(client.base_url), permissions=CLIPBOARD)
        context.request.get(server.url)
        yield context
        browser.close()


@pytest.fixture
def page(context, client):
    """Any script error, breach of the content policy or outside request fails the test."""
    page, trouble = context.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda r: r.url.startswith(str(client.base_url)) or trouble.append(r.url))
    yield page
    page.close()
    assert trouble == []


def test_a_search_leads_to_its_conversation_and_back_by_keyboard(page, server):
    page.goto(server.url)
    expect(page.locator(".briefing")).to_contain_text("Standing facts")
    page.keyboard.press("/")
    page.keyboard.type("raw request body last Tuesday night\n")
    expect(page.locator(".window")).to_contain_text("18:00 to Wed")
    expect(page.locator(".hits mark").first).to_have_text("raw")

    page.locator(".hits a").nth(1).focus()
    page.keyboard.press("k")
    page.keyboard.press("Enter")
    target = page.locator(".target")
    expect(target).to_contain_text("signs the raw request body")
    expect(target).to_be_in_viewport()
    page.reload()
    expect(target).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#q")).to_have_value("raw request body last Tuesday night")


def test_thinking_and_output_are_folded_and_edits_are_diffs(page, id_of):
    page.goto(f"/record/{id_of('rejects every real delivery')}")
    thought = page.locator(".thinking .prose").first
    expect(thought).to_be_hidden()
    expect(page.locator(".result .output").first).to_be_hidden()
    expect(page.locator(".added").first).to_contain_text("sort_keys=True")
    page.locator(".thinking b").first.click()
    expect(thought).to_be_visible()
    page.get_by_role("link", name="Raw", exact=True).click()
    expect(page.get_by_text("old_string: import json")).to_be_visible()


def test_a_link_opens_the_subagent_that_holds_its_record(page, id_of):
    page.goto(f"/record/{id_of('South has herons')}")
    north, south = page.locator(".agent").all()
    expect(south.get_by_text("South has herons")).to_be_visible()
    expect(north.get_by_text("North has owls")).to_have_count(1)
    expect(north.get_by_text("North has owls")).to_be_hidden()


def test_a_record_deep_in_a_long_session_is_scrolled_to(page, id_of):
    page.goto(f"/record/{id_of('Stanza 271.')}")
    expect(page.locator(".target")).to_contain_text("Stanza 271.")
    expect(page.locator(".target")).to_be_in_viewport()


def test_a_file_is_stepped_through_its_states(page):
    page.goto("/files?name=shop/webhook")
    page.get_by_role("link", name="shop/webhook.py").click()
    expect(page.locator(".change")).to_contain_text("the same receipt three times")
    page.wait_for_load_state()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".change")).to_contain_text("rejects every real delivery")
    expect(page.locator(".diff .removed")).to_have_text("import json")
    expect(page.locator(".state .badge")).to_have_text("exact")
    expect(page.locator(".content")).not_to_contain_text("import json")
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".content")).to_contain_text("import json")


def test_a_mark_is_added_prioritised_and_completed(page, memory):
    topic = "Ship <b>gift</b> cards & 金券"
    page.goto("/marks")
    page.get_by_label("Topic").fill(topic)
    page.keyboard.press("Enter")
    row = page.get_by_label("Open marks").get_by_role("listitem").filter(has_text=topic)
    with page.expect_navigation():
        row.get_by_label("Priority").select_option("critical")
    expect(row.locator(".badge")).to_have_text("critical")
    assert topic in memory.now().text and memory.marks()[0].priority == "critical"

    row.get_by_role("button", name="Done").click()
    expect(page.get_by_label("Finished marks")).to_contain_text(topic)
    page.reload()
    assert [mark.done for mark in memory.marks(done=True) if mark.topic == topic] == [True]


def test_a_fact_is_pinned_dismissed_and_restored(page, memory):
    page.goto("/facts")
    row = page.get_by_role("listitem").filter(has_text="metric units")
    row.get_by_role("button", name="Pin").click()
    expect(row).to_contain_text("pinned")
    assert "metric units" in memory.facts().facts[0].text
    row.get_by_role("button", name="Dismiss").click()
    expect(row).to_have_count(0)
    page.get_by_role("link", name="Dismissed").click()
    row.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Nothing is dismissed")).to_be_visible()


def test_hostile_text_stays_text(page, memory, id_of):
    id = id_of("Marker:")
    (file,) = memory.files("onerror")
    paths = [f"/record/{id}?raw=1", f"/raw/{id}", "/search?q=hurt", "/sessions", "/files"]
    paths += [f"/file?path={file.path}", f"/episode/{memory.episodes('hurt')[0].id}"]
    for path in [*paths, f"/briefing?project={file.project}", f"/record/{id}"]:
        page.goto(path)
        assert "hurt()" in page.inner_text("main"), path
        made = "main :is(script, img, svg, iframe, style, [onclick], [onfocus], [href^=javascript])"
        assert page.locator(made).count() == 0, path
    shown = page.inner_text(".target")
    assert HOSTILE.partition("\n")[0] in shown and "{{ 7 * 191 }}" in shown
    expect(page.locator(".target pre")).to_have_text("<script>hurt()</script>")
    expect(page.locator(".target td").first).to_have_css("text-align", "right")
    links = page.locator(".target .prose a[href]").evaluate_all("all => all.map(a => a.hostname)")
    assert links == ["example.invalid"] * 2


def test_a_secret_is_masked_until_it_is_clicked(page):
    page.goto('/search?q="staging key"')
    assert KEY not in page.content()
    page.locator(".hits .secret").click()
    expect(page.locator(".excerpt")).to_have_text(f"Use the staging key {KEY} for the ledger.")


def test_pages_fit_a_narrow_screen_and_follow_the_dark_setting(page, id_of):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    paths = ["/", "/search?q=webhook", "/sessions", "/episodes", "/facts", "/marks"]
    paths += [f"/record/{id_of('sort_keys')}", "/file?path=/home/user/bookshop/shop/webhook.py"]
    for path in paths:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator("html")).to_have_css("background-color", "rgb(20, 22, 23)")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", "rgb(248, 247, 244)")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def follow(page, link):
    with page.expect_navigation():
        link.click()


def test_a_prompt_keeps_its_exact_characters(page):
    page.goto("/session?id=typed")
    assert page.inner_text(".user .typed") == stories.TYPED
    first = stories.TYPED.partition("\n")[0]
    assert first in page.inner_text(".outline")
    page.goto("/briefing?project=orchard")
    assert first in page.inner_text(".briefing")


def test_the_filters_hold_on_every_page(page, client, memory):
    filters = {"project": ["/home/user/bookshop"], "client": ["claude-code"]}
    query = "project=/home/user/bookshop&client=claude-code"
    for start in ("/sessions?", "/search?q=webhook&", "/files?", "/episodes?"):
        first = re.search(r'href="([^"]*)" data-stop', client.get(start + query).text)[1]
        page.goto(html.unescape(first))
        links = page.locator("a[href^='/']").evaluate_all("all => all.map(a => a.href)")
        assert len(links) > 8
        for link in links:
            assert parse_qs(urlsplit(link).query).items() >= filters.items(), link

    memory.mark("Prune the pears", cwd=stories.ORCHARD)
    memory.mark("Restock the atlases", cwd="/home/user/bookshop")
    follow(page, page.get_by_role("link", name="Marks"))
    assert "atlases" in page.inner_text("main") and "Prune" not in page.inner_text("main")
    with page.expect_navigation():
        page.get_by_label("Project").select_option(stories.ORCHARD)
    assert "atlases" not in page.inner_text("main") and "Prune" in page.inner_text("main")
    assert "client=claude-code" in page.url


def test_an_edit_has_failed_although_its_result_is_on_the_next_page(page):
    page.goto("/session?id=refused")
    expect(page.get_by_text("Page 1 of 2")).to_be_visible()
    edit = page.locator(".action").last
    expect(edit.locator("summary").first).to_contain_text(re.compile("Edit.*failed", re.DOTALL))
    expect(edit.locator(".added")).to_be_hidden()


@pytest.mark.parametrize("hit", [0, 1])
def test_a_hit_opens_at_its_match_inside_long_output(page, hit):
    page.goto('/search?q="permission denied"&project=logs')
    follow(page, page.locator(".whole").nth(hit))
    expect(page.locator(".target mark")).to_have_text("Permission denied")
    expect(page.locator(".target mark")).to_be_in_viewport()


def test_a_day_opens_at_its_first_record(page):
    page.goto("/sessions?day=2025-04-02")
    follow(page, page.locator(".row"))
    expect(page.locator(".target")).to_contain_text("Watch number 60.")
    expect(page.locator(".target")).to_be_in_viewport()


def test_an_older_state_is_copied_and_downloaded_exactly(page):
    page.goto(f"/file?path={stories.ORCHARD}/pick.py")
    follow(page, page.get_by_role("link", name="Older"))
    page.locator(".content .listing").select_text()
    page.keyboard.press("ControlOrMeta+c")
    assert clipboard(page).removesuffix("\n") == stories.FIRST_STATE.removesuffix("\n")
    page.evaluate("navigator.clipboard.writeText('')")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert clipboard(page) == stories.FIRST_STATE
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "pick.py"
    assert download.value.path().read_bytes() == stories.FIRST_STATE.encode()


def test_search_and_the_calendar_suit_a_telephone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/search?q=damsons&project=/srv/{stories.LONG_NAME}")
    expect(page.get_by_role("button", name="Search")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.goto("/?project=night")
    day = page.locator(".calendar a").last
    expect(day).to_be_in_viewport(ratio=0.99)
    assert min(day.bounding_box()["width"], day.bounding_box()["height"]) >= 24


def test_nothing_is_sent_before_the_user_has_chosen(page):
    page.goto("/sessions?day=2025-04-01")
    page.evaluate("addEventListener('submit', () => (sessionStorage.sent += '!'))")
    page.evaluate("sessionStorage.sent = ''")
    page.get_by_label("Day").press_sequentially("04022025")
    page.get_by_label("Client").press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("Client")).to_be_focused()
    expect(page.get_by_role("button", name="Apply")).to_be_visible()
    assert page.evaluate("sessionStorage.sent") == ""
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert "day=2025-04-02" in page.url and "client=claude-code" in page.url


def test_a_change_to_a_mark_changes_nothing_else(page, memory):
    def state(topic):
        (mark,) = [mark for mark in memory.marks(done=True) if mark.topic == topic]
        return mark.priority, mark.flagged, mark.done

    urgent, stale = memory.mark("Net the cherries", priority="critical"), memory.mark("Mow")
    page.goto("/marks")
    memory.mark(stale.id, priority="high", done=True)
    follow(page, page.locator(f"[id='{stale.id}']").get_by_role("button", name="Flag"))
    assert state("Mow") == ("high", True, True)
    for topic in (urgent.topic, "20270115", urgent.id[:8]):
        page.get_by_label("Topic").fill(topic)
        follow(page, page.get_by_role("button", name="Add"))
    assert state(urgent.topic) == ("critical", False, False)
    assert state("20270115") == state(urgent.id[:8]) == ("normal", False, False)
    memory.mark(urgent.id, done=True)


def test_an_undated_history_is_on_no_day(page, memory):
    imported = memory.search("medlars").hits[0].ts.date()
    page.goto(f"/?client=generic&year={imported.year}")
    expect(page.locator(".activity")).to_contain_text("0 turns on 0 days")
    page.goto(f"/sessions?client=generic&day={imported}")
    expect(page.get_by_text("No sessions here")).to_be_visible()
    for path in ('/search?q="medlars"', "/session?id=loose"):
        page.goto(path)
        shown = page.inner_text("main")
        assert "Undated" in shown and str(imported.year) not in shown


def test_exact_results_keep_one_order_from_page_to_page(page):
    page.goto('/search?q="plum"&project=logs')
    shown = page.inner_text(".hits")
    follow(page, page.get_by_role("link", name="Next"))
    numbers = re.findall(r"numbered (\d+)", shown + page.inner_text(".hits"))
    assert list(map(int, numbers)) == list(range(29, -1, -1))


def test_a_link_from_an_earlier_run_opens_after_the_new_token(context, server, client, id_of):
    address = f"/record/{id_of('South has herons')}"
    page = context.new_page()
    context.clear_cookies()
    assert page.goto(address).status == 403
    page.goto(server.url)
    expect(page.locator(".target")).to_contain_text("South has herons")
    assert context.request.get(server.url, max_redirects=0).headers["location"] == "/"
    page.close()


def test_formulas_are_drawn_and_terminal_escapes_left_out(page):
    page.goto("/session?id=typed")
    expect(page.locator("math mfrac > *")).to_have_text(["1", "3"])
    expect(page.locator("math[display=block] msubsup")).to_have_text("∫01")
    expect(page.locator(".assistant .prose")).to_contain_text("for $5 or $6")
    expect(page.locator(".assistant code")).to_have_text(r"\unheardof{a_1 * b_2 * c}")
    expect(page.locator(".gist").filter(has_text="leaves")).to_have_text("with: green leaves")


def test_artifacts_are_documents_and_code(page):
    page.goto("/session?id=artifacts")
    expect(page.locator(".artifact summary")).to_contain_text("Harvest page")
    assert page.inner_text(".artifact pre") == "<h1>Quinces</h1>\n\n    <script>hurt()</script>\n"
    expect(page.get_by_role("heading", name="Quince jam")).to_be_visible()
    expect(page.locator(".action li")).to_have_text("sugar")
    assert "antThinking" not in page.inner_text(".thread")


def test_the_briefing_is_no_taller_than_the_column_beside_it(page):
    page.goto("/?project=bookshop")
    expect(page.locator(".briefing")).to_be_visible()
    last, told = page.locator(".halves .list").bounding_box(), page.locator(".told").bounding_box()
    assert told["y"] + told["height"] == pytest.approx(last["y"] + last["height"], abs=2)


def test_decisions_commands_and_the_way_to_continue_have_pages(page):
    page.goto(f"/decisions?project={stories.LONG_NAME}")
    expect(page.locator(".decision")).to_contain_text("graft the old trees")
    follow(page, page.get_by_role("link", name="Commands"))
    expect(page.locator(".command")).to_have_text("make cider")
    follow(page, page.get_by_role("link", name="Last success"))
    follow(page, page.get_by_role("link", name="Continue", exact=True))
    expect(page.locator(".command")).to_contain_text("everlog resume")
    expect(page.locator(".handoff")).to_contain_text("Count the damsons.")


def test_a_command_is_copied_with_the_secret_that_the_page_hides(page):
    page.goto("/commands?project=vault")
    assert KEY not in page.content()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert clipboard(page) == f"pytest --token {KEY}"


def test_a_session_is_labelled_and_downloaded_as_a_page_that_does_nothing(page, memory, tmp_path):
    (session,) = memory.sessions(project='/srv/"><img src=x>')
    page.goto(f"/session?id={session.id}")
    follow(page, page.get_by_role("button", name="Star"))
    page.get_by_text("Rename", exact=True).click()
    page.get_by_label("Name", exact=True).fill("Sharp edges")
    follow(page, page.get_by_role("button", name="Save"))
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="One HTML file").click()
    saved = tmp_path / download.value.suggested_filename
    download.value.save_as(saved)
    page.goto("/sessions")
    follow(page, page.get_by_role("link", name="Starred", exact=True))
    expect(page.locator(".list .line")).to_have_text(["★ Sharp edges"])
    memory.label(session.id, name="", star=False)

    alone, seen = page.context.new_page(), []
    alone.on("request", lambda request: seen.append(request.url))
    alone.on("console", lambda message: seen.append(message.text))
    alone.goto(saved.as_uri())
    assert alone.locator(".typed").text_content() == session.opening.replace("\0", "␀")
    assert (alone.title(), seen) == ("Sharp edges", [saved.as_uri()])
    alone.close()
