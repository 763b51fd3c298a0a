"""A saved report and a shared link, opened as a colleague would."""

import json

import pytest
from playwright.sync_api import expect

from tests.chromium import App, click, close_dialog, new_page, payload_shown, say, settle

pytestmark = pytest.mark.browser
MARKUP = "<img src=/fetched.png onerror=\"document.title='ran'\"></script><b>bold</b>"


def open_share(page):
    click(page, "Conversations")
    page.get_by_role("tab", name="Share").click()
    settle(page)


def opened_offline(page, browser, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the report").click()
    download.value.save_as(path)
    reader, asked = new_page(browser, offline=True), []
    reader.on("request", lambda request: asked.append(request.url))
    reader.goto(path.as_uri())
    while (folded := reader.locator("details.section:not([open]) > summary")).count():
        folded.first.click()
    reader.locator("[data-body] summary").last.click()
    expect(reader.locator("svg")).to_have_count(2)
    assert asked == [path.as_uri()]
    for table in reader.locator(".prose").all():
        assert table.evaluate("table => table.offsetWidth <= table.parentElement.offsetWidth")
    return reader


def test_each_pages_report_opens_offline_and_text_stays_text(page, app, browser, tmp_path):
    page.goto(app.url)
    say(page, MARKUP)
    say(page, "What did I say?")
    sent = payload_shown(page).decode()
    open_share(page)
    reader = opened_offline(page, browser, tmp_path / "chat.html")
    expect(reader.locator("article .text").first).to_have_text(MARKUP)
    expect(reader.locator("pre")).to_have_text(sent)
    assert reader.title() != "ran" and not reader.locator("img").count()
    reader.context.close()

    for name in ("traces", "compare"):
        page.goto(f"{app.url}/{name}")
        click(page, "Share")
        headline = page.locator(".cp-advice p").first.inner_text()
        reader = opened_offline(page, browser, tmp_path / f"{name}.html")
        expect(reader.locator(".advice")).to_contain_text(headline)
        assert "model" in json.loads(reader.locator("pre").text_content())
        reader.context.close()


def test_a_link_shows_one_snapshot_until_it_is_revoked(page, browser, tmp_path):
    with App(tmp_path / "app", {"PLAYGROUND_SHARED": "1"}) as app, new_page(browser).context as context:
        owner, reader = page, context.pages[0]
        owner.goto(app.url)
        say(owner, "My boat is called Zanzibar.")
        click(owner, "New")
        say(owner, "My dog is called Rex.")
        open_share(owner)
        owner.get_by_role("button", name="Make a link").dblclick()
        link = owner.get_by_role("dialog").get_by_test_id("stCode").inner_text()
        close_dialog(owner)
        say(owner, "My cat is called Mog.")

        reader.goto(owner.url)
        expect(reader.get_by_text("belongs to another browser")).to_be_visible()
        served = reader.goto(link).text()
        assert ("Rex" in served, "Zanzibar" in served, "Mog" in served) == (True, False, False)
        reader.get_by_role("link", name="Continue in your own copy").click()
        expect(reader.get_by_text("This is your own copy")).to_be_visible()
        settle(reader)
        assert "Rex" in say(reader, "What is my dog called?")
        reader.reload()
        click(reader, "Conversations")
        expect(reader.get_by_role("dialog").get_by_role("button", name="My dog")).to_have_count(1)
        expect(reader.get_by_role("dialog")).not_to_contain_text("Zanzibar")

        open_share(owner)
        click(owner, "Revoke")
        assert reader.goto(link).status == 404
        reader.goto(link.replace("?share=", "?continue="))
        expect(reader.get_by_role("alert")).to_contain_text("revoked")
        expect(reader.get_by_test_id("stChatInputTextArea")).to_be_visible()
    assert "Traceback" not in app.log.read_text()
