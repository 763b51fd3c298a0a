"""A prompt with variables on a CSV, and a turn tried two ways, against a server of our own."""

import json

import pytest
from playwright.sync_api import expect

from playground.core.billing import Usage
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.wire import reply_stream
from tests.chromium import act, click, close_dialog, open_chat, say, settle
from tests.loopback import recording_server, send_events
from tests.talk import system

pytestmark = pytest.mark.browser


def echo(handler, received):
    body = json.loads(received.body)
    text = f"{body['model']} read: {' / '.join(each['content'] for each in body['messages'])}"
    send_events(
        handler, b"".join(reply_stream("openai-chat", "m", [text], (), Usage(70, output=9), "end", "r"))
    )


@pytest.fixture
def server(page, app):
    with recording_server(echo) as server:
        app.workspace().save_settings(Settings().with_address("compatible", server.url))
        open_chat(page, app, [system("You guide people in {{city}}.")], Setup("compatible:small"))
        click(page, "Mock: small")
        page.get_by_role("radio", name="Provider").click()
        settle(page)
        close_dialog(page)
        yield server


def enter(page, field, text):
    field.click()
    field.fill(text)
    page.get_by_role("option", name=text).first.click()
    settle(page)


def test_a_prompt_with_two_variables_runs_on_a_csv_for_two_models(page, server):
    page.get_by_role("link", name="Experiments").click()
    click(page, "Start from it")
    for factor in ("System prompt", "Model"):
        page.locator("[class*=st-key-experiment-varied]").get_by_text(factor, exact=True).click()
        settle(page)
    enter(page, page.get_by_role("combobox", name="Model").last, "compatible:large")
    page.get_by_role("spinbutton", name="Repeats").fill("1")
    page.get_by_role("textbox", name="New inputs").fill("I like {{hobby}}.")
    click(page, "From CSV")
    rows = b"City;Hobby\nOslo;skiing\nLima;surfing\nKyoto;tea\n"
    page.locator("input[type=file]").first.set_input_files(
        {"name": "rows.csv", "mimeType": "text/csv", "buffer": rows}
    )
    expect(page.get_by_text("Read 3 inputs")).to_be_visible()
    page.keyboard.press("Escape")
    click(page, "Run 6 trials")
    click(page, "Send them")
    expect(page.locator(".cp-trial .cp-plain")).to_have_text(
        [
            f"{model} read: You guide people in {city}. / I like {hobby}."
            for city, hobby in (("Oslo", "skiing"), ("Lima", "surfing"), ("Kyoto", "tea"))
            for model in ("small", "large")
        ]
    )
    assert len(server.bodies) == 6


def test_a_turn_is_tried_two_ways_and_one_is_kept(page, server):
    say(page, "Hello")
    act(page, "Try this turn another way", 3)
    dialog = page.get_by_role("dialog")
    enter(page, dialog.get_by_role("combobox", name="Model"), "compatible:large")
    dialog.get_by_role("button", name="Try it").dblclick()
    expect(dialog).to_contain_text("large read: You guide")
    dialog.get_by_role("radio", name="System prompt").click()
    dialog.get_by_role("textbox", name="System prompt").fill("Rhyme.")
    click(page, "Try it")
    expect(dialog).to_contain_text("small read: Rhyme. / Hello")
    expect(dialog.locator(".cp-rewritten ins")).to_contain_text(["large", "Rhyme"])
    expect(dialog.locator(".cp-figures")).to_contain_text(["70"] * 3)
    dialog.get_by_role("button", name="Keep this one").nth(1).click()
    expect(page.locator(".cp-message .cp-body").last).to_contain_text("large read")
    expect(page.get_by_role("button", name="Real: large")).to_be_visible()
    assert len(server.bodies) == 3
