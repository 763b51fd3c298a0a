"""Experiments from the empty page and from a CSV, and versions of a chat side by side."""

import json

import pytest
from playwright.sync_api import expect

from playground.core.billing import Usage
from playground.core.message import Message
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.wire import reply_stream
from tests.chromium import act, click, close_dialog, go_to, open_chat, say, settle
from tests.features.experiments.trying import drifting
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
    page.get_by_role("textbox", name="User message, input 1").fill("I like {{hobby}}.")
    click(page, "From a CSV or images")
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


def paste(page, field, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    field.click()
    page.keyboard.press("Control+V")
    settle(page)


def test_two_prompts_and_five_pasted_inputs_take_five_clicks(page, app):
    page.goto(f"{app.url}/experiments")
    page.evaluate("window.clicks = 0; addEventListener('pointerdown', () => clicks++, true)")
    click(page, "Start")
    facts = {
        "address": "Mill Lane",
        "fee": "$25",
        "mechanic": "Noor",
        "warranty": "two years",
        "day": "Friday",
    }
    told = [f"The {name} is {value}." for name, value in facts.items()]
    for prompt, count in zip(page.get_by_role("textbox", name="System prompt").all(), (5, 2), strict=True):
        prompt.click()
        page.keyboard.insert_text(" ".join(told[:count]))
    rows = "".join(f"What is the {name}?\t{value}\r\n" for name, value in facts.items())
    paste(page, page.get_by_role("textbox", name="User message, input 1"), rows)
    click(page, "Run 10 trials")
    expect(page.locator(".cp-verdict")).to_contain_text("B fails 3 inputs that A passes, fixes none")
    assert page.evaluate("clicks") == 5
    click(page, "Show the 3 inputs that it breaks")
    expect(page.locator(".cp-replies tbody th b")).to_have_text(["Input 3", "Input 4", "Input 5"])


def test_the_page_names_the_turn_at_which_a_short_prompt_drifts(page, app):
    with recording_server(drifting) as server:
        app.workspace().save_settings(Settings().with_address("compatible", server.url))
        said = [Message.of("user", text) for text in ("One", "Two")]
        open_chat(
            page, app, [system("Always sign with Regards, come what may."), *said], Setup("compatible:small")
        )
        go_to(page, "Experiments")
        click(page, "Start from it")
        page.get_by_role("textbox", name="System prompt").last.fill("Sign.")
        page.get_by_role("button", name="Add a turn after input 1, turn 2").click()
        page.keyboard.type("Three of them")  # Before the server has answered.
        expect(page.get_by_role("textbox", name="User message, input 1, turn 3")).to_be_focused()
        page.get_by_role("textbox", name="Contains, every reply").fill("Regards")
        click(page, "Mock: small")
        page.get_by_role("radio", name="Provider").click()
        settle(page)
        close_dialog(page)
        click(page, "Run 2 trials")
        click(page, "Send them")
        expect(page.locator(".cp-verdict")).to_contain_text("It first fails at turn 3 on input 1.")
        expect(page.get_by_text("first failure")).to_have_count(1)
        assert b'"Three of them"' in server.bodies[-1]


def test_a_window_carries_on_beside_full_history_until_one_is_kept(page, app):
    chat = open_chat(page, app)
    say(page, "My name is Ada.")
    act(page, "Try this turn another way", 2)
    enter(page, page.get_by_role("dialog").get_by_role("combobox", name="Memory policy"), "window:4")
    page.get_by_role("button", name="Try it").dblclick()
    for number, text in enumerate(
        ["I like tea.", "I have a cat.", "It rains.", "I cycle.", "What is my name?"], 1
    ):
        expect(page.locator(".cp-keep")).to_have_count(2)
        expect(page.locator(".cp-trial")).to_have_count(2 * number)
        page.get_by_test_id("stChatInputTextArea").fill(text)
        page.keyboard.press("Enter")
    expect(page.locator(".cp-trial")).to_have_count(12)
    page.reload()
    expect(page.locator(".cp-keep")).to_have_count(2)
    assert ["Ada" in each for each in page.locator(".cp-trial .cp-plain").all_inner_texts()[-2:]] == [
        True,
        False,
    ]
    page.locator(".cp-keep").last.click()
    expect(page.get_by_text("Versions not kept: 6 calls")).to_be_visible()
    assert [call.policy for call in app.workspace().open(chat.id).calls] == ["window:4"] * 6
    click(page, "Undo")
    assert app.workspace().open(chat.id).setup.policy == "full"
