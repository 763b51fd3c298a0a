"""What the app says, and what it still serves, once text has been erased or a conversation deleted."""

import pytest
from playwright.sync_api import expect

from playground.store import links
from tests.browser.test_sharing import open_share
from tests.chromium import App, choose, click, close_dialog, open_chat, say, settle
from tests.talk import assistant, user

pytestmark = pytest.mark.browser


def remove(page, action, confirm):
    click(page, "Conversations")
    page.get_by_role("tab", name="This one").click()
    settle(page)
    page.get_by_role("dialog").get_by_test_id("stPopoverButton").filter(has_text=action).last.click()
    click(page, confirm)


def test_share_lists_what_it_masks_before_anything_is_saved(page, app):
    open_chat(page, app, [user("SMTP_PASS=Wren5520ttxy and ada@example.com"), assistant("Noted.")])
    open_share(page)
    masked = page.get_by_role("dialog").get_by_role("listitem")
    expect(masked).to_have_text(["A password: Wr…xy", "An e-mail address: ad…om"])
    page.get_by_text("Mask personal data").click()
    expect(masked).to_have_text(["A password: Wr…xy"])


def test_deleting_says_what_went_what_is_open_and_which_copy_stays(page, app):
    chat = open_chat(page, app, [user("My boat is Marigold."), assistant("Noted.")])
    chat.fork(2)
    page.goto(f"{app.url}/experiments?c={chat.id}")
    click(page, "Start from it")
    page.goto(f"{app.url}/?c={chat.id}")
    remove(page, "Delete", "Delete for good")
    fork = "“My boat is Marigold. (fork)”"
    expect(
        page.get_by_text(f"has been deleted. Your latest conversation, {fork}, is now open.")
    ).to_be_visible()
    expect(page.get_by_text(f"Some of the same text stays in {fork}")).to_be_visible()
    assert app.workspace().keys("experiment-draft") == []


def test_erasing_revokes_a_link_that_was_made_in_compare(page, browser, tmp_path):
    with App(tmp_path / "app", {"PLAYGROUND_SHARED": "1"}) as app:
        page.goto(app.url)
        say(page, "My boat is Zanzibar.")
        page.goto(page.url.replace("/?", "/compare?"))
        choose(page, "Transcript", "The conversation open in Chat")
        click(page, "Share")
        click(page, "Make a link")
        link = page.get_by_role("dialog").get_by_test_id("stCode").inner_text()
        close_dialog(page)
        assert "Zanzibar" in page.request.get(link).text()
        page.goto(app.url)
        remove(page, "Erase deleted text", "Erase for good")
        expect(page.get_by_text("That revoked 1 link.")).to_be_visible()
        assert page.request.get(link).text() == links.GONE
    assert "Traceback" not in app.log.read_text()
