"""The five-minute demo in docs/using.md, with each of its claims held against the payload."""

import json

import pytest
from playwright.sync_api import expect

from tests.chromium import act, choose, click, payload_shown, say, settle

pytestmark = pytest.mark.browser


def sent(page):
    return [message["content"] for message in json.loads(payload_shown(page))["messages"]]


def play(page, title, rows):
    click(page, title)
    page.wait_for_function("n => document.querySelectorAll('.cp-message').length >= n", arg=rows)
    settle(page)


def test_the_five_minute_demo(page, app):
    page.goto(app.url)
    play(page, "It remembers, because you resend", 13)
    sizes = [call.usage.input for call in app.workspace().open(app.workspace().listing()[0].id).calls]
    assert sizes == sorted(set(sizes)) and len(sizes) == 6
    expect(page.locator(".cp-again").first).to_be_attached()

    act(page, "Delete", 2)
    assert "Ada" in say(page, "What is my name?")
    assert ["Ada" in text for text in sent(page)].count(True) == 1
    act(page, "Delete", 14)
    act(page, "Delete", 12)
    assert "no match" in say(page, "What is my name?")
    assert b"Ada" not in payload_shown(page)

    choose(page, "Memory policy", "Sliding window")
    page.get_by_label("Size in messages").fill("5")
    page.keyboard.press("Enter")
    lisbon = page.locator(".cp-message").nth(2)
    expect(lisbon).to_contain_text("outside the last 5 messages")
    act(page, "Pin", 3)
    say(page, "Where do I live?")
    assert "I live in Lisbon." in sent(page)

    click(page, "New")
    click(page, "The window fills up")
    expect(page.locator(".st-key-ending")).to_contain_text("over the 1,000 window")
    settle(page)
    choose(page, "Memory policy", "Token budget")
    click(page, "Retry")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert "I am going to Lisbon in March." not in sent(page)

    page.get_by_role("link", name="Compare").click()
    settle(page)
    expect(page.get_by_test_id("stException")).to_have_count(0)


@pytest.mark.parametrize("title", ["It remembers, because you resend", "A window forgets"])
def test_a_newcomer_can_carry_on_after_an_example(page, app, title):
    page.goto(app.url)
    play(page, title, 13)
    for _ in range(2):
        assert "long and slow" in say(page, "My trip was long and slow. " * 40 + "How was my trip?")
