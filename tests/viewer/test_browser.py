"""The viewer in a real browser. One module, since Playwright holds its thread's event loop."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from viewer.texts import HOSTILE, KEY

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
        context = browser.new_context(base_url=str(client.base_url))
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
