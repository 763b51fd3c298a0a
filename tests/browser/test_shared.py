"""A shared server in Chromium: visitors are kept apart, and the access code guards every page."""

import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from playground.ui.shell import PAGES
from tests.chromium import App, click, close_dialog, new_page, say, settle
from tests.needs import ROOT
from tests.visitor import COOKIE, workspace_of

pytestmark = pytest.mark.browser
SECRET, CODE = "Zanzibar", "open sesame"
PATHS = ["" if name == "chat" else name for name in PAGES if (ROOT / "pages" / f"{name}.py").exists()]


def go(page, address):
    page.goto(address)
    settle(page)


def listen(page):
    """All that the server sends to this tab from now on, whether or not it is shown."""
    received = bytearray()
    page.on("websocket", lambda socket: socket.on("framereceived", received.extend))
    return received


def tour(page, app, query):
    """Opens every page, and every tab of each, at the given address."""
    for path in PATHS:
        go(page, f"{app.url}/{path}?{query}")
        for at in range(1, page.get_by_role("tab").count()):
            if (tab := page.get_by_role("tab").nth(at)).is_visible():
                tab.click()
                settle(page)
        expect(page.get_by_test_id("stException")).to_have_count(0)


def export_of(page, app):
    go(page, f"{app.url}/settings")
    page.get_by_role("tab", name="Your data").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export all my data").click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def test_a_second_visitor_given_the_first_ones_address_sees_none_of_their_data(browser, page, tmp_path):
    with App(tmp_path / "app", {"PLAYGROUND_SHARED": "1"}) as app, new_page(browser).context as context:
        first, second = page, context.pages[0]
        to_first, to_second = listen(first), listen(second)
        go(first, app.url)
        say(first, f"My boat is called {SECRET}.")
        address = first.url
        (chat_id,) = parse_qs(urlsplit(address).query)["c"]
        (cookie,) = (one["value"] for one in first.context.cookies() if one["name"] == COOKIE)
        assert cookie not in first.evaluate("document.cookie")
        call_id = workspace_of(app, cookie).open(chat_id).calls[0].id

        go(second, address)
        say(second, "What is my boat called?")
        click(second, "Conversations")
        close_dialog(second)
        tour(second, app, f"c={chat_id}&call={call_id}")
        theirs = export_of(second, app)
        assert (SECRET in theirs, len(json.loads(theirs)["conversations"])) == (False, 1)
        click(second, "Delete all my data")
        click(second, "Delete everything")
        assert b"What is my boat called?" in to_second
        assert SECRET.encode() in to_first
        assert SECRET.encode() not in to_second

        go(first, address)
        expect(first.locator(".cp-message").first).to_contain_text(SECRET)
        assert SECRET in export_of(first, app)
    assert "Traceback" not in app.log.read_text()


def test_the_access_code_is_asked_for_on_every_page_and_only_once(page, tmp_path):
    def enter(code):
        page.get_by_role("textbox", name="Access code").fill(code)
        page.keyboard.press("Enter")

    with App(tmp_path / "app", {"PLAYGROUND_SHARED": "1", "PLAYGROUND_ACCESS_CODE": CODE}) as app:
        received = listen(page)
        # Chat comes last: a fresh server must guard a page that is opened before the home page.
        for path in reversed(PATHS):
            page.goto(f"{app.url}/{path}")
            expect(page.get_by_role("heading")).to_have_text(["Context Playground"])
            expect(page.locator("input, textarea")).to_have_count(1)
        enter("open barley")
        expect(page.get_by_role("alert")).to_contain_text("not the access code")
        enter(CODE)
        expect(page.get_by_test_id("stChatInput")).to_be_visible()
        go(page, f"{app.url}/settings")
        expect(page.get_by_role("heading", name="Settings")).to_be_visible()
        assert CODE.encode() not in received
    assert "Traceback" not in app.log.read_text()
