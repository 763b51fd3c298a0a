"""The Chat page with SmolLM2 on llama.cpp's server, behind a proxy that keeps what it is sent."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from playground.core.message import Message
from playground.core.setup import Setup
from tests.chromium import choose, click, close_dialog, open_chat, payload_shown, say, settle
from tests.local_model import MODEL_NAME, MODEL_WINDOW

pytestmark = [pytest.mark.browser, pytest.mark.model]
LOCAL = Setup("compatible:local", reply_limit=40, temperature=0)


def connect(page, url):
    page.set_default_timeout(180_000)
    click(page, "Mock: local")
    page.get_by_role("radio", name="Provider").click()
    page.get_by_role("textbox", name="Base URL").fill(url)
    page.keyboard.press("Enter")
    settle(page)
    click(page, "Test connection")
    expect(page.get_by_role("dialog")).to_contain_text("The server lists 1 model")
    choose(page, "Use one of its models", MODEL_NAME)
    close_dialog(page)


def test_a_real_model_recalls_a_name_under_full_and_not_under_latest(page, app, model_proxy):
    chat = open_chat(page, app, setup=LOCAL)
    connect(page, model_proxy.url)
    say(page, "My name is Ada.")
    assert "Ada" in say(page, "What is my name?")
    assert payload_shown(page) == model_proxy.bodies[-1]
    expect(page.locator(".st-key-watch .cp-budget")).to_contain_text(f"{MODEL_WINDOW:,} context window")

    choose(page, "Memory policy", "Latest")
    assert "Ada" not in say(page, "What is my name?")
    assert payload_shown(page) == model_proxy.bodies[-1]
    assert [(call.live, call.standing, call.cost) for call in chat.calls] == [(True, "reported", None)] * 3
    assert all(call.first_token_seconds < call.seconds for call in chat.calls)

    page.reload()
    expect(page.get_by_role("button", name=f"Mock: {MODEL_NAME}")).to_be_visible()


def test_a_real_model_makes_the_summary(page, app, model_proxy):
    said = [
        "I am planning a trip to Lisbon.",
        "I leave in March.",
        "My budget is 900 euros.",
        "I like trams.",
    ]
    messages = [m for text in said for m in (Message.of("user", text), Message.of("assistant", "I see."))]
    chat = open_chat(page, app, messages, replace(LOCAL, policy="window:4,summary"))
    connect(page, model_proxy.url)
    say(page, "Where am I going?")

    (note,) = chat.notes
    assert [call.purpose for call in chat.calls] == ["summary", "reply"]
    assert not note.by_mock
    assert note.text in chat.calls[0].reply.text
    assert b"I am planning a trip to Lisbon." in model_proxy.bodies[0]
    assert b"<summary>" in model_proxy.bodies[1]
    expect(page.locator(".cp-message").first).to_contain_text("summarised")
    click(page, "Options")
    page.get_by_role("tab", name="Summary").click()
    expect(page.get_by_role("textbox", name="Summary of messages")).to_have_value(note.text)
