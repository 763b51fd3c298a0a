"""Settings in Chromium: what is set there holds in Chat, and deleting leaves nothing."""

import pytest
from playwright.sync_api import expect

from tests.chromium import click, say, settle
from tests.visitor import on_disk

pytestmark = pytest.mark.browser


def type_in(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_settings_outlast_a_refresh_hold_in_chat_and_go_with_everything_else(page, app):
    page.goto(f"{app.url}/settings")
    type_in(page, "Daily cap", "2.50")
    type_in(page, "Daily cap", "lots")
    expect(page.get_by_role("alert")).to_contain_text("Daily cap must be dollars")
    expect(page.get_by_role("textbox", name="Daily cap")).to_have_value("2.5")
    page.get_by_text("Response cache", exact=True).click()
    settle(page)
    page.reload()
    expect(page.get_by_role("textbox", name="Daily cap")).to_have_value("2.5")

    page.get_by_role("link", name="Chat").click()
    say(page, "My boat is called Zanzibar.")
    click(page, "New")
    say(page, "My boat is called Zanzibar.")
    expect(page.locator(".cp-message").last).to_contain_text("from the response cache")
    assert b"Zanzibar" in on_disk(app)

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("tab", name="Your data").click()
    click(page, "Delete all my data")
    click(page, "Delete everything")
    expect(page.get_by_text("All your data has been deleted.")).to_be_visible()
    assert b"Zanzibar" not in on_disk(app)
    page.get_by_role("tab", name="Spending").click()
    expect(page.get_by_role("textbox", name="Daily cap")).to_have_value("")
